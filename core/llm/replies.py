"""Reading what a model wrote."""

import json
import re
from typing import Any

import json_repair

THINKING = re.compile(r"<think>.*?(</think>|$)\s*", re.DOTALL)
FENCE = re.compile(r"```[a-zA-Z]*\s*(.*?)```", re.DOTALL)
OPEN = "<think>"


def visible(text: str) -> str:
    """Text so far without its thinking, holding back what may turn out to be the start of that."""
    text = text.lstrip()
    if OPEN.startswith(text):
        return ""
    return THINKING.sub("", text, count=1) if text.startswith(OPEN) else text


def read_json(text: str) -> Any:
    """The JSON in a reply, through prose, fences and small slips. Never give it a reply that was cut off."""
    text = text.rpartition("</think>")[2].strip()
    fenced = FENCE.search(text)
    for candidate in (text, fenced[1] if fenced else ""):
        try:
            return json.loads(candidate, strict=False, parse_constant=lambda _: None)
        except (ValueError, RecursionError):
            continue
    start, end = text.find("{"), text.rfind("}")
    # Without a closing bracket the end is missing, and repair would make a shortened value look whole.
    if start < 0 or end < start:
        raise ValueError("the reply holds no complete JSON object")
    try:
        return json_repair.loads(text[start : end + 1])
    except RecursionError:
        raise ValueError("the reply is nested too deeply") from None


def inline_references(schema: Any, definitions: dict[str, Any] | None = None, depth: int = 0) -> Any:
    """A schema without `$ref`, which llama.cpp cannot follow when nested."""
    if isinstance(schema, list):
        return [inline_references(item, definitions, depth) for item in schema]
    if not isinstance(schema, dict):
        return schema
    definitions = (
        definitions if definitions is not None else schema.get("$defs", schema.get("definitions", {}))
    )
    if isinstance(schema.get("$ref"), str):
        found = (definitions or {}).get(schema["$ref"].rpartition("/")[2], {})
        return inline_references(found, definitions, depth + 1) if depth < 4 else {}
    return {
        k: inline_references(v, definitions, depth)
        for k, v in schema.items()
        if k not in ("$defs", "definitions")
    }


def is_strict(schema: Any) -> bool:
    """Whether OpenAI would take it as a strict schema: every object closed, every property required."""
    if not isinstance(schema, dict) or not schema.keys() & {"type", "anyOf", "enum"}:
        return False
    properties = schema.get("properties", {})
    if "object" in schema.get("type", "") and (
        schema.get("additionalProperties") is not False or set(schema.get("required", ())) != set(properties)
    ):
        return False
    inner = [
        *properties.values(),
        *schema.get("anyOf", ()),
        *([schema["items"]] if "items" in schema else ()),
    ]
    return all(map(is_strict, inner))


def closed_object(**properties: dict[str, Any]) -> dict[str, Any]:
    """A schema that every provider's strict mode takes."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
