"""An OpenAPI 3 or Swagger 2 document's operations as HTTP tools."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

from core.access.secrets import REFERENCE
from core.errors import Refusal
from core.jsonutil import JsonObject, Schema, shorten
from core.tools.importers.found import Found, FoundTool
from core.tools.importers.schemas import Inliner, Unsupported, possible_types, resolved

METHODS = ("get", "post", "put", "patch", "delete")
FORM = "application/x-www-form-urlencoded"
OUR_HEADERS = {"accept", "content-type", "idempotency-key", "user-agent"}
# Swagger 2's `collectionFormat`. Its `multi` is what a tool does with no style.
COLLECTION_STYLES = {"csv": "form", "ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}


@dataclass
class Api:
    document: JsonObject
    found_at: str = ""  # what a relative server address is relative to
    base_url: str = ""  # takes the place of the document's servers
    headers: dict[str, str] = field(default_factory=dict)
    query: dict[str, str] = field(default_factory=dict)  # sent with every call, as the headers are

    def has_header(self, name: str) -> bool:
        return name.lower() in OUR_HEADERS | {each.lower() for each in self.headers}

    def query_text(self) -> str:
        pairs = []
        for name, value in self.query.items():
            escaped = value if REFERENCE.fullmatch(value) else quote(value, safe="")
            pairs.append(f"{quote(name, safe='')}={escaped}")
        return "&".join(pairs)

    def missing_credentials(self, operation: JsonObject) -> str:
        """A sentence on what an operation's `security` needs and was not given, if anything."""
        schemes = self.document.get("securityDefinitions") or {}
        schemes = schemes | (self.document.get("components", {}).get("securitySchemes") or {})
        ways = []
        for requirement in operation.get("security", self.document.get("security")) or []:
            needed = [
                self._missing(resolved(self.document, schemes[name]))
                for name in requirement
                if name in schemes
            ]
            if not any(needed):
                return ""
            ways.append(" and ".join(filter(None, needed)))
        if not ways:
            return ""
        return f"The API needs {', or '.join(dict.fromkeys(ways))}, which you did not give."

    def _missing(self, scheme: JsonObject) -> str:
        if scheme.get("type") == "mutualTLS":
            return "a client certificate"
        header = "Authorization"
        if scheme.get("type") == "apiKey":
            if scheme["in"] == "query":
                return "" if scheme["name"] in self.query else f"the query parameter '{scheme['name']}'"
            header = scheme["name"] if scheme["in"] == "header" else "Cookie"
        return "" if self.has_header(header) else f"the header '{header}'"

    def server(self, operation: JsonObject) -> str:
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
    def __init__(self, api: Api, method: str, path: str, described: JsonObject) -> None:
        self.api = api
        self.described = described
        self.schemas = Inliner(api.document)
        self.http: JsonObject = {
            "method": method.upper(),
            "url": api.server(described) + path,
            "query": [],
            "styles": {},
        }
        self.properties: dict[str, Schema] = {}
        self.required: list[str] = []
        self.has_body = False

    def tool(self, name: str, shared: list[Any]) -> FoundTool:
        """`shared` has the parameters that all the operations on its path take."""
        listed = [
            resolved(self.api.document, each) for each in [*shared, *self.described.get("parameters", [])]
        ]
        parameters = {(each["in"], each["name"]): each for each in listed}.values()
        for parameter in sorted(parameters, key=lambda each: each["in"] == "body"):
            self.add_parameter(parameter)
        if "requestBody" in self.described and self.http["method"] != "GET":
            self.add_request_body(resolved(self.api.document, self.described["requestBody"]))
        for placeholder in re.findall(r"\{([\w-]+)\}", self.http["url"]):
            if placeholder not in self.properties:
                self.add(placeholder, {"type": "string"}, required=True)
        if self.http["method"] != "GET" and not self.has_body:
            self.http["no_body"] = True
        if query := self.api.query_text():
            self.http["url"] += ("&" if "?" in self.http["url"] else "?") + query
        texts = [str(self.described.get(key) or "").strip() for key in ("summary", "description")]
        return {
            "name": name,
            "description": shorten("\n".join(filter(None, dict.fromkeys(texts))), 1000),
            "parameters": {"type": "object", "properties": self.properties, "required": self.required},
            "http": self.http | {"headers": self.api.headers},
        }

    def add(self, name: str, schema: Schema, required: Any) -> None:
        if name in self.properties:
            raise Unsupported(f"two of its parameters are named '{name}'")
        self.properties[name] = schema
        if required:
            self.required.append(name)

    def add_parameter(self, parameter: JsonObject) -> None:
        name = str(parameter["name"])
        place = parameter["in"]
        required = parameter.get("required")
        if place == "query" and name in self.api.query:
            return None
        if place in ("header", "cookie"):
            header = name if place == "header" else "Cookie"
            if required and not self.api.has_header(header):
                raise Unsupported(f"it needs the header '{header}'; give it under 'headers'")
            return None
        described = next(iter(parameter.get("content", {}).values()), parameter)
        schema = self.schemas.schema(described.get("schema", described))
        if place == "body":
            return self.add_body(schema, required)
        if schema.get("type") == "file":
            raise Unsupported("it takes a file")
        if parameter.get("description"):
            schema["description"] = str(parameter["description"])
        if place == "path":
            before = name
            name = re.sub(r"[^\w-]", "_", name)
            self.http["url"] = self.http["url"].replace(f"{{{before}}}", f"{{{name}}}")
        elif place == "formData":
            self.http["form"] = self.has_body = True
        elif self.http["method"] != "GET":
            self.http["query"].append(name)
        self.add(name, schema, required or place == "path")
        if style := self.style_of(parameter, schema):
            self.http["styles"][name] = style

    def style_of(self, parameter: JsonObject, schema: Schema) -> JsonObject | None:
        """How a parameter is written, where that is not how a tool with no style would write it."""
        if "content" in parameter:
            return {"style": "json"} if any("json" in kind for kind in parameter["content"]) else None
        kinds = possible_types(schema)
        is_in_path = parameter["in"] == "path"
        if "swagger" in self.api.document:
            style = COLLECTION_STYLES.get(parameter.get("collectionFormat", "csv"))
            return {"style": style, "explode": False} if style and "array" in kinds else None
        style = parameter.get("style", "simple" if is_in_path else "form")
        explode = parameter.get("explode", style == "form")
        if style not in ("label", "matrix", "deepObject") and not kinds & {"array", "object"}:
            return None
        if style == "form" and explode and "object" not in kinds:
            return None
        return {"style": style, "explode": explode}

    def add_request_body(self, body: JsonObject) -> None:
        content = {kind.partition(";")[0]: each for kind, each in body.get("content", {}).items()}
        kind = next((kind for kind in content if kind.endswith("json") or kind == "*/*"), FORM)
        if kind in content:
            self.http["form"] = kind == FORM
            described = content[kind] or {}
            self.add_body(self.schemas.schema(described.get("schema")), body.get("required"))
            encodings = described.get("encoding", {}) if kind == FORM else {}
            for name, encoding in encodings.items():
                if style := {key: encoding[key] for key in ("style", "explode") if key in encoding}:
                    self.http["styles"][name] = style
                elif "json" in encoding.get("contentType", ""):
                    self.http["styles"][name] = {"style": "json"}
        elif content:
            raise Unsupported(f"its body is {', '.join(content)}, not JSON or a form")

    def add_body(self, schema: Schema, required: Any) -> None:
        """An object's properties become arguments. Anything else is one argument, `body`."""
        self.has_body = True
        properties = schema.get("properties")
        if properties and "anyOf" not in schema and not properties.keys() & self.properties.keys():
            for name, each in properties.items():
                self.add(name, each, name in schema.get("required", []))
        else:
            self.http["body"] = "body"
            self.add("body", schema, required)


def tools_of(api: Api) -> Found:
    document = api.document
    found = Found()
    if not (isinstance(document, dict) and {"openapi", "swagger"} & set(document)):
        raise Refusal("This is not an OpenAPI document: it has no 'openapi' or 'swagger' key.")
    if not isinstance(document.get("paths"), dict):
        raise Refusal("The document has no 'paths'.")
    for path, item in document["paths"].items():
        if path.startswith("/") and isinstance(item, dict):
            _add_path(found, api, path, item)
    return found


def _add_path(found: Found, api: Api, path: str, item: JsonObject) -> None:
    try:
        item = dict(resolved(api.document, item))
    except (Unsupported, TypeError, ValueError) as reason:
        return found.skip(path, str(reason))
    for method in (each for each in METHODS if isinstance(item.get(each), dict)):
        described = {"servers": item.get("servers"), "summary": f"{method.upper()} {path}"} | item[method]
        name = str(described.get("operationId") or f"{method} {path}")
        try:
            tool = Operation(api, method, path, described).tool(name, item.get("parameters") or [])
            found.add(tool, _warning(api, described))
        except Unsupported as reason:
            found.skip(name, str(reason))
        except KeyError as error:
            found.skip(name, f"its description is malformed: a part of it lacks {error}")
        except (AttributeError, LookupError, TypeError, ValueError):
            found.skip(name, "its description is malformed: a parameter, body or server has the wrong form")


def _warning(api: Api, operation: JsonObject) -> str:
    try:
        return api.missing_credentials(operation)
    except (Unsupported, AttributeError, LookupError, TypeError):
        return "The document's 'security' cannot be read, so check what credentials the API needs."
