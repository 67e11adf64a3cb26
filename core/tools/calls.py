"""Calling a tool from a run: through its gate, journaled, and never repeated on a guess."""

import copy
import functools
import itertools
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from django.conf import settings

from core import waits
from core.db import release_connection
from core.errors import Refusal
from core.jsonutil import clean, dumps
from core.runs import journal
from core.runs.context import Context
from core.runs.interrupts import Cancelled
from core.runs.kinds import Launch
from core.runs.models import Call, Status
from core.tools.callers import caller_for, hand_down, keep_assigned
from core.tools.clearance import Clearance, Unconfirmed
from core.tools.gate import Caller, Consent, Stopped
from core.tools.network import too_large
from core.tools.outcomes import Outcome, Proposal
from core.tools.registry import find_tool
from core.tools.revealing import Revealing
from core.tools.specs import TOOL_KINDS, ToolContext, ToolError, ToolKind, ToolSpec

__all__ = ["Outcome", "Staging", "call_tool", "look_up_together"]

BACKOFF_SECONDS = 0.25
PARALLEL_LOOK_UPS = 8

# In a rehearsal: given a tool's name, its arguments and whether it is a look-up, an outcome in place of the call.
StandIn = Callable[[str, dict[str, Any], bool], Outcome | None]


@dataclass(frozen=True)
class Staging:
    """Where tools are found, and what answers in their place."""

    find: Callable[[str], ToolSpec | None] = find_tool
    stand_in: StandIn = lambda name, arguments, is_lookup: None
    within: tuple[str, ...] = ()  # the tools whose gates are looking this one up


def call_tool(
    context: Context,
    key: str,
    tool: ToolSpec,
    arguments: dict[str, Any],
    *,
    retries: int = 2,
    by_model: bool = False,
    caller: Caller | None = None,
    consent: Consent | None = None,
    staging: Staging | None = None,
    **known: Any,
) -> Outcome:
    """Call a tool through its gate, once for this key however often the step is redone.

    A transient error on an idempotent tool is retried `retries` times. Raises `Suspended` while it waits for
    an approval, a child run, or a person who must settle an unknown outcome. `by_model` says that a model
    chose the call. `known` may give `variables`, `customer_variables` and `customer`; a conversation gives
    its `caller` and its customer's `consent` instead.
    """
    outcome = Outcome(tool.name, arguments)
    if tool.kind not in TOOL_KINDS:
        return outcome.failed("failed", f"Tools of the kind '{tool.kind}' are not available here.")
    keeps_variables = caller is not None
    caller = caller or caller_for(context, key, tool, known)
    staging = staging or Staging()
    inside = Staging(staging.find, staging.stand_in, (*staging.within, tool.name))
    look_up = functools.partial(look_up_for_a_rule, context, caller, inside)
    clearance = Clearance(context, key, tool, caller, consent, by_model, look_up)
    try:
        gate = clearance.obtain(arguments)
        outcome = Outcome(tool.name, gate.arguments)
        stood_in = staging.stand_in(tool.name, gate.arguments, bool(staging.within))
        outcome = stood_in or _carry_out(clearance, outcome, retries)
        if not outcome.ok:
            return outcome
        assigned = gate.after(outcome.result, outcome.customer_variables | outcome.variables)
    except Unconfirmed as unconfirmed:
        return replace(outcome.failed("unconfirmed", str(unconfirmed)), proposal=unconfirmed.proposal)
    except Stopped as stopped:
        return outcome.failed(stopped.fault, str(stopped))
    if assigned and not keeps_variables:
        keep_assigned(context, key, assigned)
    outcome.variables = outcome.variables | assigned
    return outcome


def look_up_together(
    context: Context, calls: list[tuple[str, ToolSpec | None, dict[str, Any]]], caller: Caller
) -> None:
    """Make the look-ups that come before any other call side by side. `call_tool` then finds them in the journal."""

    def is_a_plain_look_up(tool: ToolSpec | None) -> bool:
        if tool is None or tool.approval or tool.rules.get("confirm"):
            return False
        return tool.idempotent and tool.kind in TOOL_KINDS and TOOL_KINDS[tool.kind].call is not None

    def look_up(key: str, tool: ToolSpec, arguments: dict[str, Any]) -> None:
        try:
            call_tool(context, key, tool, arguments, retries=0, caller=caller, consent=Consent())
        finally:
            release_connection()

    leading = list(itertools.takewhile(lambda call: is_a_plain_look_up(call[1]), calls))
    if len(leading) > 1 and not context.replaying:
        with waits.waiting(), ThreadPoolExecutor(PARALLEL_LOOK_UPS, "repertory-look-up") as pool:
            list(pool.map(look_up, *zip(*leading, strict=True)))


def look_up_for_a_rule(
    context: Context, caller: Caller, staging: Staging, key: str, name: str, arguments: dict[str, Any]
) -> Outcome:
    outcome = Outcome(name, arguments)
    tool = staging.find(name)
    if tool is None:
        return outcome.failed("failed", f"A rule looks up '{name}', and there is no such tool.")
    if name in staging.within or not tool.idempotent:
        return outcome.failed(
            "failed", f"'{name}' cannot be looked up: it changes things, or leads back here."
        )
    return call_tool(
        context, key, tool, arguments, caller=caller, consent=Consent(shown=True), staging=staging
    )


def _carry_out(clearance: Clearance, outcome: Outcome, retries: int) -> Outcome:
    context = clearance.context
    key = clearance.key
    caller = clearance.caller
    tool = clearance.tool.unbound()
    kind = TOOL_KINDS[tool.kind]
    given = ToolContext(
        run_id=str(context.run.id),
        idempotency_key=str(context.id_for(key)),
        variables=caller.variables,
        customer_variables=caller.customer_variables,
        customer=caller.customer,
        check=context.lease.check,
    )
    if kind.call is None:
        return _delegate(clearance, kind, outcome, given)
    for number in itertools.count():
        attempt = f"{key}#{number}"
        call = journal.find(context, attempt)
        fresh = call is None
        if call is None:
            if number and not tool.idempotent:
                _check_again(clearance, number, outcome.arguments)
            private = Revealing(clearance.tool.rules.get("reveal", []), caller.private_session)
            call = _perform(context, attempt, tool, outcome.arguments, given, private)
        # From here on the call is what was sent, whatever the arguments would be now.
        if call.status == Call.Outcome.SUCCEEDED:
            return Outcome(tool.name, call.request, **call.response)
        outcome = Outcome(tool.name, call.request)
        if settled := _after_failure(context, attempt, tool, call, outcome, may_retry=number < retries):
            return settled
        if fresh and tool.idempotent:
            context.sleep(BACKOFF_SECONDS * 2**number)
    raise AssertionError


def _check_again(clearance: Clearance, number: int, arguments: dict[str, Any]) -> None:
    """A person chose to retry, perhaps much later: the rules must still allow the very same call."""
    _, proposal = clearance.check(f"retry{number}", arguments)
    if proposal.arguments != arguments:
        raise Stopped("The call was not made again, since its arguments would no longer be the same.")


def _after_failure(
    context: Context, key: str, tool: ToolSpec, call: Call, outcome: Outcome, may_retry: bool
) -> Outcome | None:
    """The final outcome, or None to call again."""
    crashed = call.status == Call.Outcome.STARTED
    error = call.error or "The worker stopped before the reply was stored."
    if tool.idempotent and (crashed or (may_retry and call.fault in ("transient", "unknown"))):
        return None
    if tool.idempotent or not (crashed or call.fault == "unknown"):
        fault = "failed" if call.fault == "failed" else "transient"
        return outcome.failed(fault, error, call.response["result"])
    prompt = f"It is not known whether {Proposal(tool.name, outcome.arguments)} took effect. {error}"
    details = {"tool": tool.name, "arguments": outcome.arguments, "error": error}
    answer = context.ask(f"{key}/outcome", "unknown_outcome", prompt, details)
    if answer["decision"] == "succeeded":
        return replace(outcome, result=answer["result"])
    if answer["decision"] == "retry":
        return None
    return outcome.failed("unknown", f"{error} An operator marked it as failed.")


def _perform(
    context: Context,
    key: str,
    tool: ToolSpec,
    arguments: dict[str, Any],
    given: ToolContext,
    private: Revealing,
) -> Call:
    kind = TOOL_KINDS[tool.kind]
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
        result = kind.call(tool, private.arguments(tool, arguments, own), own)
        result = _storable(private.scrub(result), own.hide)
        changes = {
            name: private.scrub(_changes(getattr(given, name), getattr(own, name)))
            for name in ("variables", "customer_variables")
        }
        call.status = Call.Outcome.SUCCEEDED
        call.response = {"result": result, **changes}
    except ToolError as error:
        call.status = Call.Outcome.FAILED
        call.error = clean(private.scrub(str(error)), own.hide)
        call.fault = error.fault
        call.response = {"result": clean(private.scrub(error.result), own.hide)}
    except Cancelled:
        call.status = Call.Outcome.FAILED
        call.error = "Cancelled before the reply came."
        call.fault = "unknown"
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
    if before == after:
        return {}
    return clean(
        {name: after.get(name) for name in {**before, **after} if before.get(name) != after.get(name)}
    )


def _delegate(clearance: Clearance, kind: ToolKind, outcome: Outcome, given: ToolContext) -> Outcome:
    context = clearance.context
    key = clearance.key
    tool = clearance.tool.unbound()

    def launch() -> Launch:
        assert kind.launch
        prepared = kind.launch(tool, outcome.arguments, given)
        hand_down(context, key, clearance.caller)
        return prepared

    try:
        if kind.inline:
            return replace(outcome, result=kind.inline(tool, outcome.arguments, context, key))
        if refused := journal.find(context, f"{key}/refusal"):
            return outcome.failed("failed", refused.response)
        child = context.child(key, launch)
    except (Refusal, ToolError) as error:
        # What stopped it, such as the lack of a model, may be gone when this work is redone.
        return outcome.failed("failed", journal.once(context, f"{key}/refusal", error.__str__))
    if child.status == Status.SUCCEEDED:
        return replace(outcome, result=child.result)
    return outcome.failed("failed", child.error or f"The child run was {child.status}.", child.result)
