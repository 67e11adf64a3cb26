"""Adds to the OpenAPI document the routes that are no REST views: the apps' `plain_routes`, and the server's own."""

import re
from typing import Any

from config import health
from config.routing import gathered
from core.api.openapi import REFERENCE, placeholder, placeholder_name
from core.api.plain_routes import JSON, PlainRoute
from core.jsonutil import JsonObject
from core.mcp.replies import MCP_ROUTE


def add_plain_routes(result: JsonObject, **_: Any) -> JsonObject:
    """It leaves placeholders for types, so it comes before `describe_types`."""
    for route in [*gathered("plain_routes"), MCP_ROUTE, *health.ROUTES]:
        operations = result["paths"].setdefault(route.path, {})
        operations[route.method.lower()] = _operation(route, result["components"])
    return result


def _operation(route: PlainRoute, components: JsonObject) -> JsonObject:
    operation: JsonObject = {
        "operationId": route.name,
        "description": route.description,
        "tags": [route.name.partition("_")[0]],
        "parameters": _parameters(route),
        "responses": {},
    }
    if route.bearer:
        components["securitySchemes"].setdefault(route.bearer, {"type": "http", "scheme": "bearer"})
        operation["security"] = [{route.bearer: []}]
    if route.body:
        operation["requestBody"] = {"content": {JSON: {"schema": _schema(route.body, components)}}}
    for status, reply in route.replies.items():
        described: JsonObject = {"description": reply.description}
        for media_type, forms in reply.content.items():
            schemas = [_schema(form, components) for form in forms]
            schema = schemas[0] if len(schemas) == 1 else {"anyOf": schemas}
            described.setdefault("content", {})[media_type] = {"schema": schema}
        operation["responses"][status] = described
    return operation


def _parameters(route: PlainRoute) -> list[JsonObject]:
    in_path = [
        {"in": "path", "name": name, "schema": {"type": "string"}, "required": True}
        for name in re.findall(r"\{(\w+)\}", route.path)
    ]
    in_query = [{"in": "query", "name": name, "schema": {"type": kind}} for name, kind in route.query.items()]
    return [*in_path, *in_query]


def _schema(form: type, components: JsonObject) -> JsonObject:
    if form is str:
        return {"type": "string"}
    components["schemas"][placeholder_name(form)] = placeholder(form)
    return {"$ref": REFERENCE.format(model=placeholder_name(form))}
