"""From CSV text to records: the header, the rows that are data, and their values."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from orchestration.tables.cells import Column, Doubtful, is_missing, is_value, sole
from orchestration.tables.grid import Row, TableError, read_grid, split_sheets
from orchestration.tables.header import find_header
from orchestration.tables.sections import without_footer, without_headings
from orchestration.tables.splits import check_splits
from orchestration.tables.totals import find_totals

FOOTNOTE = re.compile(
    r"[#*]|(notes?|source|generated|exported|printed|created|prepared|end of)\b.*[ :]"
    r"|page \d|\(?\d+ (rows?|records?)\b|备注|注[:：]",
    re.IGNORECASE,
)
PAGE_NUMBER = re.compile(r"(page|seite) \d+( ?(of|von|/) ?\d+)?", re.IGNORECASE)
UNIT = re.compile(r"^[(\[%]|yy|^\w{1,3}$", re.IGNORECASE)
STAMP = re.compile(r"(generated|exported|printed|created|prepared)( (on|at|by))?:?", re.IGNORECASE)

Record = dict[str, Any]  # a row's values, by the names of the columns


@dataclass(frozen=True)
class Hints:
    """What the caller knows about a table."""

    columns: Collection[str] = ()  # names that the header should have
    labels: Collection[str] = ()  # a row with one of these is wanted, even if it is a total
    decimal: str | None = None
    day_first: bool | None = None
    sheet: str | None = None


@dataclass
class Table:
    columns: list[str]
    records: list[Record]
    doubts: dict[int, str]  # by a record's place: why it may be a total, a heading or a footer

    @property
    def undoubted_records(self) -> list[Record]:
        return [record for place, record in enumerate(self.records) if place not in self.doubts]

    @property
    def first_doubt(self) -> str:
        return next(iter(self.doubts.values()), "")

    def certain_records(self) -> list[Record]:
        """For a caller who may use any cell. A doubtful date stays as written, which misleads nobody."""
        if self.doubts:
            raise TableError(self.first_doubt)
        for record in self.records:
            for value in record.values():
                if isinstance(value, Doubtful) and not value.is_date:
                    raise TableError(value.doubt)
        return self.records


def read_table(text: str, hints: Hints | None = None) -> Table:
    hints = hints or Hints()
    grid = read_grid(_sheet(text, hints))
    place = find_header(grid.rows, hints.columns)
    header = grid.rows[place]
    rows = _data_rows(grid.rows[:place], header, grid.rows[place + 1 :])
    check_splits(header, rows, grid.delimiter)
    names = _as_asked_for(_names(header, rows), hints.columns)
    lines = [row.line for row in rows]
    columns = [Column(name, [row.cells[index] for row in rows], lines) for index, name in names.items()]
    values = list(zip(*_read_columns(columns, grid.delimiter, hints), strict=True))
    totals = find_totals(rows, values, hints.labels)
    kept = [index for index in range(len(rows)) if index not in totals]
    records = [dict(zip(names.values(), values[index], strict=True)) for index in kept]
    doubts = {
        place: rows[index].doubt
        for place, index in enumerate(kept)
        if rows[index].doubt and rows[index].filled[0] not in hints.labels
    }
    if len(columns) > 1:
        _doubt_labels_written_once(columns[0], records)
    for name, count in Counter(names.values()).items():
        if count > 1:
            doubt = f"There are {count} columns named '{name}' on line {header.line}. Rename all but one."
            for record in records:
                record[name] = Doubtful.of("", doubt)
    return Table(list(dict.fromkeys(names.values())), records, doubts)


def _doubt_labels_written_once(column: Column, records: Sequence[Record]) -> None:
    """Merged cells and pivot tables are saved as CSV with each group's label in its first row alone."""
    labels = [record[column.name] for record in records]
    given = [label for label in labels if label is not None]
    is_grouped = 1 < len(given) == len(set(given)) and 2 * len(given) <= len(labels) and labels[0] is not None
    if not is_grouped or column.is_numeric:
        return
    doubt = (
        f"The column '{column.name}' is empty in many rows, which may belong to the label above them. "
        "Fill the labels down, or send the workbook with its merged cells."
    )
    for record in records:
        if record[column.name] is None:
            record[column.name] = Doubtful.of("", doubt)


def _sheet(text: str, hints: Hints) -> str:
    if not (sheets := split_sheets(text)):
        return text
    if hints.sheet in sheets:
        return sheets[hints.sheet]
    tables = [each for each in sheets.values() if not _is_notes(each)]
    if len(tables) == 1 and hints.sheet is None:
        return tables[0]
    raise TableError(
        f"The workbook has several sheets. Set query_csv's sheet to one of: {', '.join(sheets)}."
    )


def _is_notes(sheet: str) -> bool:
    """A cover or a page of notes has one column of words."""
    rows = read_grid(sheet).rows
    return sum(len(row.filled) > 1 or is_value(row.filled[0]) for row in rows) < 2


def _data_rows(titles: list[Row], header: Row, rows: list[Row]) -> list[Row]:
    """Without what each printed page repeats, and the notes at the end."""
    repeated = [row.cells for row in (*titles, header)]
    rows = [row for row in rows if row.cells not in repeated]
    if len(header.filled) < 2:
        return without_footer(header, rows) if len(header.cells) == 1 else rows
    rows = [row for row in rows if not _is_page_furniture(row, header)]
    if len(rows) > 1 and _is_units(rows[0], rows[1]):
        del rows[0]
    while rows and _is_footnote(rows[-1], rows[-2:-1]):
        rows.pop()
    rows = [row for row in rows if not (row.cells[0].startswith("# ") and len(row.filled) == 1)]
    _check_one_table(rows)
    return without_headings(without_footer(header, rows))


def _is_page_furniture(row: Row, header: Row) -> bool:
    """A page's number, or the header again in other capitals."""
    if row.cells[0].lower() == header.cells[0].lower():
        return [cell.lower() for cell in row.cells] == [cell.lower() for cell in header.cells]
    return row.cells.count("") == len(row.cells) - 1 and bool(PAGE_NUMBER.fullmatch(row.filled[0]))


def _is_units(row: Row, below: Row) -> bool:
    """A second line of the header, with a unit or a format above each kind of value."""
    pairs = [
        (cell, value) for cell, value in zip(row.cells, below.cells, strict=True) if not is_missing(cell)
    ]
    if row.filled == row.cells[:1] and len(below.filled) > 1 and not UNIT.search(row.cells[0]):
        return False  # a section's heading above a column of ids or dates
    return bool(pairs) and all(
        len(cell) <= 15 and is_value(value) and not is_value(cell) for cell, value in pairs
    )


def _is_footnote(row: Row, above: Sequence[Row]) -> bool:
    text = row.cells[0]
    if STAMP.fullmatch(text) and len(row.filled) == 2 and (" " in text or text.endswith(":")):
        return True
    if (
        row.width == 1
        and row.after_gap
        and all(len(each.filled) > 1 and not each.after_gap for each in above)
    ):
        return True
    if FOOTNOTE.match(text) and (len(row.filled) == 1 or (row.after_gap and len(row.filled) == 2)):
        return " " in text or not text.isascii()  # #12 is an id
    stands_apart = row.after_gap or row.width == 1 or any(len(each.filled) == 1 for each in above)
    return row.filled == [text] and stands_apart and len(text.split()) > 2


def _check_one_table(rows: Sequence[Row]) -> None:
    for before, row, after in zip(rows, rows[1:], rows[2:], strict=False):
        starts_anew = row.after_gap or (before.after_gap and len(before.filled) == 1)
        if not starts_anew or len(row.filled) < 2 or any(map(is_value, row.filled)):
            continue
        if any(
            is_value(below) and not is_missing(cell)
            for cell, below in zip(row.cells, after.cells, strict=True)
        ):
            raise TableError(f"A second table seems to begin at {row}. Keep one table in a file.")


def _names(header: Row, rows: Sequence[Row]) -> dict[int, str]:
    """By the column's place. One with neither a name nor a value is left out."""
    used = [index for index, name in enumerate(header.cells) if name or any(row.cells[index] for row in rows)]
    names = {index: " ".join(header.cells[index].split()) for index in used}
    if list(names.values()).count("") > 1:
        return {index: name or f"column_{index + 1}" for index, name in names.items()}
    return names


def _as_asked_for(names: dict[int, str], wanted: Collection[str]) -> dict[int, str]:
    """A query for `amount` means the column AMOUNT, unless the table also has it in those very letters."""
    spellings = {name.casefold(): name for name in wanted if name not in names.values()}
    return {
        index: name if name in wanted else spellings.get(name.casefold(), name)
        for index, name in names.items()
    }


def _read_columns(columns: Sequence[Column], delimiter: str, hints: Hints) -> list[list[Any]]:
    """A cell that could be read two ways follows the caller, else its column, else the rest of the table."""
    marks = {mark for column in columns for mark in column.marks}
    if delimiter == ",":
        marks.add(".")
    orders = {order for column in columns for order in column.day_orders}

    def settled(given: Any, own: set[Any], whole: set[Any]) -> Any:
        if given is not None:
            return given
        return next(iter(sole(own or whole)), None)

    return [
        column.read(
            settled(hints.decimal, column.marks, marks), settled(hints.day_first, column.day_orders, orders)
        )
        for column in columns
    ]
