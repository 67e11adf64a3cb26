"""One request to another program, and the ways in which it can fail."""

import asyncio
import contextlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import httpx2

from core.jsonutil import clean_text, dumps, shorten
from core.tools import network
from core.tools.specs import ToolError

ANSWER_SECONDS = 15
MAX_BODY_BYTES = 256 * 1024


class Failure(Exception):
    """It was not accepted. Trying again may work."""

    def __init__(self, message: str) -> None:
        super().__init__(shorten(clean_text(message), 500))


class Rejected(Failure):
    """It will never be accepted."""


class Misconfigured(Failure):
    """Nothing will be accepted until a person mends the address or the credentials."""


class RateLimited(Failure):
    """The receiver wants nothing more for this many seconds."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"The service's rate limit asks for a pause of {seconds:g} s.")
        self.seconds = seconds


@dataclass(frozen=True)
class Request:
    # Either may hold a credential.
    url: str = field(repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    body: bytes | None = None
    method: str = "POST"
    reads_body: bool = True  # False if the response's status says it all

    @classmethod
    def with_json(cls, url: str, data: Any, headers: Mapping[str, str] | None = None) -> "Request":
        content_type = {"Content-Type": "application/json; charset=utf-8"}
        return cls(url, {**content_type, **(headers or {})}, dumps(data).encode())


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def data(self) -> dict[str, Any]:
        """The body, if it is a JSON object. A proxy's error page is not."""
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(data := json.loads(self.body), dict):
                return data
        return {}


async def exchange(request: Request) -> Response:
    """Raises `Failure` if no response comes. The address guard applies, and a redirect is not followed."""
    headers = {"User-Agent": "Repertory", **request.headers}
    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            response = await network.send(request.method, httpx2.URL(request.url), headers, request.body)
            async with contextlib.aclosing(response):
                body = await _read_limited(response) if request.reads_body else b""
    except TimeoutError:
        raise Failure(f"No answer within {ANSWER_SECONDS} s.") from None
    except ToolError as error:
        if error.transient:
            raise Failure(str(error)) from None
        raise Misconfigured(str(error)) from None
    except (httpx2.InvalidURL, httpx2.LocalProtocolError, ValueError, OverflowError):
        # The error's own text would quote the credential.
        raise Misconfigured("The address or a credential has characters that cannot be sent.") from None
    except httpx2.HTTPError as error:
        raise Failure(str(error) or type(error).__name__) from None
    return Response(response.status_code, response.headers, body)


async def _read_limited(response: httpx2.Response) -> bytes:
    body = b""
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            break
    return body
