"""An OpenAPI 3 or Swagger 2 document's operations as HTTP tools."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin, urlsplit

from core.errors import Refusal
from core.jsonutil import shorten
from core.tools.importers.found import Found
from core.tools.importers.schemas import Inliner, Unsupported, resolved

METHODS = ("get", "post", "put", "patch", "delete")
FORM = "application/x-www-form-urlencoded"
OUR_HEADERS = {"accept", "content-type", "idempotency-key", "user-agent"}


@dataclass
class Api:
    document: dict[str, Any]
    found_at: str = ""  # what a relative server address is relative to
    base_url: str = ""  # takes the place of the document's servers
    headers: dict[str, str] = field(default_factory=dict)

    def server(self, operation: dict[str, Any]) -> str:
        document = self.document
        if servers := operation.get("servers") or document.get("servers"):
            values = {name: str(each["default"]) for name, each in servers[0].get("variables", {}).items()}
            address = re.sub(r"\{(.+?)\}", lambda match: values.get(match[1], match[0]), servers[0]["url"])
        elif "host" in document:
            scheme = "http" if document.get("schemes") == ["http"] else "https"
            address = f"{scheme}://{document['host']}{document.get('basePath', '')}"
        else:
            address = document.get("basePath", "/")
        address = self.base_url or urljoin(self.found_at, address)
        if urlsplit(address).scheme not in ("http", "https"):
            raise Refusal("The document does not give its server's full address, so give 'base_url'.")
        return address.rstrip("/")


class Operation:
    def __init__(self, api: Api, method: str, path: str, described: dict[str, Any]) -> None:
        self.api, self.described, self.schemas = api, described, Inliner(api.document)
        self.http: dict[str, Any] = {
            "method": method.upper(),
            "url": api.server(described) + path,
            "query": [],
        }
        self.properties: dict[str, Any] = {}
        self.required: list[str] = []

    def tool(self, shared: list[Any]) -> dict[str, Any]:
        listed = [
            resolved(self.api.document, each) for each in [*shared, *self.described.get("parameters", [])]
        ]
        parameters = {(each["in"], each["name"]): each for each in listed}.values()
        for parameter in sorted(parameters, key=lambda each: each["in"] == "body"):
            self.add_parameter(parameter)
        if "requestBody" in self.described and self.http["method"] != "GET":
            self.add_request_body(resolved(self.api.document, self.described["requestBody"]))
        for name in re.findall(r"\{([\w-]+)\}", self.http["url"]):
            if name not in self.properties:
                self.add(name, {"type": "string"}, required=True)
        texts = [str(self.described.get(key) or "").strip() for key in ("summary", "description")]
        return {
            "description": shorten("\n".join(filter(None, dict.fromkeys(texts))), 1000),
            "parameters": {"type": "object", "properties": self.properties, "required": self.required},
            "http": self.http | {"headers": self.api.headers},
        }

    def add(self, name: str, schema: dict[str, Any], required: Any) -> None:
        if name in self.properties:
            raise Unsupported(f"two of its parameters are named '{name}'")
        self.properties[name] = schema
        if required:
            self.required.append(name)

    def add_parameter(self, parameter: dict[str, Any]) -> None:
        name, place, required = str(parameter["name"]), parameter["in"], parameter.get("required")
        if place in ("header", "cookie"):
            header = name if place == "header" else "Cookie"
            if required and header.lower() not in OUR_HEADERS | {each.lower() for each in self.api.headers}:
                raise Unsupported(f"it needs the header '{header}'; give it under 'headers'")
            return None
        schema = self.schemas.schema(parameter.get("schema", parameter))
        if place == "body":
            return self.add_body(schema, required)
        if schema.get("type") == "file":
            raise Unsupported("it takes a file")
        if parameter.get("description"):
            schema["description"] = str(parameter["description"])
        if place == "path":
            before, name = name, re.sub(r"[^\w-]", "_", name)
            self.http["url"] = self.http["url"].replace(f"{{{before}}}", f"{{{name}}}")
        elif place == "formData":
            self.http["form"] = True
        elif self.http["method"] != "GET":
            self.http["query"].append(name)
        self.add(name, schema, required or place == "path")

    def add_request_body(self, body: dict[str, Any]) -> None:
        content = {kind.partition(";")[0]: each for kind, each in body.get("content", {}).items()}
        kind = next((kind for kind in content if kind.endswith("json") or kind == "*/*"), FORM)
        if kind in content:
            self.http["form"] = kind == FORM
            self.add_body(self.schemas.schema((content[kind] or {}).get("schema")), body.get("required"))
        elif content:
            raise Unsupported(f"its body is {', '.join(content)}, not JSON or a form")

    def add_body(self, schema: dict[str, Any], required: Any) -> None:
        """An object's properties become arguments. Anything else is one argument, `body`."""
        properties = schema.get("properties")
        if properties and "anyOf" not in schema and not properties.keys() & self.properties.keys():
            for name, each in properties.items():
                self.add(name, each, name in schema.get("required", []))
        else:
            self.http["body"] = "body"
            self.add("body", schema, required)


def tools_of(api: Api) -> Found:
    document, found = api.document, Found()
    if not (isinstance(document, dict) and {"openapi", "swagger"} & set(document)):
        raise Refusal("This is not an OpenAPI document: it has no 'openapi' or 'swagger' key.")
    if not isinstance(document.get("paths"), dict):
        raise Refusal("The document has no 'paths'.")
    for path, item in document["paths"].items():
        if path.startswith("/") and isinstance(item, dict):
            _add_path(found, api, path, item)
    return found


def _add_path(found: Found, api: Api, path: str, item: dict[str, Any]) -> None:
    try:
        item = dict(resolved(api.document, item))
    except (Unsupported, TypeError, ValueError) as reason:
        return found.skip(path, str(reason))
    for method in (each for each in METHODS if isinstance(item.get(each), dict)):
        described = {"servers": item.get("servers"), "summary": f"{method.upper()} {path}"} | item[method]
        name = str(described.get("operationId") or f"{method} {path}")
        try:
            found.add(name, **Operation(api, method, path, described).tool(item.get("parameters") or []))
        except Unsupported as reason:
            found.skip(name, str(reason))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            found.skip(name, f"its description is malformed ({type(error).__name__}: {error})")
