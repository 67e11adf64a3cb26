"""Asking a model: retries, repairs and fallbacks around journaled attempts.

Each attempt is journaled under `key#n`, and what happens next depends only on its record, so a
step that is redone walks the same attempts again without making them.
"""

import copy
import itertools
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from core.jsonutil import clean, dumps, shorten
from core.llm import dialects, faults, tool_formats
from core.llm.attempts import attempt, show
from core.llm.chat_format import ChatBody
from core.llm.dialects import Dialect, Request
from core.llm.json_reading import read_json
from core.llm.schemas import inline_references
from core.llm.strict_schemas import from_strict
from core.llm.targets import Target
from core.llm.transcript import (
    Message,
    Tool,
    ToolCall,
    assistant_message,
    make_ids_unique,
    read_calls,
    user_message,
)
from core.llm.truncation import estimate_tokens
from core.runs.context import Context
from core.runs.models import Call
from core.runs.streams import Stream
from core.schema import schema_problems

Messages = list[dict[str, str]]
BACKOFF_SECONDS = 0.4
LONGEST_WAIT_SECONDS = 120
MAX_REWORDINGS = 8


class ModelError(Exception):
    """No model gave a usable reply. `kind` is a wire fault, or `invalid`; `text` is the last reply."""

    def __init__(self, kind: str, message: str, text: str = "", status: int = 0) -> None:
        super().__init__(message)
        self.kind = kind
        self.text = text
        self.status = status  # the HTTP status, if the provider refused

    @property
    def too_long(self) -> bool:
        """Whether the prompt did not fit the model's context."""
        return self.kind == "request" and bool(faults.TOO_LONG.search(str(self)))


@dataclass
class Reply:
    text: str
    data: Any  # the checked JSON if a schema was given, else the text; or what `check` returned
    truncated: bool
    model: str
    calls: list[ToolCall] = field(default_factory=list)  # with any, there is no `data`
    message: Message = field(default_factory=lambda: assistant_message(""))  # the reply, for a transcript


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
    messages: Messages | Sequence[Message] | str,
    *,
    purpose: str,
    schema: dict[str, Any] | None = None,
    check: Callable[[Any], Any] | None = None,
    tools: Sequence[Tool] = (),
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
    `check` alone judges the JSON. With `tools` the reply may hold calls, and `schema` and `check` judge
    only a reply that holds none.
    """
    if isinstance(messages, str):
        messages = [user_message(messages)]
    keys = (f"{key}#{number}" for number in itertools.count())
    while True:
        request = Request(
            purpose, cast(Sequence[Message], messages), schema, max_tokens, temperature, stream, tools
        )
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
    dialect = dialects.dialect_of(target)
    stream = request.stream
    start = len(stream.text) if stream else 0
    failures = rewordings = 0
    while True:
        call, fresh = attempt(context, next(keys), target, dialect, request, deadline)
        reworded = rewordings < MAX_REWORDINGS and _reword(call, dialect, request)
        problem = None
        if call.status == Call.Outcome.SUCCEEDED and not reworded:
            dialects.remember(target, dialect)
            try:
                reply = _read(call, request, policy)
            except ValueError as error:
                problem = str(error)
            else:
                if stream and stream.text[start:].strip() != reply.text:
                    show(stream, start, reply.text)
                return reply
        if stream:
            stream.rewind(start)
        if reworded:
            rewordings += 1
        elif problem is not None:
            request = _repair(request, policy, call, problem, target)
        elif call.fault != "budget":  # after that one the next attempt raises, unless there is more by now
            failures += 1
            delay = _delay(call, fresh, failures, policy, deadline)
            if fresh and context:
                context.sleep(delay)
            elif fresh:
                time.sleep(delay)


def _delay(call: Call, fresh: bool, failures: int, policy: Policy, deadline: float) -> float:
    """The seconds to wait before another attempt. Raises `ModelError` if there is to be none."""
    backoff = BACKOFF_SECONDS * 2 ** (failures - 1) * random.uniform(0.75, 1.25)
    delay = call.response.get("retry_after") or backoff
    if fresh and (time.monotonic() + delay > deadline or delay > LONGEST_WAIT_SECONDS):
        call.response["out_of_time"] = True  # so that redone work gives up at the same attempt
        call.save(update_fields=["response"])
    if call.fault not in faults.TRANSIENT or failures > policy.retries or "out_of_time" in call.response:
        raise ModelError(call.fault, f"{call.name}: {call.error}", status=call.response.get("status", 0))
    return delay


def _reword(call: Call, dialect: Dialect, request: Request) -> bool:
    """Change how the model is asked, if this attempt shows a need to. Returns whether it did."""
    sent = cast(ChatBody, call.request or {})
    if _thought_too_long(call) and not call.response.get("had_room", dialect.thinking_tokens):
        dialect.thinking_tokens = dialects.THINKING_ROOM
        return True
    if call.fault == "request":
        return not faults.OUTPUT_LIMIT.search(call.error) and dialect.learn(request, sent, call.error)
    is_text = call.status == Call.Outcome.SUCCEEDED and not call.response.get("calls")
    if is_text and "tools" in sent and tool_formats.is_unparsed_call(call.response["text"], request.tools):
        request.tools_as_json = True
        return True
    return False


def _thought_too_long(call: Call) -> bool:
    """Reasoning counts against the length cap, and may use it all."""
    if call.fault == "request":
        return bool(faults.OUTPUT_LIMIT.search(call.error))
    reply = call.response
    if call.status != Call.Outcome.SUCCEEDED or reply["finish"] != "length":
        return False
    written = reply["text"] + "".join(each["arguments"] for each in reply.get("calls", []))
    return reply["thought"] or not written or estimate_tokens(written) * 4 < call.completion_tokens


def _read(call: Call, request: Request, policy: Policy) -> Reply:
    message = _message(call, request.tools)
    data = text = message["content"]
    truncated = call.response["finish"] == "length"
    if calls := read_calls(message, request.tools):
        return Reply(text, None, truncated, call.name, calls, message)
    if not text:
        raise ValueError("the reply was empty")
    if request.schema is not None:
        if truncated:
            raise ValueError("the reply was cut off by the length limit; be briefer")
        data = written = clean(read_json(text))
        if not request.tools and dialects.was_made_strict(request.schema, call.request or {}):
            data = clean(from_strict(written, inline_references(request.schema)))
        if data != written:
            text = dumps(data)
        found = () if policy.lenient else schema_problems(request.schema, data)
        if problems := [str(problem) for problem in itertools.islice(found, 5)]:
            raise ValueError("; ".join(problems))
    if policy.check:
        data = policy.check(data)
    return Reply(text, data, truncated, call.name, message=message)


def _message(call: Call, tools: Sequence[Tool]) -> Message:
    """A recorded reply as a message, read in the way that it was asked for."""
    response = call.response
    truncated = response["finish"] == "length"
    message = assistant_message(response["text"])
    calls = copy.deepcopy(response["calls"]) if response.get("calls") else []
    if "tools" in (call.request or {}) or calls:
        real_names = {tool_formats.wire_name(tool.name): tool.name for tool in tools}
        for each in calls:
            each["name"] = real_names.get(each["name"], each["name"])
        if calls and truncated:
            calls[-1]["cut"] = True
        if response["attached"]:
            message["attached"] = copy.deepcopy(response["attached"])
        message["model"] = call.name
    elif tools:
        if truncated:
            raise ValueError("the reply was cut off by the length limit; be briefer")
        message["content"], calls = tool_formats.read_answer(response["text"])
    if calls:
        make_ids_unique(calls)
        message["calls"] = calls
    return message


def _repair(request: Request, policy: Policy, call: Call, problem: str, target: Target) -> Request:
    """The request that tells the model what was wrong. Raises `ModelError` if it has had its chances."""
    text = call.response["text"]
    Call.objects.filter(id=call.id).update(
        fault="invalid", error=clean(f"The reply was not usable: {problem}")
    )
    if policy.repairs <= 0:
        raise ModelError("invalid", f"{call.name}: the reply was not usable: {problem}", text)
    policy.repairs -= 1
    wanted = "Answer again."
    if request.schema and (call.request or {}).get("response_format", {}).get("type") != "json_schema":
        wanted = f"Answer with JSON that fits this schema: {dumps(request.schema)}"
    messages = [
        *request.messages,
        assistant_message(shorten(text, 4000) or "(nothing)"),
        user_message(f"That cannot be used: {problem}. {wanted}"),
    ]
    max_tokens = request.max_tokens
    if not text and max_tokens < dialects.SMALL_CAP:  # it may have thought the cap away, and not said so
        spare = target.context_tokens * 3 // 4 - call.prompt_tokens - max_tokens
        max_tokens += max(0, min(dialects.THINKING_ROOM, spare))
    return replace(request, messages=messages, max_tokens=max_tokens)
