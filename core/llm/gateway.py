"""Asking a model: retries, repairs and fallbacks around journaled attempts.

Each attempt is journaled under `key#n`, and what happens next depends only on its record, so a
step that is redone walks the same attempts again without making them.
"""

import itertools
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from core.jsonutil import clean, dumps, shorten
from core.llm import dialects, replies, wire
from core.llm.attempts import Request, attempt
from core.llm.targets import Target
from core.llm.truncation import estimate_tokens
from core.runs.context import Context
from core.runs.models import Call
from core.runs.streams import Stream
from core.schema import schema_problems

Messages = list[dict[str, str]]
BACKOFF_SECONDS = 0.4


class ModelError(Exception):
    """No model gave a usable reply. `kind` is a wire fault, or `invalid`; `text` is the last reply."""

    def __init__(self, kind: str, message: str, text: str = "") -> None:
        super().__init__(message)
        self.kind, self.text = kind, text


@dataclass
class Reply:
    text: str
    data: Any  # the checked JSON if a schema was given, else the text; or what `check` returned
    truncated: bool
    model: str


@dataclass
class Policy:
    check: Callable[[Any], Any] | None
    retries: int
    repairs: int
    seconds: float | None
    lenient: bool


def complete(
    context: Context | None,
    key: str,
    target: Target,
    messages: Messages | str,
    *,
    purpose: str,
    schema: dict[str, Any] | None = None,
    check: Callable[[Any], Any] | None = None,
    max_tokens: int = 1024,
    temperature: float = 0.0,
    stream: Stream | None = None,
    retries: int = 3,
    repairs: int = 1,
    seconds: float | None = None,
    lenient: bool = False,
) -> Reply:
    """Ask a model, or its fallbacks. Raises `ModelError`, or `BudgetSpent` before a call would start.

    Some providers never show `schema` to the model, so the prompt must describe the answer too.
    `check` gets the parsed reply and returns the value to keep; a ValueError from it goes back to the
    model, at most `repairs` times. `seconds` bounds all the attempts on one model. Without a `context`
    the call is recorded, but belongs to no run. With `lenient` the schema only guides the provider, and
    `check` alone judges the JSON.
    """
    messages = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
    request = Request(purpose, messages, schema, max_tokens, temperature, stream)
    keys = (f"{key}#{number}" for number in itertools.count())
    while True:
        try:
            return _ask(context, keys, target, request, Policy(check, retries, repairs, seconds, lenient))
        except ModelError:
            if target.fallback is None:
                raise
            target = target.fallback


def _ask(
    context: Context | None, keys: Iterator[str], target: Target, request: Request, policy: Policy
) -> Reply:
    deadline = time.monotonic() + (policy.seconds or target.timeout * (policy.retries + 1))
    dialect, stream = replace(dialects.dialect_of(target)), request.stream
    start, failures, rewordings = len(stream.text) if stream else 0, 0, 0
    while True:
        call, fresh = attempt(context, next(keys), target, dialect, request, deadline)
        if call.status == Call.Outcome.SUCCEEDED and not _thought_too_long(call, dialect):
            dialects.remember(target, dialect)
            try:
                reply = _read(call, request.schema, policy)
            except ValueError as problem:
                request = _repair(request, policy, call, problem, start)
                continue
            if stream and not fresh:
                stream.write(reply.text)
            return reply
        if stream:
            stream.rewind(start)
        if call.fault in ("", "budget"):  # ask again: with room to think, or not at all if nothing is left
            continue
        if call.fault == "request" and rewordings < 5 and dialect.learn(call.request or {}, call.error):
            rewordings += 1
            continue
        delay = call.response["retry_after"] or BACKOFF_SECONDS * 2**failures * random.uniform(0.75, 1.25)
        failures += 1
        if fresh and (time.monotonic() + delay > deadline or delay > 120):
            call.response["out_of_time"] = True  # so that redone work gives up at the same attempt
            call.save(update_fields=["response"])
        if call.fault not in wire.TRANSIENT or failures > policy.retries or "out_of_time" in call.response:
            raise ModelError(call.fault, f"{target.name}: {call.error}")
        if fresh:
            context.sleep(delay) if context else time.sleep(delay)


def _thought_too_long(call: Call, dialect: dialects.Dialect) -> bool:
    """Reasoning counts against the length cap, and may use it all. Such a model gets room, once."""
    reply = call.response
    hidden = (
        reply["thought"] or estimate_tokens(reply["text"]) * 4 < call.completion_tokens or not reply["text"]
    )
    if reply["finish"] != "length" or not hidden or dialect.thinking_tokens:
        return False
    dialect.thinking_tokens = dialects.THINKING_ROOM
    return True


def _read(call: Call, schema: dict[str, Any] | None, policy: Policy) -> Reply:
    data = text = call.response["text"]
    truncated = call.response["finish"] == "length"
    if not text:
        raise ValueError("the reply was empty")
    if schema is not None:
        if truncated:
            raise ValueError("the reply was cut off by the length limit; be briefer")
        data = clean(replies.read_json(text))
        found = () if policy.lenient else schema_problems(schema, data)
        if problems := [str(problem) for problem in itertools.islice(found, 5)]:
            raise ValueError("; ".join(problems))
    return Reply(text, policy.check(data) if policy.check else data, truncated, call.name)


def _repair(request: Request, policy: Policy, call: Call, problem: ValueError, start: int) -> Request:
    text = call.response["text"]
    Call.objects.filter(id=call.id).update(
        fault="invalid", error=clean(f"The reply was not usable: {problem}")
    )
    if request.stream:
        request.stream.rewind(start)
    if policy.repairs <= 0:
        raise ModelError("invalid", f"{call.name}: the reply was not usable: {problem}", text)
    policy.repairs -= 1
    blind = request.schema and (call.request or {}).get("response_format", {}).get("type") != "json_schema"
    wanted = (
        f" Answer with JSON that fits this schema: {dumps(request.schema)}" if blind else " Answer again."
    )
    more = [
        {"role": "assistant", "content": shorten(text, 4000) or "(nothing)"},
        {"role": "user", "content": f"That cannot be used: {problem}.{wanted}"},
    ]
    return replace(request, messages=[*request.messages, *more])
