"""JSON Schemas in the forms that providers take."""

from typing import Any

# Keywords that only some providers take.
CONSTRAINTS = frozenset(
    """$ref additionalProperties allOf anyOf const contains default dependentRequired exclusiveMaximum
    exclusiveMinimum format maxItems maxLength maxProperties maximum minItems minLength minProperties minimum
    multipleOf oneOf pattern patternProperties prefixItems propertyNames uniqueItems""".split()
)


def constraints_in(value: Any) -> set[str]:
    """Those keywords, anywhere in a part of a request."""
    if isinstance(value, dict):
        return (value.keys() & CONSTRAINTS) | constraints_in(list(value.values()))
    if isinstance(value, list):
        return {keyword for item in value for keyword in constraints_in(item)}
    return set()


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
