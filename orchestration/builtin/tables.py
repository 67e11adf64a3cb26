"""Querying JSON and CSV."""

import csv
import io
import json
import re
from typing import Annotated, Any

import jmespath
from jmespath.visitor import TreeInterpreter
from pydantic import Field

from core.tools import ToolError, tool

Query = Annotated[str, Field(max_length=1000)]
NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")  # not 007, nor a long id
MAX_WORK = 5_000_000


class Bounded(TreeInterpreter):
    """A short query can double its data at every pipe, so whatever one builds is weighed."""

    work = 0

    def visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        result = super().visit(node, *args, **kwargs)
        stack = [result if node["type"].startswith(("multi_select", "function")) else None]
        while stack:
            item = stack.pop()
            self.work += 1 + (len(item) // 8 if isinstance(item, str) else 0)
            if self.work > MAX_WORK:
                raise ToolError("The query builds too much data.")
            stack.extend(item.values() if isinstance(item, dict) else item if isinstance(item, list) else ())
        return result


def _search(query: str, data: Any) -> Any:
    try:
        return Bounded().visit(jmespath.compile(query).parsed, data)
    except (ValueError, TypeError, RecursionError) as error:
        raise ToolError(f"The JMESPath query failed: {str(error)[:300]}") from None


@tool(idempotent=True)
def query_json(data: Any, query: Query) -> Any:
    """Pick values out of JSON with a JMESPath query, such as items[?price > `10`].name or sum(items[].price)."""
    if isinstance(data, str):
        try:
            data = json.loads(data.removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise ToolError(f"The data is not JSON: {error}") from None
    return _search(query, data)


@tool(idempotent=True)
def query_csv(text: str, query: Query = "@") -> Any:
    """Filter, count or total the rows of CSV text with a JMESPath query, such as sum([?city=='Oslo'].amount)."""
    text = text.removeprefix("\ufeff").strip("\r\n ")
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    try:
        header, *rows = list(
            csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        )
    except (csv.Error, ValueError):
        raise ToolError("The text is not CSV with a header row.") from None
    names = [name.strip() for name in header]
    records = [dict(zip(names, map(_cell, row), strict=False)) for row in rows if any(row)]
    return _search(query, records)


def _cell(text: str) -> Any:
    text = text.strip()
    return json.loads(text) if NUMBER.fullmatch(text) else text or None
