"""Tools that call a Python tool, so that an author can put rules on it without changing its code."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from core.jsonutil import JsonObject
from core.schema import Slug, suggest
from core.tools.specs import BUILT_IN, TOOL_KINDS, ToolContext, ToolError, ToolKind, ToolSpec


def functions() -> dict[str, ToolSpec]:
    """One whose code has rules or an approval is left out, since calling it this way would pass them by."""
    return {
        name: tool
        for name, tool in BUILT_IN.items()
        if tool.kind == "python" and not (tool.rules or tool.approval)
    }


def _problem(name: str) -> str | None:
    if name in functions():
        return None
    if name in BUILT_IN:
        return f"'{name}' has rules of its own or is no plain function, so use it by its own name"
    return f"there is no Python tool '{name}'{suggest(name, functions())}"


def _call(tool: ToolSpec, arguments: JsonObject, context: ToolContext) -> Any:
    if problem := _problem(tool.config):
        raise ToolError(f"{tool.name} cannot be called: {problem}.")
    call = TOOL_KINDS["python"].call
    assert call
    return call(BUILT_IN[tool.config], arguments, context)


KIND = ToolKind(
    "function",
    _("Python function"),
    Slug,
    _call,
    idempotent=lambda name: name in BUILT_IN and BUILT_IN[name].idempotent,
    parameters=lambda name: BUILT_IN[name].parameters if name in BUILT_IN else None,
    problem=_problem,
)
