"""A bundle's `3.10` is a number, unless the tool's argument takes only text."""

from collections.abc import Callable
from typing import Any

from core.formats.reading import SpeltNumber
from core.jsonutil import JsonObject
from core.tools.registry import find_tool
from core.tools.specs import ToolSpec


def keep_spelling(
    tool_name: str | None, args: JsonObject | None, find: Callable[[str], ToolSpec | None] = find_tool
) -> None:
    """Turn such numbers in `args` into their text. Once they are stored, the spelling is gone."""
    if tool_name and args and _has_spelt_number(args) and (tool := find(tool_name)):
        args.update(_spelt(args, tool.parameters))


def _has_spelt_number(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_has_spelt_number, value.values()))
    if isinstance(value, list):
        return any(map(_has_spelt_number, value))
    return isinstance(value, SpeltNumber)


def _spelt(value: Any, schema: Any) -> Any:
    if not isinstance(schema, dict):
        return value
    if isinstance(value, dict):
        return {name: _spelt(inner, schema.get("properties", {}).get(name)) for name, inner in value.items()}
    if isinstance(value, list):
        return [_spelt(inner, schema.get("items")) for inner in value]
    if isinstance(value, SpeltNumber) and schema.get("type") == "string":
        return str(value)
    return value
