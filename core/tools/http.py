"""HTTP tools."""

import json
import re
from typing import Annotated, Any, Literal
from urllib.parse import quote, urlencode, urlsplit

from pydantic import AfterValidator, BeforeValidator

from core import background
from core.access.secrets import fill_secrets
from core.jsonutil import dumps, shorten
from core.schema import Shape
from core.templating import as_text
from core.tools import network
from core.tools.specs import ToolContext, ToolError, ToolKind, ToolSpec, register_kind

PLACEHOLDER = re.compile(r"\{([\w-]+)\}")
Method = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(lambda value: str(value).upper())
]


def _absolute(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("the address must start with http:// or https://")
    if "{" in parts.netloc or "@" in parts.netloc:
        raise ValueError("the host cannot hold an argument or a password")
    return url


Address = Annotated[str, AfterValidator(_absolute)]


class Http(Shape):
    method: Method = "GET"
    url: Address
    headers: dict[str, str] = {}
    query: list[str] = []  # arguments that go in the query although the method has a body
    body: str = ""  # the one argument that is the whole body
    form: bool = False  # send the body as a form, not as JSON


def _encoded(values: dict[str, Any]) -> str:
    return urlencode(
        [
            (name, as_text(item))
            for name, value in values.items()
            for item in (value if isinstance(value, list) else [value])
            if item is not None
        ]
    )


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
    pairs = _encoded(query)
    return url + (("&" if "?" in url else "?") + pairs if pairs else ""), rest


def _body(config: Http, arguments: dict[str, Any]) -> tuple[bytes | None, dict[str, str]]:
    """The body, and the header that says what it is."""
    content = arguments.get(config.body) if config.body else arguments
    if config.method == "GET" or content is None:
        return None, {}
    if config.form and isinstance(content, dict):
        return _encoded(content).encode(), {"Content-Type": "application/x-www-form-urlencoded"}
    return dumps(content).encode(), {"Content-Type": "application/json"}


def _call(spec: ToolSpec, arguments: dict[str, Any], context: ToolContext) -> Any:
    config = Http.model_validate(spec.config)
    url, rest = _address(config, arguments)
    headers = {"Accept": "application/json", "Idempotency-Key": context.idempotency_key}
    try:
        headers |= {name: fill_secrets(value, context.hide) for name, value in config.headers.items()}
    except LookupError as error:
        raise ToolError(str(error)) from None
    body, described = _body(config, rest)
    headers |= described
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
