"""Markdown, plain text and CSV."""

import csv
import io
from collections import Counter

from core.knowledge.reading.sections import Content, Page, Unreadable, markdown_table, split_sections

# What Windows and spreadsheets save. Among all encodings, a short text would be guessed wrongly.
ENCODINGS = ["utf_16", "utf_16_le", "utf_32", "cp1252", "gb18030"]


def as_utf8(data: bytes) -> str | None:
    """Bytes that are valid UTF-8 are never anything else, though a detector may prefer another reading."""
    try:
        return None if b"\x00" in data else data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None


def decode_text(data: bytes) -> str:
    if (text := as_utf8(data)) is not None:
        return text
    import charset_normalizer

    match = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    if match is None or "\x00" in str(match):
        raise Unreadable("The file is not text, or its encoding is not known. Save it as UTF-8.")
    return str(match)


def read_markdown(data: bytes) -> Content:
    return split_sections([Page(decode_text(data))])


def read_utf8(data: bytes) -> Content:
    return split_sections([Page(data.decode())])


def read_csv(data: bytes) -> Content:
    """One table. Rows above its header, such as a title, become paragraphs."""
    text = decode_text(data)
    if text[:4].lower() == "sep=":  # Excel's note of the separator
        text = text[5:]
    try:
        rows = _rows(text, max(",;\t|", key=lambda separator: _regularity(text[:50_000], separator)))
    except csv.Error as error:
        raise Unreadable(f"The file is not valid CSV: {error}.") from None
    filled = [sum(map(bool, row)) for row in rows]
    header = next((number for number, count in enumerate(filled) if count > 1), len(rows))
    blocks = ["".join(row) for row in rows[:header]]
    if table := rows[header:]:
        used = sorted({column for row in table for column, cell in enumerate(row) if cell})
        blocks.append(
            markdown_table([[row[column] for column in used if column < len(row)] for row in table])
        )
    return split_sections([Page("\n\n".join(blocks))])


def _rows(text: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = ([cell.strip() for cell in row] for row in reader)
    return [row for row in rows if any(row)]


def _regularity(sample: str, separator: str) -> int:
    """How many rows have the commonest number of cells. A decimal comma is missing from the header."""
    widths = Counter(len(row) for row in _rows(sample, separator) if len(row) > 1)
    return max(widths.values(), default=0)
