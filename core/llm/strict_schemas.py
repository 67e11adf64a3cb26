"""OpenAI's strict mode, the only one in which a schema binds its reply.

It wants every object closed and every key required. So an optional key becomes one that may be null, a
free-form value is written as JSON text, and `from_strict` undoes both. Keywords that the mode lacks are
left out, since the reply is checked against the author's schema anyway.
"""

from typing import Any

from core.llm.json_reading import strict_json
from core.llm.schemas import Schema, allows_anything, closed_object
from core.schema import schema_problems

KEPT = set(
    """type description enum const pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
    minItems maxItems""".split()
)
INEXPRESSIBLE = {"allOf", "if", "prefixItems", "patternProperties", "dependentSchemas"}
NULL = {"type": "null"}
AS_JSON = closed_object(as_json={"type": "string", "description": "This object or list, written as JSON."})
ANYTHING = {"anyOf": [{"type": "string"}, {"type": "number"}, {"type": "boolean"}, NULL, AS_JSON]}


class Inexpressible(Exception):
    """Strict mode has no way to say this."""


def is_strict(schema: Any) -> bool:
    """Whether a schema is in that form as it stands."""
    if not isinstance(schema, dict) or not schema.keys() & {"type", "anyOf", "enum"}:
        return False
    properties = schema.get("properties", {})
    is_closed = schema.get("additionalProperties") is False and set(schema.get("required", ())) == set(
        properties
    )
    if "object" in schema.get("type", "") and not is_closed:
        return False
    inner = [*properties.values(), *schema.get("anyOf", ())]
    if "items" in schema:
        inner.append(schema["items"])
    return all(map(is_strict, inner))


def to_strict(schema: Schema) -> Schema:
    """The strict form of a schema without references, or the schema itself if it has none."""
    if schema.get("type") != "object" or _is_free_form(schema):
        return schema
    try:
        return _strict(schema)
    except Inexpressible:
        return schema


def _is_free_form(schema: Schema) -> bool:
    """Whether it is an object whose keys are not all known."""
    if "object" not in schema.get("type", "") and "properties" not in schema:
        return False
    properties = schema.get("properties", {})
    unnamed = set(schema.get("required", ())) - set(properties)
    return bool(unnamed) or schema.get("additionalProperties", not properties) is not False


def _choices(schema: Schema) -> list[Any]:
    return schema.get("anyOf") or schema.get("oneOf") or []


def _strict(schema: Any) -> Schema:
    if allows_anything(schema):
        return ANYTHING
    if not isinstance(schema, dict) or schema.keys() & INEXPRESSIBLE:
        raise Inexpressible
    if choices := _choices(schema):
        if schema.keys() & {"type", "properties", "items"}:
            raise Inexpressible
        return {"anyOf": [_strict(choice) for choice in choices]}
    if _is_free_form(schema):
        return ANYTHING if isinstance(schema.get("type"), list) else AS_JSON
    strict = {keyword: value for keyword, value in schema.items() if keyword in KEPT}
    if "object" in schema.get("type", "") or "properties" in schema:
        properties = {name: _strict(each) for name, each in schema.get("properties", {}).items()}
        for name in properties.keys() - set(schema.get("required", ())):
            properties[name] = {"anyOf": [properties[name], NULL]}
        strict = closed_object(**properties) | strict
    if "array" in schema.get("type", "") or "items" in schema:
        strict = {"type": "array", "items": _strict(schema.get("items", {}))} | strict
    return strict


def from_strict(value: Any, schema: Any) -> Any:
    """A reply to the strict form, as the author's schema would have it. Raises ValueError."""
    if allows_anything(schema) or (isinstance(schema, dict) and _is_free_form(schema)):
        if isinstance(value, dict) and list(value) == ["as_json"] and isinstance(value["as_json"], str):
            return strict_json(value["as_json"])
        return value
    for choice in _choices(schema):
        if _fits(value, _strict(choice)):
            return from_strict(value, choice)
    if isinstance(value, list):
        return [from_strict(item, schema.get("items", {})) for item in value]
    if not isinstance(value, dict):
        return value
    restored = {}
    for name, item in value.items():
        own = schema.get("properties", {}).get(name, {})
        is_left_out = item is None and name not in schema.get("required", ())
        if not is_left_out or (_fits(None, own) and not allows_anything(own)):
            restored[name] = from_strict(item, own)
    return restored


def _fits(value: Any, schema: Schema) -> bool:
    return next(schema_problems(schema, value), None) is None
