"""OpenAPI's schemas as self-contained JSON Schema."""

from typing import Any
from urllib.parse import unquote

from core.formats.reading import SpeltNumber
from core.jsonutil import JsonObject, Schema

KEPT = set(
    "type description enum const default format pattern minimum maximum exclusiveMinimum exclusiveMaximum "
    "multipleOf minLength maxLength minItems maxItems uniqueItems required".split()
)
MAX_LEVELS = 8
MAX_PARTS = 1500


class Unsupported(Exception):
    """Why an operation cannot become a tool."""


def resolved(document: JsonObject, node: Any) -> Any:
    """What a node refers to, within the document. Nothing is fetched."""
    for _ in range(20):
        if not (isinstance(node, dict) and isinstance(reference := node.get("$ref"), str)):
            return node
        if not reference.startswith("#/"):
            raise Unsupported(f"it refers to another file, {reference}; bundle the document into one")
        target: Any = document
        try:
            for part in unquote(reference[2:]).split("/"):
                part = part.replace("~1", "/").replace("~0", "~")
                target = target[int(part) if isinstance(target, list) else part]
        except (LookupError, TypeError, ValueError):
            raise Unsupported(f"the reference {reference} leads nowhere") from None
        beside = {key: value for key, value in node.items() if key != "$ref"}
        node = target | beside if isinstance(target, dict) else target
    raise Unsupported("its references go round in a circle")


class Inliner:
    """Writes out one operation's schemas. What is recursive, very deep or very large accepts any value."""

    def __init__(self, document: JsonObject) -> None:
        self.document = document
        self.parts = 0

    def schema(self, node: Any, above: tuple[Any, ...] = ()) -> Schema:
        self.parts += 1
        reference = node.get("$ref") if isinstance(node, dict) else None
        if len(above) > MAX_LEVELS or self.parts > MAX_PARTS or (reference and reference in above):
            return {}
        node = resolved(self.document, node)
        above = (*above, reference)
        if not isinstance(node, dict):
            return {}
        schema = _own_keywords(node)
        for key in ("items", "additionalProperties"):
            if isinstance(node.get(key), dict):
                schema[key] = self.schema(node[key], above)
        if choices := node.get("anyOf") or node.get("oneOf"):  # cut short, two of oneOf's may both fit
            schema["anyOf"] = [self.schema(choice, above) for choice in choices]
        if "properties" in node:
            self._add_properties(schema, node["properties"], above)
        for part in node.get("allOf", []):
            schema = _merged(self.schema(part, above), schema)
        # Strictly it counts only beside `type`, but generators also put it beside a reference or a choice.
        if node.get("nullable") is True or node.get("x-nullable") is True:
            _allow_null(schema)
        return schema

    def _add_properties(self, schema: Schema, properties: Schema, above: tuple[Any, ...]) -> None:
        unsent = {
            name for name, node in properties.items() if isinstance(node, dict) and node.get("readOnly")
        }
        schema["properties"] = {
            name: self.schema(node, above) for name, node in properties.items() if name not in unsent
        }
        if "required" in schema:
            schema["required"] = [name for name in schema["required"] if name not in unsent]


def _own_keywords(node: Schema) -> Schema:
    schema = {key: value for key, value in node.items() if key in KEPT}
    if not isinstance(schema.get("required", []), list):  # a parameter's, not the schema's
        del schema["required"]
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if schema.get("type") == "string" and isinstance(schema.get("enum"), list):  # as in `enum: [3.10, 404]`
        schema["enum"] = [
            str(item) if type(item) in (int, float, SpeltNumber) else item for item in schema["enum"]
        ]
    return schema


def _allow_null(schema: Schema) -> None:
    if isinstance(schema.get("type"), str) and schema["type"] != "null":
        schema["type"] = [schema["type"], "null"]
    if "enum" in schema and None not in schema["enum"]:
        schema["enum"] = [*schema["enum"], None]
    if "anyOf" in schema:
        schema["anyOf"] = [*schema["anyOf"], {"type": "null"}]


def possible_types(schema: Schema) -> set[str]:
    """The types that a schema names or implies."""
    named = schema.get("type", [])
    types = {named} if isinstance(named, str) else set(named)
    if schema.keys() & {"properties", "additionalProperties"}:
        types.add("object")
    if "items" in schema:
        types.add("array")
    return types.union(*map(possible_types, schema.get("anyOf", [])))


def _merged(base: Schema, more: Schema) -> Schema:
    merged = base | more
    if "properties" in merged:
        merged["properties"] = base.get("properties", {}) | more.get("properties", {})
    if "required" in merged:
        merged["required"] = list(dict.fromkeys([*base.get("required", []), *more.get("required", [])]))
    return merged
