"""Splitting CSV text into rows of cells."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass

from core.jsonutil import shorten

FENCE = re.compile(r"\A\s*```\w*[ \t]*(?=\r?\n)|\n```\s*\Z")
DECLARED = re.compile(r'\A\s*"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
QUOTED = re.compile(r'"[^"]*"')
INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\x1a]")
SPACES = re.compile("[\xa0\u202f\u2009]")
EMPTY = re.compile(r"(:?[-=_]{3}[-=_:]*)?")  # or only a rule, as under a Markdown table's header
SHEET = re.compile(r"^# Sheet: (.*)\n", re.MULTILINE)
SAMPLE_CHARACTERS = 50_000


class TableError(ValueError):
    pass


@dataclass
class Row:
    line: int
    cells: list[str]
    width: int  # as written, with empty cells
    after_gap: bool  # an empty row stands above it
    source: str  # its first line, as written
    heading: str = ""  # of the section that it begins
    doubt: str = ""  # why it may be no data

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def __str__(self) -> str:
        return f"line {self.line} ({shorten(', '.join(self.filled), 60)})"


@dataclass
class Grid:
    rows: list[Row]  # none is empty, and all have as many cells
    delimiter: str


def join_sheets(sheets: dict[str, str]) -> str:
    """A workbook as one text, which `split_sheets` takes apart again."""
    if len(sheets) == 1:
        return next(iter(sheets.values()))
    return "\n".join(f"# Sheet: {name}\n{text}" for name, text in sheets.items())


def split_sheets(text: str) -> dict[str, str]:
    """Empty unless the text is a workbook with several sheets."""
    if not SHEET.match(text):
        return {}
    _, *pieces = SHEET.split(text)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def read_grid(text: str) -> Grid:
    text = FENCE.sub("", INVISIBLE.sub("", SPACES.sub(" ", unicodedata.normalize("NFC", text))))
    if declared := DECLARED.match(text):
        delimiter = declared[1]
        text = text[declared.end() :]
    else:
        delimiter = _delimiter(text)
    rows = _rows(text, delimiter)
    if not rows:
        raise TableError("The text is not CSV with a header row: it is empty.")
    width = max(len(row.cells) for row in rows)
    if width * len(rows) > 10 * len(text) + 10_000:
        widest = max(rows, key=lambda row: len(row.cells))
        raise TableError(f"The text is not a table: {widest} has {width:,} cells, and most lines have few.")
    for row in rows:
        row.cells += [""] * (width - len(row.cells))
    return Grid(rows, delimiter)


def _delimiter(text: str) -> str:
    """The mark that the most lines have. A comma counts for less where a number or a sentence explains it."""
    lines = QUOTED.sub("x", text[:SAMPLE_CHARACTERS]).splitlines()

    def comma_weight(line: str) -> float:
        if re.search(r"(?<!\d),(?! )|,(?![\d ])", line):
            return 1
        return 0.6 if "," in line else 0

    scores = {mark: float(sum(mark in line.strip(" ") for line in lines)) for mark in "\t;|，"}
    scores[","] = sum(map(comma_weight, lines))
    if not any(scores.values()):
        return ","
    best = max(scores, key=scores.__getitem__)
    # A mark that the first line lacks, though it has commas and so do the rest, is part of the cells.
    commas = {line.count(",") for line in lines if line.strip()}
    if len(commas) == 1 and commas != {0} and best not in text.lstrip().partition("\n")[0]:
        return ","
    return best


def _rows(text: str, delimiter: str) -> list[Row]:
    try:
        return _parse(text, delimiter, strict=True)
    except TableError:
        # A quote inside a cell, as in `"Jumbo" nails`, does no harm unless it swallows lines.
        rows = _parse(text, delimiter, strict=False)
        if any("\n" in cell for row in rows for cell in row.cells) or text.count('"') % 2:
            raise
        return rows


def _parse(text: str, delimiter: str, strict: bool) -> list[Row]:
    lines = io.StringIO(text, newline=None).readlines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    rows: list[Row] = []
    line = 1
    after_gap = False
    try:
        for written in reader:
            cells = list(map(str.strip, written))
            is_empty = EMPTY.fullmatch("".join(cells)) is not None
            if not is_empty:
                rows.append(Row(line, cells, len(cells), after_gap, lines[line - 1]))
            after_gap = is_empty
            line = reader.line_num + 1
    except csv.Error as error:
        raise TableError(
            f"Line {line} is not valid CSV, perhaps for a quote that is not closed: {error}."
        ) from None
    return rows
