"""Why a request to a provider failed, and what may be done about it."""

import contextlib
import email.utils
import math
import re
import time
from collections.abc import Mapping
from typing import Any

from core.jsonutil import dumps

TRANSIENT = {"unreachable", "rate_limit", "server", "cut"}
TOO_LONG = re.compile(
    r"context[ _-]?(length|window|size|limit)|(max\w*|available|model's|exceed\w*( the)?) context"
    r"|too (long|large)|too many tokens|token count.{0,40}exceeds",
    re.IGNORECASE,
)
# OpenAI's answer when a model that reasons has used the whole cap before writing anything
OUTPUT_LIMIT = re.compile(r"(output limit|max_\w*tokens).{0,40}\breached|higher max_\w*tokens", re.IGNORECASE)
NO_TOOLS_500 = re.compile(r"tools param requires|unsupported param: tools", re.IGNORECASE)  # from llama.cpp
WRONG_KEY = re.compile(r"API_KEY_INVALID|API key not valid|valid API key|incorrect API key", re.IGNORECASE)


class Fault(Exception):
    """`kind` is timeout, unreachable, auth, quota, rate_limit, server, cut, filtered or request."""

    def __init__(self, kind: str, message: str, retry_after: float = 0, status: int = 0) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after
        self.status = status


def refusal(status: int, error: Any, headers: Mapping[str, str]) -> Fault:
    """The fault for an HTTP status and the body that came with it."""
    body = str(error)
    message = f"The provider answered {status}: {_message_in(error)}"
    kind = "request"
    if status in (401, 403) or WRONG_KEY.search(body):  # Gemini answers a wrong key with a 400
        kind = "auth"
        message += " Check the API key."
    elif status == 402 or "insufficient_quota" in body:
        kind = "quota"
    elif status == 429:
        kind = "rate_limit"
    elif "content_filter" in body:  # Azure's, on the prompt
        kind = "filtered"
    elif NO_TOOLS_500.search(body):
        kind = "request"
    # With `tool_use_failed`, Groq's model wrote a call badly, and may not the next time.
    elif status >= 500 or status in (408, 409) or "tool_use_failed" in body:
        kind = "server"
    return Fault(kind, message, _wait(body, headers), status)


def error_in_reply(error: Any) -> Fault:
    """A gateway that has already answered 200 can report a failure only in the body."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    if re.fullmatch(r"[45]\d\d", code):
        return refusal(int(code), error, {})
    kind = "server"
    if "insufficient_quota" in str(error):
        kind = "quota"
    elif "invalid_request" in str(error) or TOO_LONG.search(str(error)):
        kind = "request"
    return Fault(kind, f"The provider reported an error: {_message_in(error)}")


def _message_in(error: Any) -> str:
    """The words in an error's body, without the structure around them."""
    if isinstance(error, list) and error:
        return _message_in(error[0])
    if not isinstance(error, dict):
        return str(error)
    if not error.get("message"):
        if error.get("error"):
            return _message_in(error["error"])
        return dumps(error)
    metadata = error.get("metadata")
    upstream = metadata.get("raw") if isinstance(metadata, dict) else None  # OpenRouter's real cause
    more = [
        each for each in (error.get("code"), error.get("param"), upstream) if isinstance(each, str) and each
    ]
    return f"{error['message']} ({', '.join(more)})" if more else str(error["message"])


def _wait(body: str, headers: Mapping[str, str]) -> float:
    """The seconds that the provider asked for, or 0."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with contextlib.suppress(ValueError):
            seconds = float(headers.get(name, "")) * unit
            if math.isfinite(seconds) and seconds >= 0:
                return seconds
    with contextlib.suppress(ValueError, OverflowError):
        if date := email.utils.parsedate_tz(headers.get("retry-after", "")):
            return max(0, email.utils.mktime_tz(date) - time.time())
    in_body = re.search(r"retry(?:Delay\W+| in )(\d{1,9}(?:\.\d+)?)s", body)  # as Gemini says it
    return float(in_body[1]) if in_body else 0
