"""Markdown, plain text and CSV."""

import csv
import io
import re
from collections import Counter

from core.knowledge.reading.sections import Content, Page, Unreadable, markdown_table, split_sections

# What Windows and spreadsheets save. Among all encodings, a short text would be guessed wrongly.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "gb18030"]
QUESTION_COLUMN = re.compile(r"q|questions?|问题|pregunta|frage", re.IGNORECASE)


def decode_text(data: bytes) -> str:
    import chardet

    encoding = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) or 1)["encoding"]
    text = data.decode(encoding, errors="replace") if encoding else None
    if text is None or "\x00" in text:
        raise Unreadable("The file is not text, or its encoding is not known. Save it as UTF-8.")
    return text


def read_markdown(data: bytes) -> Content:
    return split_sections([Page(decode_text(data))])


def read_utf8(data: bytes) -> Content:
    return split_sections([Page(data.decode())])


def read_csv(data: bytes) -> Content:
    """One table, or a section for each question. Rows above its header, such as a title, become paragraphs."""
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
        table = [[row[column] if column < len(row) else "" for column in used] for row in table]
        blocks += _questions(table) or [markdown_table(table)]
    return split_sections([Page("\n\n".join(blocks))])


def _questions(table: list[list[str]]) -> list[str]:
    """A list of questions and answers as Markdown, so that each answer can be found and quoted by itself."""
    names, *rows = table
    asked = next((column for column, name in enumerate(names) if QUESTION_COLUMN.fullmatch(name)), None)
    if asked is None or not all(row[asked] for row in rows):
        return []
    blocks = []
    for row in rows:
        blocks.append(f"## {' '.join(row[asked].split())}")
        others = [(names[column], cell) for column, cell in enumerate(row) if cell and column != asked]
        blocks += [f"{name}: {cell}" if len(names) > 2 else cell for name, cell in others]
    return blocks


def _rows(text: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = ([cell.strip() for cell in row] for row in reader)
    return [row for row in rows if any(row)]


def _regularity(sample: str, separator: str) -> int:
    """How many rows have the commonest number of cells. A decimal comma is missing from the header."""
    widths = Counter(len(row) for row in _rows(sample, separator) if len(row) > 1)
    return max(widths.values(), default=0)
