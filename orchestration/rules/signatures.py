"""Showing tools to a model: in a prompt, and as the schema of its answer."""

from collections.abc import Iterable
from typing import Any

from core.jsonutil import Schema, dumps, shorten
from core.llm.schemas import closed_object, inline_references
from core.tools.specs import ToolSpec

TEXT: Schema = {"type": "string"}
TEXTS = {"type": "array", "items": TEXT}
NOTES = TEXTS | {"minItems": 1, "maxItems": 2}  # left free, a small model writes none or never stops
NUMBER = {"type": "integer"}
YES_OR_NO = {"type": "boolean"}
TYPES = ("string", "number", "integer", "boolean", "array", "object")


def properties(tool: ToolSpec) -> dict[str, Schema]:
    found = inline_references(tool.parameters).get("properties", {})
    return {name: schema if isinstance(schema, dict) else {} for name, schema in found.items()}


def signature(tool: ToolSpec, notes: bool = True) -> str:
    """One line, such as `find_order(number: string, limit?: integer): Look up an order. limit: at most 5`."""
    required = tool.parameters.get("required", ())
    listed = []
    described = []
    for name, schema in properties(tool).items():
        mark = "" if name in required else "?"
        listed.append(f"{name}{mark}: {_type(schema)}")
        if notes and schema.get("description"):
            described.append(f"{name}: {_line(schema['description'], 160)}")
    head = f"{tool.name}({', '.join(listed)}):"
    return " ".join([head, _line(tool.description, 400), "; ".join(described)]).strip()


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
        fields = (f"{name}: {_type(each, depth + 1)}" for name, each in schema["properties"].items())
        return "{" + ", ".join(fields) + "}"
    kind = schema.get("type", "any")
    return "|".join(kind) if isinstance(kind, list) else kind


def arguments_schema(tool: ToolSpec, only: Iterable[str] | None = None, or_text: bool = False) -> Schema:
    """Names and types alone, which every provider can follow. `or_text` leaves room for references."""
    parameters = properties(tool)
    if only is not None:
        names = required = list(dict.fromkeys(only))
    elif parameters:
        names = list(parameters)
        required = [name for name in names if name in tool.parameters.get("required", ())]
    elif tool.parameters.get("additionalProperties") is False:
        return closed_object()
    else:
        return {"type": "object"}
    shown = {name: _bare(parameters.get(name, {})) for name in names}
    if or_text:
        shown = {name: _or_text(each) for name, each in shown.items()}
    return closed_object(**shown) | {"required": required}


def _bare(schema: Schema) -> Schema:
    if schema.get("type") not in TYPES:
        return {}
    bare = {key: schema[key] for key in ("type", "enum") if key in schema}
    if schema["type"] == "array":
        items = schema.get("items")
        bare["items"] = _bare(items) if isinstance(items, dict) else {}
    return bare


def _or_text(schema: Schema) -> Schema:
    if schema.get("type") == "string":
        return TEXT
    return {"anyOf": [schema, TEXT]} if schema else {}


def one_of(*names: str) -> Schema:
    return {"type": "string", "enum": list(names)}


def call_schema(tools: Iterable[ToolSpec], or_text: bool = False) -> Schema:
    calls = [
        closed_object(tool=one_of(tool.name), args=arguments_schema(tool, or_text=or_text)) for tool in tools
    ]
    return closed_object(call={"anyOf": calls})


def plan_schema(tools: Iterable[ToolSpec]) -> Schema:
    def step(tool: ToolSpec) -> Schema:
        needed = {
            "id": TEXT,
            "description": TEXT,
            "tool": one_of(tool.name),
            "args": arguments_schema(tool, or_text=True),
        }
        optional = {"after": TEXTS, "for_each": TEXT, "if": TEXT, "file": TEXT}
        return closed_object(**needed, **optional) | {"required": list(needed)}

    steps = {"type": "array", "items": {"anyOf": [step(tool) for tool in tools]}}
    return closed_object(steps=steps, more=YES_OR_NO) | {"required": ["steps"]}
