"""Calling a tool from a run: checked, approved, journaled, and never repeated on a guess."""

import copy
import itertools
import time
from dataclasses import dataclass, field, replace
from typing import Any

from django.conf import settings

from core.errors import Refusal
from core.jsonutil import clean, dumps, shorten
from core.runs import journal
from core.runs.context import Context
from core.runs.interrupts import Cancelled
from core.runs.models import Call, Status
from core.tools.arguments import prepare_arguments
from core.tools.network import too_large
from core.tools.specs import TOOL_KINDS, ToolContext, ToolError, ToolKind, ToolSpec

BACKOFF_SECONDS = 0.25


@dataclass
class Outcome:
    """`fault` is empty on success, else `arguments`, `rejected`, `transient`, `unknown` or `failed`."""

    tool: str
    arguments: dict[str, Any]
    result: Any = None
    error: str | None = None
    fault: str = ""
    variables: dict[str, Any] = field(default_factory=dict)  # those that the tool changed
    customer_variables: dict[str, Any] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return not self.fault

    def failed(self, fault: str, error: str, result: Any = None) -> "Outcome":
        return replace(self, fault=fault, error=error, result=result)

    def event_data(self) -> dict[str, Any]:
        return {
            "tool_name": self.tool,
            "tool_params": self.arguments,
            "tool_result": self.result,
            "error": self.error,
        }


def call_tool(
    context: Context, key: str, tool: ToolSpec, arguments: dict[str, Any], *, retries: int = 2, **known: Any
) -> Outcome:
    """Call a tool once for this key, however often the step is redone. `known` fills its `ToolContext`.

    A transient error on an idempotent tool is retried `retries` times. Raises `Suspended` while it
    waits for an approval, a child run, or a person who must settle an unknown outcome.
    """
    arguments, problems = prepare_arguments(tool, arguments)
    outcome, kind = Outcome(tool.name, arguments), TOOL_KINDS.get(tool.kind)
    if problems:
        return outcome.failed("arguments", f"Invalid arguments: {'; '.join(problems)}")
    if kind is None:
        return outcome.failed("failed", f"Tools of the kind '{tool.kind}' are not available here.")
    if tool.approval or (context.run.cautious and kind.call and not tool.idempotent):
        prompt = f"Allow {_wording(outcome)}?"
        answer = context.ask(
            f"{key}/approval", "approval", prompt, {"tool": tool.name, "arguments": arguments}
        )
        if answer["decision"] != "approve":
            return outcome.failed(
                "rejected", f"An operator rejected the call. {answer['text'] or ''}".strip()
            )
    given = ToolContext(str(context.run.id), str(context.id_for(key)), check=context.lease.check, **known)
    if kind.call is None:
        return _delegate(context, key, kind, tool, outcome, given)
    for number in itertools.count():
        call = journal.find(context, f"{key}#{number}")
        fresh = call is None
        call = call or _perform(context, f"{key}#{number}", kind, tool, arguments, given)
        if call.status == Call.Outcome.SUCCEEDED:
            return replace(outcome, arguments=call.request, **call.response)
        if settled := _after_failure(
            context, f"{key}#{number}", tool, call, outcome, may_retry=number < retries
        ):
            return settled
        if fresh and tool.idempotent:
            context.sleep(BACKOFF_SECONDS * 2**number)
    raise AssertionError


def _after_failure(
    context: Context, key: str, tool: ToolSpec, call: Call, outcome: Outcome, may_retry: bool
) -> Outcome | None:
    """The final outcome, or None to call again."""
    crashed = call.status == Call.Outcome.STARTED
    error = call.error or "The worker stopped before the reply was stored."
    if tool.idempotent and (crashed or (may_retry and call.fault in ("transient", "unknown"))):
        return None
    if tool.idempotent or not (crashed or call.fault == "unknown"):
        return outcome.failed(
            "failed" if call.fault == "failed" else "transient", error, call.response["result"]
        )
    prompt = f"It is not known whether {_wording(outcome)} took effect. {error}"
    details = {"tool": tool.name, "arguments": outcome.arguments, "error": error}
    answer = context.ask(f"{key}/outcome", "unknown_outcome", prompt, details)
    if answer["decision"] == "succeeded":
        return replace(outcome, result=answer["result"])
    return (
        None
        if answer["decision"] == "retry"
        else outcome.failed("unknown", f"{error} An operator marked it as failed.")
    )


def _perform(
    context: Context, key: str, kind: ToolKind, tool: ToolSpec, arguments: dict[str, Any], given: ToolContext
) -> Call:
    assert kind.call
    call = journal.new(context, key, kind="tool", name=tool.name, request=arguments)
    journal.begin(context, call)
    own = replace(
        given,
        variables=copy.deepcopy(given.variables),
        customer_variables=copy.deepcopy(given.customer_variables),
    )
    began = time.monotonic()
    try:
        result = _storable(kind.call(tool, arguments, own), own.hide)
        changes = {
            name: _changes(getattr(given, name), getattr(own, name))
            for name in ("variables", "customer_variables")
        }
        call.status, call.response = Call.Outcome.SUCCEEDED, {"result": result, **changes}
    except ToolError as error:
        call.status, call.error = Call.Outcome.FAILED, clean(str(error), own.hide)
        call.fault = "unknown" if error.unknown else "transient" if error.transient else "failed"
        call.response = {"result": clean(error.result, own.hide)}
    except Cancelled:
        call.status, call.fault, call.error = (
            Call.Outcome.FAILED,
            "unknown",
            "Cancelled before the reply came.",
        )
        call.response = {"result": None}
        journal.record(context, call)
        raise
    call.seconds = time.monotonic() - began
    journal.record(context, call)
    return call


def _storable(result: Any, hide: list[str]) -> Any:
    try:
        result = clean(result, hide)
        size = len(dumps(result).encode())
    except (RecursionError, ValueError):
        raise ToolError("The reply is nested too deeply, or holds a number too long to store.") from None
    if size > settings.REPERTORY_MAX_TOOL_REPLY_BYTES:
        raise too_large()
    return result


def _changes(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    return clean(
        {name: after.get(name) for name in {**before, **after} if before.get(name) != after.get(name)}
    )


def _delegate(
    context: Context, key: str, kind: ToolKind, tool: ToolSpec, outcome: Outcome, given: ToolContext
) -> Outcome:
    launch = kind.launch
    try:
        if kind.inline:
            return replace(outcome, result=kind.inline(tool, outcome.arguments, context, key))
        assert launch
        if refused := journal.find(context, f"{key}/refusal"):
            return outcome.failed("failed", refused.response)
        child = context.child(key, lambda: launch(tool, outcome.arguments, given))
    except (Refusal, ToolError) as error:
        # What stopped it, such as the lack of a model, may be gone when this work is redone.
        return outcome.failed("failed", journal.once(context, f"{key}/refusal", error.__str__))
    if child.status == Status.SUCCEEDED:
        return replace(outcome, result=child.result)
    return outcome.failed("failed", child.error or f"The child run was {child.status}.", child.result)


def _wording(outcome: Outcome) -> str:
    arguments = ", ".join(f"{name}={dumps(value)}" for name, value in outcome.arguments.items())
    return f"{outcome.tool}({shorten(arguments, 400)})"
