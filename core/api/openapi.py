"""How the OpenAPI document is made from the views, and from the types that they name."""

from typing import Any

from drf_spectacular import openapi
from drf_spectacular.drainage import error
from drf_spectacular.extensions import OpenApiSerializerExtension
from pydantic import BaseModel, TypeAdapter
from typing_extensions import is_typeddict

from core.api.replies import ErrorReply

REFERENCE = "#/components/schemas/{model}"
PYTHON_TYPE = "x-python-type"


def placeholder_name(python_type: Any) -> str:
    return f"{python_type.__module__}.{python_type.__name__}"


def placeholder(python_type: Any) -> dict[str, Any]:
    """What stands among the document's schemas until `describe_types` replaces it."""
    return {PYTHON_TYPE: python_type}


class OperationSchema(openapi.AutoSchema):
    """Adds to each operation the errors that any route can answer with."""

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            reply = self.resolve_serializer(getattr(self.view, "error_reply", ErrorReply), "response")
            content = {"application/json": {"schema": reply.ref}}
            operation["responses"]["4XX"] = {"description": "The request is refused.", "content": content}
            operation["responses"]["503"] = {"description": "Try again shortly.", "content": content}
        return operation

    def get_paginated_name(self, serializer_name: str) -> str:
        return f"{serializer_name.rpartition('.')[2]}Page"


class PythonType(OpenApiSerializerExtension):
    """Lets a view name a pydantic model or a TypedDict. It leaves a placeholder for `describe_types`."""

    priority = 1

    @classmethod
    def _matches(cls, target: Any) -> bool:
        return is_typeddict(target) or (isinstance(target, type) and issubclass(target, BaseModel))

    def get_name(self, auto_schema: Any, direction: str) -> str:
        return placeholder_name(self.target)

    def get_identity(self, auto_schema: Any, direction: str) -> Any:
        return self.target

    def map_serializer(self, auto_schema: Any, direction: str) -> Any:
        return placeholder(self.target)


def describe_types(result: Any, **_: Any) -> Any:
    """Replace the placeholders. Given all types at once, pydantic keeps two of the same name apart."""
    schemas = result["components"]["schemas"]
    names = [name for name, schema in schemas.items() if PYTHON_TYPE in schema]
    types = [(name, "serialization", TypeAdapter(schemas.pop(name)[PYTHON_TYPE])) for name in names]
    references, described = TypeAdapter.json_schemas(types, ref_template=REFERENCE)  # type: ignore[arg-type]
    for name in schemas.keys() & described["$defs"].keys():
        error(f"A serializer and a Python type are both named '{name}'.")
    result["components"]["schemas"] = dict(sorted((schemas | described["$defs"]).items()))
    renamed = {REFERENCE.format(model=name): schema["$ref"] for (name, _mode), schema in references.items()}
    _rename_references(result, renamed)
    return result


def _rename_references(node: Any, renamed: dict[str, str]) -> None:
    if isinstance(node, dict):
        if isinstance(node.get("$ref"), str):
            node["$ref"] = renamed.get(node["$ref"], node["$ref"])
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            _rename_references(child, renamed)
