"""Checks replies against the OpenAPI document, so that the two cannot drift apart."""

import functools
import json
import re

import jsonschema_rs
from django.urls import Resolver404, resolve
from drf_spectacular.generators import SchemaGenerator


def closed(node):
    """The document lets a reply gain keys. In tests, a key that it does not name is a failure."""
    if isinstance(node, list):
        return [closed(each) for each in node]
    if not isinstance(node, dict):
        return node
    copy = {key: closed(value) for key, value in node.items()}
    if node.get("type") == "object" and "properties" in node:
        copy.setdefault("additionalProperties", False)
    return copy


def without_names(path):
    return re.sub(r"<.+?>|\{.+?\}", "{}", path.lstrip("/"))


class ReplyChecker:
    def __init__(self):
        self.document = SchemaGenerator().get_schema(public=True)
        self.components = closed(self.document["components"])
        self.paths = {without_names(path): item for path, item in self.document["paths"].items()}
        self.validators = {}

    def on_response(self, response):
        """A hook for httpx. A streamed body is left unread."""
        if response.is_server_error:
            return
        schema = self.schema_for(response)
        is_json = response.headers.get("Content-Type") == "application/json"
        if schema and is_json and "Content-Length" in response.headers and schema.get("format") != "binary":
            self.check(response, json.loads(response.read()))

    def check(self, response, value):
        """`value` is the body, or the `data` of one of its server-sent events."""
        schema = self.schema_for(response)
        if id(schema) not in self.validators:
            whole = closed(schema) | {"components": self.components}
            self.validators[id(schema)] = jsonschema_rs.Draft202012Validator(whole, validate_formats=True)
        for error in self.validators[id(schema)].iter_errors(value):
            place = ".".join(map(str, error.instance_path))
            raise AssertionError(
                f"{label(response)} differs from its schema at '{place}': {error.message:.1000}"
            )

    def schema_for(self, response):
        """None for a page, and for a reply without a body."""
        request = response.request
        try:
            route = resolve(request.url.path.rstrip("/")).route
        except Resolver404:  # a few routes are answered before Django's
            route = request.url.path.rstrip("/")
        operation = self.paths.get(without_names(route), {}).get(request.method.lower())
        if not operation:
            return None
        status = "4XX" if response.is_client_error else str(response.status_code)
        assert status in operation["responses"], f"{label(response)} is not in the OpenAPI document"
        content = operation["responses"][status].get("content", {})
        is_empty = response.status_code == 204 or response.headers.get("Content-Length") == "0"
        if is_empty:
            return None
        media_type = response.headers["Content-Type"].partition(";")[0]
        if response.is_client_error and media_type == "text/html":  # a browser is shown a page
            return None
        assert media_type in content, f"{label(response)} as {media_type} is not in the OpenAPI document"
        return content[media_type]["schema"]


@functools.cache
def reply_checker():
    """Making the document takes about a second, so there is one for the process."""
    return ReplyChecker()


def label(response):
    return f"The {response.status_code} of {response.request.method} {response.request.url.path}"
