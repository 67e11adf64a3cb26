"""Checking a call's arguments. Plans are checked with this too, so it needs no Django."""

import itertools
from typing import Any

from core.jsonutil import clean
from core.private.placeholders import found_in
from core.schema import schema_problems
from core.templating import as_text
from core.tools.specs import ToolSpec


def prepare_arguments(tool: ToolSpec, arguments: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The mended arguments, and what is still wrong with them."""
    mended = mend_arguments(tool, arguments)
    # A placeholder's value is checked when it is revealed.
    hidden = [(name,) for name in tool.rules.get("reveal", ()) if found_in(mended.get(name))]
    problems = (each for each in schema_problems(tool.parameters, mended) if each.path[:1] not in hidden)
    return mended, [str(problem) for problem in itertools.islice(problems, 5)]


def mend_arguments(tool: ToolSpec, arguments: dict[str, Any]) -> dict[str, Any]:
    """Arguments without their harmless slips: a number for a text, or a null for nothing."""
    properties = tool.parameters.get("properties", {})
    mended = {}
    for name, value in arguments.items():
        if name in tool.rules.get("bind", ()):  # the gate fills it, whatever a caller sends
            continue
        schema = properties.get(name)
        wanted = schema.get("type") if isinstance(schema, dict) else None
        if value is None and any(schema_problems(tool.parameters | {"required": []}, {name: None})):
            continue
        mended[name] = _convert(value, wanted)
    return mended


def _convert(value: Any, wanted: Any) -> Any:
    if wanted == "string" and isinstance(value, int | float) and not isinstance(value, bool):
        return as_text(value)
    if wanted in ("integer", "number") and isinstance(value, str):
        for number in (int, float):
            try:
                return clean(number(value))
            except ValueError:
                continue
    return value
