"""Holding a rehearsed conversation: one in which no tool changes anything, and no person is called."""

import contextlib
from datetime import datetime
from typing import Any
from uuid import UUID

from core.errors import Conflict
from core.runs import control, events
from core.runs.kinds import Launch
from core.runs.models import Call, Event, Input, Question, Run
from core.tools.registry import find_tools
from journeys import documents, publishing, runs
from journeys.bundle_changes import LEFT_OUT
from journeys.models import Agent, Session
from journeys.rehearsals.observations import ObservedTurn, observe, turns_of
from journeys.rehearsals.schema import ToolCall
from journeys.rules.state import Conversation
from journeys.turn_events import turn_of

Release = str | dict[str, Any]  # a digest, or content that is not stored yet


def release_of(agent: Agent, drafts: bool) -> str:
    """With `drafts`, each journey as it stands in the editor, but for those that a bundle has left out."""
    if not drafts:
        return publishing.release_of(agent)
    rows = documents.with_drafts(agent.journeys.exclude(published=None, position=LEFT_OUT))
    return publishing.release_of(agent, {row.slug: documents.draft_of(row) for row in rows})


def launch(agent: str, title: str, release: Release, conversation: Conversation) -> Launch:
    return Launch(
        runs.KIND,
        subject=agent,
        title=title,
        definition=release,
        state=conversation.model_dump(mode="json", exclude_defaults=True),
        idle=True,
        created=lambda run: Session.objects.create(
            run=run, agent=agent, customer=conversation.customer, trial=True
        ),
    )


def wait(sent: Input, seconds: float) -> ObservedTurn | None:
    """What came of an input, or None if it takes longer."""

    def own(found: list[Event]) -> list[Event]:
        return [event for event in found if event.correlation_id == str(sent.id)]

    def answered(found: list[Event]) -> bool:
        return any(turn_of(event) or event.data.get("status") == "handback" for event in own(found))

    start = Event.objects.filter(id=sent.id).values_list("offset", flat=True).first()
    if start is None:  # otherwise an earlier attempt sent it, and it may have been answered already
        start = sent.run.event_count
    found = events.wait_for(sent.run, start, seconds, answered)
    if answered(found):
        seen = observe(map(events.describe, own(found)))
        seen.lookup_tools = _lookup_tools(sent.run, [call["name"] for call in seen.tools])
        return seen
    if (run := Run.objects.only("status", "error").get(id=sent.run_id)).finished:
        raise Conflict(f"the session ended ({run.error or run.status}) before it answered")
    return None


def close(run_id: UUID) -> None:
    """Leave nothing running, and nobody asked."""
    busy = Run.objects.filter(id=run_id).exclude(status="waiting").exists()
    if busy or Question.objects.filter(run_id=run_id, open=True).exists():
        with contextlib.suppress(Conflict):
            control.cancel(run_id)


def _lookup_tools(run: Run, others: list[str]) -> frozenset[str]:
    """Those of the session's release that change nothing, and any such among `others`, which only rules call."""
    released = publishing.load_release(run.definition_id).tools
    tools: dict[str, Any] = {**find_tools(set(others) - released.keys()), **released}
    return frozenset(name for name, tool in tools.items() if tool.idempotent)


def _answer_of(call: Call) -> ToolCall:
    if call.status != Call.Outcome.SUCCEEDED:
        return ToolCall(name=call.name, args=call.request, error=call.error or "The call was cut off.")
    result = call.response["result"]
    variables = call.response.get("customer_variables", {}) | call.response.get("variables", {})
    return ToolCall(
        name=call.name, args=call.request, result=result, variables=variables, stub=result is None
    )


def history(run: Run) -> list[ObservedTurn]:
    """Each turn of any session, with what the journal knows of it."""
    turns = turns_of(map(events.describe, run.events.order_by("offset")))
    written = list(run.calls.filter(purpose="writing").values_list("key", "response"))
    # Of a call's attempts, the last is its answer.
    calls = {call.key.rpartition("#")[0]: call for call in run.calls.filter(kind="tool").order_by("id")}
    remaining = list(calls.values())
    lookup_tools = _lookup_tools(run, [call.name for call in remaining])
    for seen in turns:
        own = {key: response or {} for key, response in written if key.startswith(seen.id)}
        ended = datetime.fromisoformat(seen.ended_at)
        seen.lookup_tools = lookup_tools
        seen.model_led = any(key.startswith(f"{seen.id}/open") for key in own)
        seen.authored = not any(
            response.get("text") or not response.get("calls") for response in own.values()
        )
        seen.made = [_answer_of(call) for call in remaining if call.created_at <= ended]
        remaining = [call for call in remaining if call.created_at > ended]
    return turns
