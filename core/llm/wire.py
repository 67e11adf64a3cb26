"""One request to a provider, on the background loop. Retrying is the gateway's job."""

import asyncio
import atexit
import contextlib
import functools
import json
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from django.conf import settings

from core.jsonutil import clean, shorten
from core.llm.chat_format import ChatBody
from core.llm.faults import Fault, error_in_reply, refusal
from core.llm.received import Received
from core.llm.targets import Target

if TYPE_CHECKING:
    import openai


CALLS_FOR_A_CLIENT = 100

_calls: Counter[tuple[str, int]] = Counter()  # in flight, by address and the number of the client
_counting = threading.Lock()


@contextlib.contextmanager
def client_with_room(target: Target) -> Iterator["openai.AsyncOpenAI"]:
    """Many calls at once are spread over several clients.

    One looks through all its connections for every request, and makes calls past the thousandth wait.
    """
    with _counting:
        number = 0
        while _calls[target.base_url, number] >= CALLS_FOR_A_CLIENT:
            number += 1
        _calls[target.base_url, number] += 1
    try:
        yield client(target, number)
    finally:
        with _counting:
            _calls[target.base_url, number] -= 1


def client(target: Target, number: int = 0) -> "openai.AsyncOpenAI":
    """Each `number` has connections of its own. Raises `Fault` if no request could be made to this target."""
    return _client(target.base_url, target.api_key, number)


@functools.lru_cache(maxsize=64)
def _client(base_url: str, api_key: str, number: int) -> "openai.AsyncOpenAI":
    import httpx2
    import openai  # slow to import, and many commands never need it

    if not (api_key.isascii() and api_key.isprintable()):
        raise Fault("auth", "The API key holds a character that cannot be sent. Enter it again.")
    timeout = openai.Timeout(settings.REPERTORY_SILENCE_SECONDS, connect=10)
    address, _, query = base_url.partition("?")  # Azure's addresses may end in `?api-version=…`
    address = address.rstrip("/").removesuffix("/chat/completions")  # as consoles show it
    headers = {"api-key": api_key} if "/openai/deployments/" in address else {}
    try:
        return openai.AsyncOpenAI(
            base_url=address,
            api_key=api_key or "none",
            default_query=dict(parse_qsl(query)),
            default_headers=headers,
            max_retries=0,
            timeout=timeout,
        )
    except httpx2.InvalidURL as error:
        raise Fault("unreachable", f"Cannot reach {base_url}: {error}") from None


# A client that outlives its library's modules prints an error as it goes.
atexit.register(_client.cache_clear)


async def chat(
    api: "openai.AsyncOpenAI", body: ChatBody, received: Received, progress: Callable[[], None]
) -> None:
    import openai

    # Plain dictionaries both ways: providers add fields of their own, and it saves converting.
    if not body.get("stream"):
        # Silence means nothing here: a slow model says nothing until it is done. `guarded` sets the limit.
        patient = openai.Timeout(None, connect=10)
        reply: Any = await api.post(
            "/chat/completions", body=body, cast_to=object, options={"timeout": patient}
        )
        received.add(reply, "message")
    else:
        chunks = await api.post(
            "/chat/completions", body=body, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
        )
        async with chunks:
            if "application/json" in chunks.response.headers.get("content-type", ""):
                # An error in a 200, or a server that does not stream.
                received.add(json.loads(await chunks.response.aread()), "message")
            async for chunk in chunks:
                received.add(chunk, "delta")
                progress()
    if received.finish is None and (body.get("stream") or not received.written):
        raise Fault("cut", "The provider's reply ended before it was complete.")
    received.check_ending()


async def guarded(target: Target, work: Any, seconds: float) -> Any:
    """Await a request under a wall-clock deadline, since keep-alive bytes defeat the client's own."""
    try:
        async with asyncio.timeout(seconds):
            return await work
    except Exception as error:
        fault = _explain(error, target, seconds)
        message = shorten(clean(str(fault), hide=[target.api_key]), 600)
        raise Fault(fault.kind, message, fault.retry_after, fault.status) from None


def _explain(error: Exception, target: Target, seconds: float) -> Fault:
    import httpx2
    import openai

    if isinstance(error, Fault):
        return error
    if isinstance(error, httpx2.ReadTimeout) or isinstance(error.__cause__, httpx2.ReadTimeout):
        silence = settings.REPERTORY_SILENCE_SECONDS
        return Fault(
            "timeout",
            f"The provider timed out: it sent nothing for {silence:g} s (REPERTORY_SILENCE_SECONDS).",
        )
    if isinstance(error, TimeoutError | openai.APITimeoutError | httpx2.TimeoutException):
        return Fault("timeout", f"The provider timed out: no complete reply within {seconds:.0f} s.")
    if isinstance(error, openai.APIStatusError):
        return refusal(error.status_code, error.body or error.message, error.response.headers)
    if isinstance(error, openai.APIConnectionError):
        return Fault("unreachable", f"Cannot reach {target.base_url}: {error.__cause__ or error}")
    if isinstance(error, openai.APIError) and error.body:  # an event of a stream
        return error_in_reply(error.body)
    if isinstance(error, httpx2.TransportError):
        return Fault("cut", f"The provider's reply was cut off: {error!r}")
    return Fault("server", f"The provider's reply could not be read: {type(error).__name__}: {error}")
