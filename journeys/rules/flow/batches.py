"""Making calls that the customer may have to confirm together."""

from dataclasses import replace

from core.jsonutil import dumps
from core.tools.gate import Consent
from journeys.rules.context import Context
from journeys.rules.flow import doubts
from journeys.rules.state import Batch, Doubts, PlannedCall, Result


def key_of(batch: Batch, call: PlannedCall) -> str:
    attempt = f"/try{batch.attempt}" if batch.attempt else ""
    return f"{call.key}{attempt}/{call.tool}"


def run(context: Context, batch: Batch, consent: Consent, unverified: Doubts | None = None) -> bool:
    """Make each call that the gate lets through. Returns False if some must be put to the customer first.

    A yes sends exactly what was shown: if a call would differ by then, the gate hands it back again.
    """
    waiting = False
    for call in batch.calls:
        if call.done:
            continue
        own = consent
        if call.proposal:
            agreed = call.proposal if call.agreed and not waiting else None
            own = replace(consent, wanted=True, agreed=agreed)
        behind_the_call = call.arguments if unverified is None else unverified
        make(context, call, key_of(batch, call), own, behind_the_call)
        waiting |= not call.done
    if waiting:
        reopen(batch)
    return not waiting


def reopen(batch: Batch) -> None:
    batch.attempt += 1
    for call in batch.calls:
        call.agreed = False


def make(context: Context, call: PlannedCall, key: str, consent: Consent, unverified: Doubts) -> None:
    turn = context.turn
    outcome = context.services.call(key, call.tool, call.arguments, consent)
    if outcome.proposal:
        call.proposal = outcome.proposal
        return
    call.done = True
    call.result = outcome.result
    call.error = outcome.error
    turn.refused = outcome.fault == "rejected" and not context.conversation.rehearsal
    turn.usage["tool_calls"] = turn.usage.get("tool_calls", 0) + 1
    text = f"{call.tool}({dumps(call.arguments)}): {outcome.error or dumps(outcome.result)}"
    turn.results.append(Result(text=text, by_model=consent.by_model))
    changed = outcome.customer_variables | outcome.variables
    event = dict(outcome.event_data())
    if changed:
        event["variables"] = changed
    context.services.emit("tool_call", event)
    for name, value in changed.items():
        context.set_variable(name, value, for_customer=name in outcome.customer_variables)
        doubts.record(context.conversation.doubts, f"variables.{name}", unverified)
