"""One request to a provider, on the background loop. Retrying is the gateway's job."""

import asyncio
import contextlib
import functools
import json
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from django.conf import settings

from core.jsonutil import JsonObject, clean, shorten
from core.llm.chat_format import ChatBody
from core.llm.event_stream import EventReader
from core.llm.faults import Fault, refusal
from core.llm.received import Received
from core.llm.targets import Target

if TYPE_CHECKING:
    from aiohttp import ClientResponse

    from core.llm.connections import Endpoint

T = TypeVar("T")
CHAT = "/chat/completions"
MAX_BODY_BYTES = 64_000_000  # a batch of the largest embeddings is about a quarter of this
ENDING_SECONDS = 0.1

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode
_decode = json.JSONDecoder().decode


def endpoint(target: Target, path: str, headers: dict[str, str] | None = None) -> "Endpoint":
    """Raises `Fault` if no request could be made to it. Call it off the loop, since the first call is slow."""
    return _endpoint(target.base_url, target.api_key, path, tuple((headers or {}).items()))


@functools.lru_cache(maxsize=256)
def _endpoint(base_url: str, api_key: str, path: str, headers: tuple[tuple[str, str], ...]) -> "Endpoint":
    from core.llm import connections  # aiohttp is slow to import, and many commands never need it

    return connections.endpoint_for(base_url, api_key, path, dict(headers))


async def fetch(api: "Endpoint", body: JsonObject | None = None) -> Any:
    """The reply to a POST of this body, or to a GET if there is none."""
    async with await _request(api, body, settings.REPERTORY_SILENCE_SECONDS) as response:
        return await _content(response)


async def chat(api: "Endpoint", body: ChatBody, received: Received, progress: Callable[[], None]) -> None:
    is_streamed = body.get("stream")
    # Unless it streams, a slow model says nothing until it is done. `guarded` sets the limit.
    silence = settings.REPERTORY_SILENCE_SECONDS if is_streamed else None
    async with await _request(api, body, silence) as response:
        # JSON in place of a stream is an error in a 200, or comes from a server that does not stream.
        if is_streamed and not _is_json(response):
            await _read_stream(response, received, progress)
        else:
            received.add(await _content(response), "message")
    if received.finish is None and (is_streamed or not received.written):
        raise Fault("cut", "The provider's reply ended before it was complete.")
    received.check_ending()


async def _request(
    api: "Endpoint", body: ChatBody | JsonObject | None, silence: float | None
) -> "ClientResponse":
    """A response of success, for the caller to release. That closes the connection if some is unread."""
    from core.llm.connections import request

    response = await request(api, None if body is None else _encode(body).encode(), silence)
    if 200 <= response.status < 300:
        return response
    async with response:
        error: Any = (await _text(response)).strip()
    with contextlib.suppress(ValueError):
        error = _decode(error)
    if isinstance(error, dict):
        error = error.get("error", error)
    raise refusal(response.status, error or f"Error code: {response.status}", response.headers)


def _is_json(response: "ClientResponse") -> bool:
    return "application/json" in response.headers.get("Content-Type", "")


async def _content(response: "ClientResponse") -> Any:
    """Its JSON, or the text of what turns out to be, say, a web page."""
    text = await _text(response)
    try:
        return _decode(text)
    except ValueError:
        if _is_json(response):
            raise
        return text


async def _text(response: "ClientResponse") -> str:
    content = bytearray()
    while piece := await response.content.readany():
        content += piece
        if len(content) > MAX_BODY_BYTES:
            raise Fault("request", f"The provider's reply passed {MAX_BODY_BYTES:,} bytes.")
    return content.decode("utf-8-sig", "replace")


async def _read_stream(response: "ClientResponse", received: Received, progress: Callable[[], None]) -> None:
    reader = EventReader()
    while piece := await response.content.readany():
        is_done = _add_events(reader.feed(piece), received)
        progress()
        if is_done:
            await _await_ending(response)
            return
    with contextlib.suppress(ValueError):  # the stream may have stopped in the middle of an event
        _add_events(reader.finish(), received)
    progress()


def _add_events(events: list[bytearray], received: Received) -> bool:
    """Returns whether the provider said that it is done."""
    for data in events:
        if data.startswith(b"[DONE]"):
            return True
        received.add(_decode(data.decode()), "delta")
    return False


async def _await_ending(response: "ClientResponse") -> None:
    """The connection can be used again only once the response has ended, which is usually at once."""
    if not response.content.is_eof():
        with contextlib.suppress(Exception):  # the reply is whole, whatever becomes of the connection
            async with asyncio.timeout(ENDING_SECONDS):
                await response.content.wait_eof()


async def guarded(target: Target, work: Awaitable[T], seconds: float) -> T:
    """Await a request under a wall-clock deadline, since keep-alive bytes defeat the limit on silence."""
    try:
        async with asyncio.timeout(seconds):
            return await work
    except Exception as error:
        fault = _explain(error, target, seconds)
        message = shorten(clean(str(fault), hide=[target.api_key]), 600)
        raise Fault(fault.kind, message, fault.retry_after, fault.status) from None


def _explain(error: Exception, target: Target, seconds: float) -> Fault:
    from core.llm import connections

    if isinstance(error, Fault):
        return error
    if fault := connections.explain(error, target.base_url, settings.REPERTORY_SILENCE_SECONDS):
        return fault
    if isinstance(error, TimeoutError):
        return Fault("timeout", f"The provider timed out: no complete reply within {seconds:.0f} s.")
    return Fault("server", f"The provider's reply could not be read: {type(error).__name__}: {error}")
