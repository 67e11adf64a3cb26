"""From CSV text to records: the header, the rows that are data, and their values."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from orchestration.tables.cells import Column, Doubtful, is_missing, is_value, sole
from orchestration.tables.grid import Row, TableError, read_grid, split_sheets
from orchestration.tables.header import find_header
from orchestration.tables.totals import find_totals

FOOTNOTE = re.compile(
    r"[#*]|(notes?|source|generated|exported|printed|created|prepared|end of)\b.*[ :]"
    r"|page \d|\(?\d+ (rows?|records?)\b|备注|注[:：]",
    re.IGNORECASE,
)
PAGE_NUMBER = re.compile(r"(page|seite) \d+( ?(of|von|/) ?\d+)?", re.IGNORECASE)
STAMP = re.compile(r"(generated|exported|printed|created|prepared)( (on|at|by))?:?", re.IGNORECASE)
REMARKS = re.compile(r"(notes?|comments?|remarks?|memo|description|details|备注)", re.IGNORECASE)
ROWS_SAMPLED = 200
SPLIT_NUMBER = re.compile(r"[^,\d]{0,2}(\d{1,3},\d{3}(\.\d+)?|\d+,\d\d)")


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
    records: list[dict[str, Any]]

    def certain_records(self) -> list[dict[str, Any]]:
        """For a caller who may use any cell. A doubtful date stays as written, which misleads nobody."""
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
    _check_widths(header, rows, grid.delimiter)
    names = _as_asked_for(_names(header, rows), hints.columns)
    lines = [row.line for row in rows]
    columns = [Column(name, [row.cells[index] for row in rows], lines) for index, name in names.items()]
    values = list(zip(*_read_columns(columns, grid.delimiter, hints), strict=True))
    totals = find_totals(rows, values, hints.labels)
    records = [
        dict(zip(names.values(), each, strict=True)) for n, each in enumerate(values) if n not in totals
    ]
    if len(columns) > 1:
        _doubt_labels_written_once(columns[0], records)
    for name, count in Counter(names.values()).items():
        if count > 1:
            doubt = f"There are {count} columns named '{name}' on line {header.line}. Rename all but one."
            for record in records:
                record[name] = Doubtful.of("", doubt)
    return Table(list(dict.fromkeys(names.values())), records)


def _doubt_labels_written_once(column: Column, records: Sequence[dict[str, Any]]) -> None:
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
        return rows
    rows = [row for row in rows if not _is_page_furniture(row, header)]
    if len(rows) > 1 and _is_units(rows[0], rows[1]):
        del rows[0]
    while rows and _is_footnote(rows[-1], rows[-2:-1]):
        rows.pop()
    rows = [row for row in rows if not (row.cells[0].startswith("# ") and len(row.filled) == 1)]
    _check_one_table(rows)
    return rows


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


def _check_widths(header: Row, rows: Sequence[Row], delimiter: str) -> None:
    """A delimiter that is not in quotes moves the rest of its row one column to the right."""
    advice = f"Put a value that holds '{delimiter}' in quotes, or name the column."
    sample = rows[:ROWS_SAMPLED]
    usual_width = min((width for width, _ in Counter(row.width for row in sample).most_common(2)), default=0)
    doubtful_columns = [
        index
        for index in range(1, header.width)
        if not header.cells[index] or index >= usual_width or REMARKS.fullmatch(header.cells[index])
    ]
    for row in rows:
        if any(row.cells[header.width :]):
            raise TableError(f"There are more cells on {row} than the header's {header.width}. {advice}")
        if delimiter != ",":
            continue
        # Too many cells, one under no name or among remarks, or one in a column that shorter rows do not reach.
        suspects = range(1, row.width) if row.width > max(header.width, usual_width) else doubtful_columns
        for index in suspects:
            number = f"{row.cells[index - 1]},{row.cells[index]}"
            if SPLIT_NUMBER.fullmatch(number) and not _mostly_filled(index, sample, row):
                raise TableError(f"It is not clear whether {number} on {row} is one number or two. {advice}")


def _mostly_filled(column: int, rows: Sequence[Row], suspect: Row) -> bool:
    """Whether the other rows show that this column holds numbers of its own."""
    others = [row for row in rows if row is not suspect and row.width >= suspect.width]
    return 2 * sum(is_value(row.cells[column]) for row in others) >= max(len(rows) - 1, 1)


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
