"""Excel workbooks, turned into CSV so that one reader judges both."""

import csv
import datetime
import io
import re
import warnings
from typing import Any

from orchestration.tables.cells import read_amount
from orchestration.tables.grid import TableError, join_sheets

MAX_CELLS = 1_000_000
NOT_CALCULATED = "#NOT CALCULATED"  # no number, so that a sum over it fails


def workbook_text(data: bytes) -> str:
    """Every visible sheet that holds something. The caller has checked what the archive unpacks to."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            # One pass cannot give both a formula's last result and whether a cell is a formula.
            values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
            shown = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
            sheets = {sheet.title: _sheet_text(sheet, formulas[sheet.title]) for sheet in shown}
    except TableError:
        raise
    except Exception:  # openpyxl raises many types
        raise TableError("The file is damaged: it cannot be opened as an Excel workbook.") from None
    sheets = {name: text for name, text in sheets.items() if text.strip(',"\n ')}
    if not sheets:
        raise TableError("The workbook is empty.")
    return join_sheets(sheets)


def _sheet_text(values: Any, formulas: Any) -> str:
    rows: list[list[str]] = []
    cells = 0
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs state a wrong size
    for row, written in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        cells += len(row) or 1
        if cells > MAX_CELLS + len(rows):
            raise TableError(f"The sheet '{values.title}' is too large: the limit is {MAX_CELLS:,} cells.")
        rows.append([_text(cell, formula) for cell, formula in zip(row, written, strict=True)])
    _fill_merged(rows, values)
    for row in rows:
        while row and not row[-1]:
            row.pop()
    width = max(map(len, rows), default=0)
    if width * len(rows) > 10 * MAX_CELLS:
        raise TableError(f"The sheet '{values.title}' is too large: the limit is {MAX_CELLS:,} cells.")
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows:
        writer.writerow(row + [""] * (width - len(row)) if row else [])
    return text.getvalue().rstrip("\n") + "\n"


def _text(cell: Any, formula: Any) -> str:
    value = cell.value
    if value is None:
        # A formula whose result is an empty text has the type "str".
        return NOT_CALCULATED if formula.data_type == "f" and cell.data_type != "str" else ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def _fill_merged(rows: list[list[str]], sheet: Any) -> None:
    """A label that spans several rows belongs to each of them. A number counts once."""
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as source:  # a read-only sheet has no other way to its merged cells
        ranges = re.findall(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', source.read())
    for merged in ranges:
        column, first, _, last = range_boundaries(merged.decode())
        if first > len(rows) or column > len(rows[first - 1]):
            continue
        label = rows[first - 1][column - 1]
        if read_amount(label):
            continue
        for row in rows[first:last]:
            if any(row) and column <= len(row):
                row[column - 1] = label
