"""One attempt at a model call, made or found in the journal."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core import background
from core.jsonutil import clean_text
from core.llm import replies, wire
from core.llm.dialects import Dialect
from core.llm.slots import slot
from core.llm.targets import Target
from core.llm.truncation import estimate_tokens
from core.runs import journal
from core.runs.context import Context
from core.runs.interrupts import Cancelled
from core.runs.models import Call
from core.runs.streams import Stream


@dataclass
class Request:
    purpose: str
    messages: list[dict[str, str]]
    schema: dict[str, Any] | None
    max_tokens: int
    temperature: float
    stream: Stream | None


def attempt(
    context: Context | None, key: str, target: Target, dialect: Dialect, request: Request, deadline: float
) -> tuple[Call, bool]:
    """The call's record, and whether it was made just now."""
    if context and (found := journal.find(context, key)):
        return found, False
    call = journal.new(context, key) if context else Call()
    call.kind, call.name, call.purpose = "model", target.name, request.purpose
    received, began = wire.Received(), time.monotonic()
    capped = cancelled = False
    # The slot is held until the call is charged, so that one that waits for it sees the budget as it is.
    with contextlib.ExitStack() as held:
        try:
            check = held.enter_context(
                slot(target, deadline, context.lease.check if context else lambda: None)
            )
            wanted = request.max_tokens + max(target.thinking_tokens, dialect.thinking_tokens)
            length = _affordable(journal.allowance(context), target, wanted) if context else wanted
            capped, began = length < wanted, time.monotonic()
            options = dialect.body(request.schema, length, request.temperature, bool(request.stream))
            call.request = {"model": target.model, "messages": request.messages, **options}
            _send(target, call.request, received, request.stream, deadline, check)
            call.status = Call.Outcome.SUCCEEDED
        except wire.Fault as fault:
            call.status, call.fault, call.error = Call.Outcome.FAILED, fault.kind, str(fault)
            call.response = {"retry_after": fault.retry_after}
        except Cancelled:
            if call.request is None:
                raise
            call.status, call.fault, call.error, cancelled = (
                Call.Outcome.FAILED,
                "cancelled",
                "Cancelled.",
                True,
            )
        if capped and received.finish == "length":
            call.status, call.fault, call.error = (
                Call.Outcome.FAILED,
                "budget",
                "The budget ran out in mid-reply.",
            )
        call.seconds = time.monotonic() - began
        _fill(call, target, request, received)
        journal.record(context, call) if context else call.save()
    if cancelled:
        raise Cancelled
    return call, True


def _affordable(left: journal.Allowance, target: Target, wanted: int) -> int:
    limits = [wanted, left.tokens]
    if left.cost is not None and target.output_price:
        limits.append(int(left.cost * 1e6 / target.output_price))
    return max(1, min(limit for limit in limits if limit is not None))


def _send(
    target: Target, body: dict[str, Any], received: wire.Received, stream: Stream | None, deadline: float,
    check: Callable[[], None],
) -> None:  # fmt: skip
    start = len(stream.text) if stream else 0

    def progress() -> None:
        if stream and (fresh := replies.visible(received.text)[len(stream.text) - start :]):
            stream.write(clean_text(fresh))

    seconds = min(target.timeout, deadline - time.monotonic())
    request = wire.chat(wire.client(target.base_url, target.api_key), body, received, progress)
    background.wait(background.submit(wire.guarded(target, request, seconds)), check)


def _fill(call: Call, target: Target, request: Request, received: wire.Received) -> None:
    text = clean_text(replies.visible(received.text).strip())
    thought = bool(received.reasoning) or received.text.lstrip().startswith(replies.OPEN)
    if not text and received.finish == "stop":  # LM Studio may put the answer among the reasoning
        text = clean_text(received.reasoning.strip()) if request.schema else ""
    call.response = {**(call.response or {}), "text": text, "finish": received.finish, "thought": thought}
    if received.finish or received.text or received.reasoning:  # estimated where the provider gave no count
        prompt = sum(estimate_tokens(message["content"]) + 4 for message in request.messages)
        written = estimate_tokens(received.text + received.reasoning)
        call.prompt_tokens = prompt if received.prompt_tokens is None else received.prompt_tokens
        call.completion_tokens = written if received.completion_tokens is None else received.completion_tokens
    call.cost = target.cost(call.prompt_tokens, call.completion_tokens)
