"""Querying JSON and CSV."""

import csv
import io
import json
import re
from collections.abc import Iterator
from typing import Annotated, Any

import jmespath
from jmespath.visitor import TreeInterpreter
from pydantic import Field

from core.tools import ToolError, tool

Query = Annotated[str, Field(max_length=1000)]
NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]\d\d)?")  # not 007, nor a long id
WRAPPING = re.compile(r"\A(```\w*|sep=.)\s*\n|\n```\Z")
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
    header, *rows = _table(text)
    names = [name.strip() for name in header]
    records = [dict(zip(names, map(_cell, row), strict=False)) for row in rows]
    found, nodes = _search(query, records), list(_nodes(jmespath.compile(query).parsed))
    known = {*names, *(node["value"] for node in nodes if node["type"] == "key_val_pair")}
    for node in nodes:  # JMESPath reads a misspelt column as null, and a sum over it as 0
        if node["type"] == "field" and node["value"] not in known:
            raise ToolError(
                f"There is no column '{node['value']}'. The columns are: {', '.join(names)[:300]}"
            )
    return found


def _table(text: str) -> list[list[str]]:
    """The rows from the header on, without a code fence, a `sep=` line or a title above it."""
    text = WRAPPING.sub("", text.removeprefix("\ufeff").strip("\r\n "))
    lines = [line for line in text[:20_000].splitlines() if line.strip()][:20]
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    try:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        filled = [row for row in rows if any(row)]
        widths = [len(list(filter(None, row))) for row in filled[:20]]
        return filled[next(n for n, width in enumerate(widths) if width * 2 > max(widths)) :]
    except (csv.Error, StopIteration):
        raise ToolError("The text is not CSV with a header row.") from None


def _nodes(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict):
        yield node
        for child in node["children"]:
            yield from _nodes(child)


def _cell(text: str) -> Any:
    text = text.strip()
    return json.loads(text) if NUMBER.fullmatch(text) else text or None
