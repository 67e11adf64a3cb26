"""Querying JSON and CSV."""

import json
from typing import Annotated, Any, Literal

import jmespath
from pydantic import Field

from core.tools import ToolError, tool
from orchestration.builtin.interpreter import Interpreter, Node, fields_of, nodes_of
from orchestration.tables import Hints, TableError, read_table

Query = Annotated[str, Field(max_length=1000)]


def _parse(query: str) -> Node:
    try:
        return jmespath.compile(query).parsed
    except (ValueError, RecursionError) as error:
        raise ToolError(f"The JMESPath query failed: {str(error)[:300]}") from None


def _search(query: Node, data: Any, typed_by_hand: bool = False) -> Any:
    rows = len(data) if isinstance(data, list) else 0
    try:
        return Interpreter(rows, typed_by_hand).search(query, data)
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
    return _search(_parse(query), data)


@tool(idempotent=True)
def query_csv(
    text: str,
    query: Query = "@",
    decimal: Literal[".", ","] | None = None,
    day_first: bool | None = None,
    sheet: str | None = None,
) -> Any:
    """Filter, count or total the rows of CSV text with a JMESPath query, such as sum([?city=='Oslo'].amount)."""
    parsed = _parse(query)
    nodes = list(nodes_of(parsed))
    made_up = {node["value"] for node in nodes if node["type"] == "key_val_pair"}
    columns = [name for name in fields_of(parsed) if name not in made_up]
    labels = [node["value"] for node in nodes if node["type"] == "literal"]
    try:
        table = read_table(text, Hints(columns, labels, decimal, day_first, sheet))
    except TableError as error:
        raise ToolError(str(error)) from None
    for name in columns:  # JMESPath reads a misspelt column as null, and a sum over it as 0
        if name not in table.columns:
            raise ToolError(f"There is no column '{name}'. The columns are: {', '.join(table.columns)[:300]}")
    answer = _search(parsed, table.records, typed_by_hand=True)
    # A row that may be no data stops only a query whose answer depends on it.
    if table.doubts and answer != _search(parsed, table.undoubted_records, typed_by_hand=True):
        raise ToolError(table.first_doubt)
    return answer
