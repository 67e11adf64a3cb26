"""Showing tools to a model: in a prompt, and as the schema of its answer."""

from collections.abc import Iterable
from typing import Any

from core.jsonutil import dumps, shorten
from core.llm.schemas import closed_object, inline_references
from core.tools.specs import ToolSpec

TEXT: dict[str, Any] = {"type": "string"}
TEXTS = {"type": "array", "items": TEXT}
NOTES = TEXTS | {"minItems": 1, "maxItems": 2}  # left free, a small model writes none or never stops
NUMBER = {"type": "integer"}
YES_OR_NO = {"type": "boolean"}
TYPES = ("string", "number", "integer", "boolean", "array", "object")


def properties(tool: ToolSpec) -> dict[str, dict[str, Any]]:
    found = inline_references(tool.parameters).get("properties", {})
    return {name: schema if isinstance(schema, dict) else {} for name, schema in found.items()}


def signature(tool: ToolSpec, notes: bool = True) -> str:
    """One line, such as `find_order(number: string, limit?: integer): Look up an order. limit: at most 5`."""
    required, parameters = tool.parameters.get("required", ()), properties(tool)
    listed = (f"{name}{'' if name in required else '?'}: {_type(each)}" for name, each in parameters.items())
    described = [
        f"{name}: {_line(each['description'], 160)}"
        for name, each in parameters.items()
        if notes and each.get("description")
    ]
    return " ".join(
        [f"{tool.name}({', '.join(listed)}):", _line(tool.description, 400), "; ".join(described)]
    ).strip()


def _line(text: Any, length: int) -> str:
    return shorten(" ".join(str(text).split()), length)


def _type(schema: Any, depth: int = 0) -> str:
    if not isinstance(schema, dict):
        return "any"
    if "enum" in schema:
        return shorten("|".join(map(dumps, schema["enum"])), 300)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return "|".join(name for each in options if (name := _type(each, depth)) != "null")
    if "items" in schema:
        return f"[{_type(schema['items'], depth)}]"
    if schema.get("properties") and depth < 2:
        return f"{{{', '.join(f'{name}: {_type(each, depth + 1)}' for name, each in schema['properties'].items())}}}"
    kind = schema.get("type", "any")
    return "|".join(kind) if isinstance(kind, list) else kind


def arguments_schema(
    tool: ToolSpec, only: Iterable[str] | None = None, or_text: bool = False
) -> dict[str, Any]:
    """Names and types alone, which every provider can follow. `or_text` leaves room for references."""
    parameters = properties(tool)
    if not parameters and only is None:
        return closed_object() if tool.parameters.get("additionalProperties") is False else {"type": "object"}
    shown: dict[str, dict[str, Any]] = {
        name: _bare(parameters.get(name, {})) for name in (parameters if only is None else only)
    }
    if or_text:
        shown = {name: _or_text(each) for name, each in shown.items()}
    required = [name for name in shown if only is not None or name in tool.parameters.get("required", ())]
    return closed_object(**shown) | {"required": required}


def _bare(schema: dict[str, Any]) -> dict[str, Any]:
    if schema.get("type") not in TYPES:
        return {}
    items = schema.get("items")
    inner = {"items": _bare(items if isinstance(items, dict) else {})} if schema["type"] == "array" else {}
    return {key: schema[key] for key in ("type", "enum") if key in schema} | inner


def _or_text(schema: dict[str, Any]) -> dict[str, Any]:
    if schema.get("type") == "string":
        return TEXT
    return {"anyOf": [schema, TEXT]} if schema else {}


def named(*names: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(names)}


def call_schema(tools: Iterable[ToolSpec], or_text: bool = False) -> dict[str, Any]:
    calls = [
        closed_object(tool=named(tool.name), args=arguments_schema(tool, or_text=or_text)) for tool in tools
    ]
    return closed_object(call={"anyOf": calls})


def plan_schema(tools: Iterable[ToolSpec]) -> dict[str, Any]:
    def step(tool: ToolSpec) -> dict[str, Any]:
        needed = {
            "id": TEXT,
            "description": TEXT,
            "tool": named(tool.name),
            "args": arguments_schema(tool, or_text=True),
        }
        optional = {"after": TEXTS, "for_each": TEXT, "if": TEXT, "file": TEXT}
        return closed_object(**needed, **optional) | {"required": list(needed)}

    steps = {"type": "array", "items": {"anyOf": [step(tool) for tool in tools]}}
    return closed_object(steps=steps, more=YES_OR_NO) | {"required": ["steps"]}
