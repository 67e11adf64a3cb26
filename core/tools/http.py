"""HTTP tools."""

import json
import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, quote, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from core import background
from core.access.secrets import REFERENCE, fill_secrets
from core.jsonutil import JsonObject, clean, dumps, shorten
from core.schema import Shape
from core.tools import network
from core.tools.specs import ToolContext, ToolError, ToolKind, ToolSpec, register_kind
from core.tools.styles import Style, form_encoded, path_encoded

PLACEHOLDER = re.compile(r"\{([\w-]+)\}")
Method = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(lambda value: str(value).upper())
]


def _absolute(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("the address must start with http:// or https://")
    if "{" in parts.netloc or "@" in parts.netloc:
        raise ValueError("the host cannot hold an argument, a secret or a password")
    return url


Address = Annotated[str, AfterValidator(_absolute)]


class Http(Shape):
    method: Method = "GET"
    url: Address
    headers: dict[str, str] = Field(default_factory=dict)
    # Arguments that go in the query although the method has a body.
    query: list[str] = Field(default_factory=list)
    body: str = ""  # the one argument that is the whole body
    form: bool = False  # send the body as a form, not as JSON
    no_body: bool = False  # send none, as a GET does
    # How a list or an object is written in the address or the form.
    styles: dict[str, Style] = Field(default_factory=dict)


def with_secrets(url: str, hide: list[str]) -> str:
    """An address with its secrets filled in. Each form of them is added to `hide`. Raises LookupError."""

    def escaped(reference: re.Match[str]) -> str:
        is_in_query = "?" in url[: reference.start()]
        # A secret in a path is often several segments, as in a chat service's webhook.
        text = quote(fill_secrets(reference[0], hide), safe="" if is_in_query else "/:")
        hide.append(text)
        return text

    return REFERENCE.sub(escaped, url)


def address_problem(config: JsonObject) -> str | None:
    """A template that would be sent as it was typed."""
    if found := re.search(r"\{\{.*?\}\}", REFERENCE.sub("", config.get("url") or "")):
        advice = "write an argument as {name}, and a secret as {{ secrets.NAME }}"
        return f"the address cannot hold {found[0]}; {advice}"
    return None


def _address(config: Http, url: str, arguments: JsonObject, reserved: set[str]) -> tuple[str, JsonObject]:
    """The URL with its arguments filled in, and those that are left for the body."""

    def escaped(match: re.Match[str]) -> str:
        text = path_encoded(match[1], arguments.get(match[1]), config.styles.get(match[1]))
        if text in ("", ".", "..") and "?" not in url[: match.start()]:
            raise ToolError(f"'{match[1]}' is part of the address, so it cannot be '{text}'.")
        return text

    used = set(PLACEHOLDER.findall(url))
    rest = {name: value for name, value in arguments.items() if name not in used}
    query = {name: rest.pop(name) for name in list(rest) if not _has_body(config) or name in config.query}
    filled = PLACEHOLDER.sub(escaped, url)
    if pairs := form_encoded(query, config.styles, reserved):
        filled += ("&" if "?" in filled else "?") + pairs
    return filled, rest


def _has_body(config: Http) -> bool:
    return config.method != "GET" and not config.no_body


def _body(config: Http, arguments: JsonObject, reserved: set[str]) -> tuple[bytes | None, dict[str, str]]:
    """The body, and the header that says what it is."""
    content = arguments.get(config.body) if config.body else arguments
    if not _has_body(config) or content is None or (config.method == "DELETE" and not arguments):
        return None, {}
    if config.form and isinstance(content, dict):
        form = form_encoded(content, config.styles, reserved | set(content))
        return form.encode(), {"Content-Type": "application/x-www-form-urlencoded"}
    return dumps(content).encode(), {"Content-Type": "application/json"}


def _result(reply: network.Fetched) -> Any:
    """Data if the reply is JSON. Servers mislabel objects and lists, but `4471E2` is a number only if they say so."""
    text = reply.text.strip()
    if not text:
        return {}
    if "json" not in reply.content_type.lower() and not text.startswith(("{", "[")):
        return reply.text
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return reply.text


@dataclass(frozen=True)
class Request:
    url: str
    body: bytes | None
    headers: dict[str, str]  # the one that says what the body is


def _request(spec: ToolSpec, config: Http, url: str, arguments: JsonObject) -> Request:
    reserved = {*arguments, *spec.parameters.get("properties", {}), *dict(parse_qsl(urlsplit(url).query))}
    url, rest = _address(config, url, arguments, reserved)
    body, headers = _body(config, rest, reserved)
    return Request(url, body, headers)


def request_text(spec: ToolSpec, arguments: JsonObject) -> str:
    """What a call would send, for its author to read. Secrets are left as they were written."""
    config = Http.model_validate(spec.config)
    request = _request(spec, config, config.url, arguments)
    headers = [f"{name}: {value}" for name, value in (config.headers | request.headers).items()]
    return "\n".join([f"{config.method} {request.url}", *headers, "", (request.body or b"").decode()]).strip()


def _call(spec: ToolSpec, arguments: JsonObject, context: ToolContext) -> Any:
    config = Http.model_validate(spec.config)
    headers = {"Accept": "application/json", "Idempotency-Key": context.idempotency_key}
    try:
        # Before the arguments, so that no argument can name a secret.
        url = with_secrets(config.url, context.hide)
        headers |= {name: fill_secrets(value, context.hide) for name, value in config.headers.items()}
    except LookupError as error:
        raise ToolError(str(error)) from None
    request = _request(spec, config, url, arguments)
    sending = network.fetch(config.method, request.url, headers | request.headers, request.body)
    reply = background.wait(background.submit(sending), context.check)
    if reply.status >= 400:
        # Hidden before it is cut, or half a secret could be left.
        said = shorten(clean(reply.text.strip(), context.hide), 500)
        raise ToolError(
            f"HTTP {reply.status}: {said}",
            transient=reply.status in (408, 429),
            unknown=reply.status >= 500,
            result=_result(reply),
        )
    return _result(reply)


def _is_get(config: JsonObject) -> bool:
    return config.get("method", "GET") == "GET"


register_kind(ToolKind("http", "HTTP", Http, _call, idempotent=_is_get, problem=address_problem))
