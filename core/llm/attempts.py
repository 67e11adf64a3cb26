"""One attempt at a model call, made or found in the journal."""

import contextlib
import time
from collections.abc import Callable
from typing import NotRequired, TypedDict

from core import background
from core.jsonutil import JsonObject, clean, clean_text
from core.llm import replies, tool_formats, wire
from core.llm.chat_format import ChatBody
from core.llm.dialects import Dialect, Request
from core.llm.faults import Fault
from core.llm.received import Received
from core.llm.slots import slot
from core.llm.targets import Target
from core.llm.transcript import StoredCall
from core.llm.truncation import estimate_tokens, message_tokens, tool_tokens
from core.runs import journal
from core.runs.context import Context
from core.runs.interrupts import Cancelled
from core.runs.models import Call
from core.runs.streams import Stream

# Showing progress reads the whole text. A long one waits until it has grown by this share, so that the
# work for a reply stays in proportion to its length.
GROWTH_TO_SHOW = 0.005


class RecordedReply(TypedDict):
    """What the journal keeps of a reply. It holds all that the gateway's next move depends on."""

    text: str
    finish: str | None
    thought: bool  # the model reasoned first
    had_room: bool  # the length cap had room for that
    calls: NotRequired[list[StoredCall]]  # these two only if tools were offered
    attached: NotRequired[JsonObject]


def attempt(
    context: Context | None, key: str, target: Target, dialect: Dialect, request: Request, deadline: float
) -> tuple[Call, bool]:
    """The call's record, and whether it was made just now."""
    if context and (found := journal.find(context, key)):
        return found, False
    call = journal.new(context, key) if context else Call()
    call.kind = "model"
    call.name = target.name
    call.purpose = request.purpose
    call.response = {}
    received = Received()
    began = time.monotonic()
    check = context.lease.check if context else lambda: None
    length = wanted = request.max_tokens + max(target.thinking_tokens, dialect.thinking_tokens)
    # The slot is held until the call is charged, so that one that waits for it sees the budget as it is.
    with contextlib.ExitStack() as held:
        try:
            check = held.enter_context(slot(target, deadline, check))
            if context:
                length = _affordable(journal.allowance(context), target, wanted)
            began = time.monotonic()
            call.request = dialect.body(target, request, length)
            progress = _progress(received, request, dialect, call.request)
            _send(target, call.request, received, progress, deadline, check)
            call.status = Call.Outcome.SUCCEEDED
        except Fault as fault:
            _fail(call, fault.kind, str(fault))
            call.response |= {"retry_after": fault.retry_after, "status": fault.status}
        except Cancelled:
            if call.request is None:
                raise
            _fail(call, "cancelled", "Cancelled.")
        call.seconds = time.monotonic() - began
        call.response |= _response(received, request, dialect, length)
        if length < wanted and call.response["finish"] == "length":
            _fail(call, "budget", "The budget ran out in mid-reply.")
        _count(call, target, request, received)
        if context:
            journal.record(context, call)
        else:
            call.save()
    if call.fault == "cancelled":
        raise Cancelled
    return call, True


def _fail(call: Call, fault: str, error: str) -> None:
    call.status = Call.Outcome.FAILED
    call.fault = fault
    call.error = error


def _affordable(left: journal.Allowance, target: Target, wanted: int) -> int:
    limits = [wanted, left.tokens]
    if left.cost is not None and (price := target.cost(0, 1)):
        limits.append(int(left.cost / price))
    return max(1, min(limit for limit in limits if limit is not None))


def _send(
    target: Target,
    body: ChatBody,
    received: Received,
    progress: Callable[[], None],
    deadline: float,
    check: Callable[[], None],
) -> None:
    seconds = min(target.timeout, deadline - time.monotonic())
    request = wire.chat(wire.endpoint(target, wire.CHAT), body, received, progress)
    background.wait(background.submit(wire.guarded(target, request, seconds)), check)


def _progress(received: Received, request: Request, dialect: Dialect, body: ChatBody) -> Callable[[], None]:
    """A function that brings the request's stream up to date with what has arrived."""
    stream = request.stream
    start = len(stream.text) if stream else 0
    due = 1  # the length at which the text is next looked at

    def progress() -> None:
        nonlocal due
        length = len(received.text)
        if not stream or length < due:
            return
        due = length + max(1, int(length * GROWTH_TO_SHOW))
        if _is_still_thinking(received, dialect):
            return
        text = replies.visible(received.text)
        if "tools" in body:
            text = tool_formats.text_so_far(text)
        elif request.tools:
            text = tool_formats.reply_so_far(text)
        show(stream, start, clean_text(text))

    return progress


def show(stream: Stream, start: int, text: str) -> None:
    """Make a stream hold this text from `start` on, sending only what is new."""
    if not text.startswith(stream.text[start:]):
        stream.rewind(start)
    if fresh := text[len(stream.text) - start :]:
        stream.write(fresh)


def _is_still_thinking(received: Received, dialect: Dialect) -> bool:
    return dialect.starts_thinking and not replies.has_closed_thinking(received.text)


def _response(received: Received, request: Request, dialect: Dialect, length: int) -> RecordedReply:
    finish = received.finish
    if finish == "stop" and not received.written and (received.completion_tokens or 0) >= length:
        finish = "length"  # some gateways report every ending as `stop`
    text = replies.visible(received.text).strip()
    if finish == "length" and _is_still_thinking(received, dialect):
        text = ""
    if not text and finish == "stop" and request.schema and not received.calls:
        text = received.reasoning.strip()  # LM Studio may put the answer among the reasoning
    lone_close = bool(replies.lone_close(received.text))
    if finish == "stop":
        dialect.starts_thinking = lone_close
    thought = bool(received.reasoning) or lone_close or replies.opens_thinking(received.text)
    response: RecordedReply = {
        "text": text,
        "finish": finish,
        "thought": thought,
        "had_room": bool(dialect.thinking_tokens),
    }
    if request.tools:
        response |= {"calls": received.calls, "attached": received.attached}
        if not received.calls and (calls := tool_formats.calls_in_text(text, request.tools)):
            response |= {"calls": calls, "text": tool_formats.text_so_far(text).strip()}
    return clean(response)


def _count(call: Call, target: Target, request: Request, received: Received) -> None:
    """Tokens and cost, estimated where the provider gave no count."""
    written = received.written + received.reasoning
    if received.finish or written:
        call.prompt_tokens = received.prompt_tokens or 0
        if received.prompt_tokens is None:
            call.prompt_tokens = sum(map(message_tokens, request.messages)) + tool_tokens(request.tools)
        call.completion_tokens = received.completion_tokens or 0
        if received.completion_tokens is None:
            call.completion_tokens = estimate_tokens(written)
    call.cost = target.cost(call.prompt_tokens, call.completion_tokens, received.cached_tokens)
