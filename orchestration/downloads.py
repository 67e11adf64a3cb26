"""A step's output as a file."""

import csv
import io
import json
import re
from typing import Any

from core.errors import Refusal
from core.expressions.numbers import parse_number
from core.jsonutil import dumps

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
    "txt": "text/plain; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
}
FORMULA_START = ("=", "+", "-", "@", "\t", "\r")
CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
MAX_CELL = 32_767  # Excel's


def usual_format(output: Any) -> str:
    if isinstance(output, str):
        return "txt"
    is_table = isinstance(output, list) and output and all(isinstance(row, dict | list) for row in output)
    return "csv" if is_table else "json"


def as_file(output: Any, format: str) -> bytes:
    if format not in CONTENT_TYPES:
        raise Refusal(f"The format must be one of: {', '.join(CONTENT_TYPES)}.")
    if format == "xlsx":
        return _workbook(_table(output))
    if format == "csv":
        return _csv(_table(output))
    if isinstance(output, str) and format != "json":
        return output.encode()
    return json.dumps(output, ensure_ascii=False, indent=2).encode()


def _table(output: Any) -> list[list[Any]]:
    if isinstance(output, str):  # a step may have written the CSV itself
        return list(csv.reader(io.StringIO(output, newline="")))
    if isinstance(output, dict):
        return [["key", "value"], *map(list, output.items())]
    if not isinstance(output, list):
        return [[output]]
    rows = [row for row in output if row is not None]  # a loop has null for each item that it passed over
    if rows and all(isinstance(row, dict) for row in rows):
        columns = list(dict.fromkeys(key for row in rows for key in row))
        return [columns, *([row.get(column) for column in columns] for row in rows)]
    return [row if isinstance(row, list) else [row] for row in rows]


def _cell(value: Any) -> Any:
    return dumps(value) if isinstance(value, dict | list | bool) else value


def _csv(rows: list[list[Any]]) -> bytes:
    def inert(value: Any) -> Any:
        """A spreadsheet would run a text that looks like a formula."""
        if (
            isinstance(value, str)
            and value.lstrip(" ").startswith(FORMULA_START)
            and parse_number(value) is None
        ):
            return f"'{value}"
        return value

    text = io.StringIO()
    csv.writer(text).writerows([inert(_cell(value)) for value in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel does not take it for UTF-8


def _workbook(rows: list[list[Any]]) -> bytes:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    if any(isinstance(value := _cell(each), str) and len(value) > MAX_CELL for row in rows for each in row):
        raise Refusal(f"A cell in Excel holds at most {MAX_CELL:,} characters. Download this as CSV or JSON.")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, CONTROL.sub("", value))
        text.data_type = "s"  # or one that starts with = would be a formula
        return text

    for row in rows:
        sheet.append([cell(_cell(value)) for value in row])
    book.save(saved := io.BytesIO())
    return saved.getvalue()
