"""Why a request to a provider failed, and what may be done about it."""

import contextlib
import email.utils
import math
import re
import time
from collections.abc import Mapping
from typing import Any

TRANSIENT = {"unreachable", "rate_limit", "server", "cut"}
TOO_LONG = re.compile(
    r"context[ _-]?(length|window|size|limit)|(max\w*|available|model's|exceed\w*( the)?) context"
    r"|too (long|large)|too many tokens|token count.{0,40}exceeds",
    re.IGNORECASE,
)
# OpenAI's answer when a model that reasons has used the whole cap before writing anything
OUTPUT_LIMIT = re.compile(r"(output limit|max_\w*tokens).{0,40}\breached|higher max_\w*tokens", re.IGNORECASE)
NO_TOOLS_500 = re.compile(r"tools param requires|unsupported param: tools", re.IGNORECASE)  # from llama.cpp


class Fault(Exception):
    """`kind` is timeout, unreachable, auth, quota, rate_limit, server, cut, filtered or request."""

    def __init__(self, kind: str, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after


def refusal(status: int, body: str, headers: Mapping[str, str]) -> Fault:
    message = f"The provider answered {status}: {body}"
    if status in (401, 403):
        return Fault("auth", f"{message} Check the API key.")
    if status == 402 or "insufficient_quota" in body:
        return Fault("quota", message)
    if status == 429:
        return Fault("rate_limit", message, _wait(body, headers))
    if NO_TOOLS_500.search(body):
        return Fault("request", message)
    # With `tool_use_failed`, Groq's model wrote a call badly, and may not the next time.
    if status >= 500 or status in (408, 409) or "tool_use_failed" in body:
        return Fault("server", message, _wait(body, headers))
    return Fault("request", message)


def error_in_reply(error: Any) -> Fault:
    """A gateway that has already answered 200 can report a failure only in the body."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    if re.fullmatch(r"[45]\d\d", code):
        return refusal(int(code), str(error), {})
    kind = "server"
    if "insufficient_quota" in str(error):
        kind = "quota"
    elif "invalid_request" in str(error) or TOO_LONG.search(str(error)):
        kind = "request"
    return Fault(kind, f"The provider reported an error: {error}")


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
