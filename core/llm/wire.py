"""One request to a provider, on the background loop. Retrying is the gateway's job."""

import asyncio
import atexit
import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from core.jsonutil import clean, shorten
from core.llm.targets import Target

if TYPE_CHECKING:
    import openai

SILENCE_SECONDS = 180
MAX_REPLY_CHARACTERS = 1_000_000
TRANSIENT = {"unreachable", "rate_limit", "server", "cut"}


class Fault(Exception):
    """Why a request failed: timeout, unreachable, auth, quota, rate_limit, server, cut or request."""

    def __init__(self, kind: str, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.kind, self.retry_after = kind, retry_after


@dataclass
class Received:
    """Filled in as the reply arrives, so that a cancelled call keeps what it had."""

    text: str = ""
    reasoning: str = ""
    finish: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None

    def add(self, body: dict[str, Any], part: str) -> None:
        if usage := body.get("usage"):  # some providers repeat it in every chunk; the last is right
            self.prompt_tokens = _count(usage.get("prompt_tokens"))
            self.completion_tokens = _count(usage.get("completion_tokens"))
        for choice in (body.get("choices") or [])[:1]:
            message = choice.get(part) or {}
            self.text += message.get("content") or ""
            self.reasoning += message.get("reasoning_content") or message.get("reasoning") or ""
            self.finish = choice.get("finish_reason") or self.finish
        if len(self.text) + len(self.reasoning) > MAX_REPLY_CHARACTERS:
            raise Fault("request", f"The reply passed {MAX_REPLY_CHARACTERS:,} characters.")


def _count(value: Any) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 2**31 else None


@functools.lru_cache(maxsize=64)
def client(base_url: str, api_key: str) -> "openai.AsyncOpenAI":
    import openai  # slow to import, and many commands never need it

    timeout = openai.Timeout(SILENCE_SECONDS, connect=10)
    return openai.AsyncOpenAI(base_url=base_url, api_key=api_key or "none", max_retries=0, timeout=timeout)


atexit.register(client.cache_clear)  # a client that outlives its library's modules prints an error as it goes


async def chat(
    api: "openai.AsyncOpenAI", body: dict[str, Any], received: Received, progress: Callable[[], None]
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
            async for chunk in chunks:
                received.add(chunk, "delta")  # type: ignore[arg-type]
                progress()
    if received.finish is None and (body.get("stream") or not received.text):
        raise Fault("cut", "The provider's reply ended before it was complete.")


async def guarded(target: Target, work: Any, seconds: float) -> Any:
    """Await a request under a wall-clock deadline, since keep-alive bytes defeat the client's own."""
    try:
        async with asyncio.timeout(seconds):
            return await work
    except Exception as error:
        fault = _explain(error, target, seconds)
        raise Fault(
            fault.kind, shorten(clean(str(fault), hide=[target.api_key]), 600), fault.retry_after
        ) from None


def _explain(error: Exception, target: Target, seconds: float) -> Fault:
    import httpx2
    import openai

    if isinstance(error, Fault):
        return error
    if isinstance(error, TimeoutError | openai.APITimeoutError | httpx2.TimeoutException):
        return Fault("timeout", f"The provider timed out: no complete reply within {seconds:.0f} s.")
    if isinstance(error, openai.APIStatusError):
        return _refused(
            error.status_code, str(error.body or error.message), error.response.headers.get("retry-after", "")
        )
    if isinstance(error, openai.APIConnectionError):
        return Fault("unreachable", f"Cannot reach {target.base_url}: {error.__cause__ or error}")
    if isinstance(error, httpx2.TransportError):
        return Fault("cut", f"The provider's reply was cut off: {error!r}")
    return Fault("server", f"The provider's reply could not be read: {type(error).__name__}: {error}")


def _refused(status: int, body: str, retry_after: str) -> Fault:
    message = f"The provider answered {status}: {body}"
    if status in (401, 403):
        return Fault("auth", f"{message} Check the API key.")
    if status == 402 or "insufficient_quota" in body:
        return Fault("quota", message)
    if status == 429:
        delay = re.match(r"(\d+(?:\.\d+)?)$", retry_after) or re.search(
            r"retry(?:Delay\W+| in )(\d+(?:\.\d+)?)s", body
        )
        return Fault("rate_limit", message, float(delay[1]) if delay else 0)
    return Fault("server" if status >= 500 or status in (408, 409) else "request", message)
