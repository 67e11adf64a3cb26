"""HTTP tools."""

import json
import re
from typing import Annotated, Any, Literal
from urllib.parse import quote, urlencode, urlsplit

from pydantic import BeforeValidator, field_validator

from core import background
from core.access.secrets import fill_secrets
from core.plain import dumps, shorten
from core.schema import Shape
from core.templating import as_text
from core.tools import network
from core.tools.specs import ToolContext, ToolError, ToolKind, ToolSpec, register_kind

PLACEHOLDER = re.compile(r"\{([\w-]+)\}")
Method = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(lambda value: str(value).upper())
]


class Http(Shape):
    method: Method = "GET"
    url: str
    headers: dict[str, str] = {}
    query: list[str] = []  # arguments that go in the query although the method has a body

    @field_validator("url")
    @classmethod
    def _absolute(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("the address must start with http:// or https://")
        if "{" in parts.netloc or "@" in parts.netloc:
            raise ValueError("the host cannot hold an argument or a password")
        return url


def _address(config: Http, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The URL with its arguments filled in, and those that are left for the body."""
    used = set(PLACEHOLDER.findall(config.url))

    def escaped(match: re.Match[str]) -> str:
        text = as_text(arguments.get(match[1]))
        if text in ("", ".", "..") and "?" not in config.url[: match.start()]:
            raise ToolError(f"'{match[1]}' is part of the address, so it cannot be '{text}'.")
        return quote(text, safe="")

    url = PLACEHOLDER.sub(escaped, config.url)
    rest = {name: value for name, value in arguments.items() if name not in used}
    query = {name: rest.pop(name) for name in list(rest) if config.method == "GET" or name in config.query}
    pairs = [
        (name, as_text(item))
        for name, value in query.items()
        for item in (value if isinstance(value, list) else [value])
        if item is not None
    ]
    return url + (("&" if "?" in url else "?") + urlencode(pairs) if pairs else ""), rest


def _call(spec: ToolSpec, arguments: dict[str, Any], context: ToolContext) -> Any:
    config = Http.model_validate(spec.config)
    url, rest = _address(config, arguments)
    headers = {"Accept": "application/json", "Idempotency-Key": context.idempotency_key}
    try:
        headers |= {name: fill_secrets(value, context.hide) for name, value in config.headers.items()}
    except LookupError as error:
        raise ToolError(str(error)) from None
    body = None if config.method == "GET" else dumps(rest).encode()
    if body:
        headers["Content-Type"] = "application/json"
    reply = background.wait(
        background.submit(network.fetch(config.method, url, headers, body)), context.check
    )
    try:
        result = json.loads(reply.text) if reply.text.strip() else {}
    except (ValueError, RecursionError):
        result = reply.text
    if reply.status >= 400:
        raise ToolError(
            f"HTTP {reply.status}: {shorten(reply.text.strip(), 500)}",
            transient=reply.status in (408, 429),
            unknown=reply.status >= 500,
            result=result,
        )
    return result


register_kind(
    ToolKind("http", "HTTP", Http, _call, idempotent=lambda config: config.get("method", "GET") == "GET")
)
