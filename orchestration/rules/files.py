"""A file among a run's inputs, as templates and schemas see it."""

from collections.abc import Callable, Mapping
from typing import Any, TypedDict

from core.expressions import ExpressionError
from core.jsonutil import JsonObject, Schema

FILE = "file"
# What a file input takes wherever plain JSON Schema is needed: in a tool's parameters, and over MCP.
FILE_SCHEMA: Schema = {
    "type": "object",
    "title": "File",
    "properties": {"name": {"type": "string"}, "text": {"type": "string"}, "base64": {"type": "string"}},
    "required": ["name"],
}


def is_file(schema: Mapping[str, Any]) -> bool:
    return schema.get("type") == FILE


def parameters_for(inputs: Mapping[str, Any]) -> Schema:
    """A workflow's inputs as one JSON Schema. An input with no default is required."""
    properties = {
        name: schema | FILE_SCHEMA if is_file(schema) else schema for name, schema in inputs.items()
    }
    required = [name for name, schema in inputs.items() if "default" not in schema]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def takes_file(parameter: Mapping[str, Any]) -> bool:
    return parameter.get("title") == FILE_SCHEMA["title"] and parameter.get("type") == "object"


class Content(TypedDict, total=False):
    """What was read from a file's text."""

    rows: list[JsonObject]
    sheets: dict[str, list[JsonObject]]
    data: Any
    problem: str  # why it has no `rows` or `data`, although its name promises them


class File(str):
    """Reads as the file's text, and has keys too: `name`, `text`, and `rows`, `sheets` or `data`."""

    name: str
    content: Callable[[], Content]  # loaded only if it is read

    @classmethod
    def of(cls, name: str, text: str, content: Callable[[], Content]) -> "File":
        file = cls(text)
        file.name = name
        file.content = content
        return file

    def keys(self) -> list[str]:
        return ["name", "text", *(key for key in self.content() if key != "problem")]

    def get(self, key: Any) -> Any:
        if key == "name":
            return self.name
        if key == "text":
            return str(self)
        content = self.content()
        if key in ("rows", "data") and "problem" in content:
            raise ExpressionError(f"{self.name}: {content['problem']}")
        return content.get(key)


Mapping.register(File)  # templates read keys from mappings only
