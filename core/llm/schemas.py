"""JSON Schemas in the forms that providers take."""

from collections.abc import Callable
from typing import Any

from core.jsonutil import Schema

# Keywords that only some providers take.
CONSTRAINTS = frozenset(
    """$ref additionalProperties allOf anyOf const contains default dependentRequired exclusiveMaximum
    exclusiveMinimum format maxItems maxLength maxProperties maximum minItems minLength minProperties minimum
    multipleOf oneOf pattern patternProperties prefixItems propertyNames uniqueItems""".split()
)
SHAPING = {"type", "enum", "const", "anyOf", "oneOf", "allOf", "properties", "items", "prefixItems"}
EVERY_TYPE = [{"type": name} for name in ("string", "number", "boolean", "null", "array", "object")]
MAX_REFERENCE_DEPTH = 4


def closed_object(**properties: Schema) -> Schema:
    """A schema that every provider's strict mode takes."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def constraints_in(value: Any) -> set[str]:
    """Those keywords, anywhere in a part of a request."""
    if isinstance(value, dict):
        return (value.keys() & CONSTRAINTS) | constraints_in(list(value.values()))
    if isinstance(value, list):
        return {keyword for item in value for keyword in constraints_in(item)}
    return set()


def allows_anything(schema: Any) -> bool:
    return schema is True or (isinstance(schema, dict) and not schema.keys() & SHAPING)


def _with_each_part(schema: Schema, change: Callable[[Any], Any]) -> Schema:
    """A copy with each schema directly inside it changed."""
    changed = dict(schema)
    for keyword, part in schema.items():
        if keyword in ("properties", "patternProperties", "dependentSchemas") and isinstance(part, dict):
            changed[keyword] = {name: change(each) for name, each in part.items()}
        elif keyword in ("anyOf", "oneOf", "allOf", "prefixItems", "items") and isinstance(part, list):
            changed[keyword] = [change(each) for each in part]
        elif keyword in (
            "items",
            "additionalProperties",
            "contains",
            "propertyNames",
            "not",
            "if",
            "then",
            "else",
        ):
            changed[keyword] = change(part)
    return changed


def inline_references(schema: Any, definitions: Schema | None = None, depth: int = 0) -> Any:
    """A schema without `$ref`, which llama.cpp cannot follow when nested."""
    if not isinstance(schema, dict):
        return schema
    known: Any = definitions
    if known is None:
        known = schema.get("$defs") or schema.get("definitions") or {}
    own = {key: value for key, value in schema.items() if key not in ("$defs", "definitions", "$ref")}
    own = _with_each_part(own, lambda part: inline_references(part, known, depth))
    if isinstance(schema.get("$ref"), str) and depth < MAX_REFERENCE_DEPTH:
        found = inline_references(known.get(schema["$ref"].rpartition("/")[2]), known, depth + 1)
        if isinstance(found, dict):
            return found | own
    return own


def with_types_spelt_out(schema: Any) -> Any:
    """For servers that build a grammar as llama.cpp does, where a schema with no type means an object."""
    if allows_anything(schema):
        return {"anyOf": EVERY_TYPE}
    if not isinstance(schema, dict):
        return schema
    return _with_each_part(schema, with_types_spelt_out)
