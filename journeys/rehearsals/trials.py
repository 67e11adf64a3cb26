"""Holding a staged conversation: one in which no tool changes anything, and no person is called."""

import contextlib
from typing import Any
from uuid import UUID

from core.errors import Conflict
from core.runs import control, events
from core.runs.kinds import Launch
from core.runs.models import Event, Input, Question, Run
from journeys import documents, publishing, runs
from journeys.bundles import LEFT_OUT
from journeys.models import Agent, Session
from journeys.rehearsals.observing import Seen, seen_in, turns_of
from journeys.rules.state import Conversation
from journeys.turn_events import turn_of

Release = str | dict[str, Any]  # a digest, or content that is not stored yet


def release_of(agent: Agent, drafts: bool) -> str:
    """With `drafts`, each journey as it stands in the editor, but for those that a bundle has left out."""
    rows = agent.journeys.exclude(published=None, position=LEFT_OUT).prefetch_related(*documents.DRAFT_ROWS)
    return publishing.release_of(
        agent, {row.slug: documents.draft_of(row) for row in rows} if drafts else None
    )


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


def wait(sent: Input, seconds: float) -> Seen | None:
    """What came of an input, or None if it takes longer."""

    def own(found: list[Event]) -> list[Event]:
        return [event for event in found if event.correlation_id == str(sent.id)]

    def answered(found: list[Event]) -> bool:
        return any(turn_of(event) or event.data.get("status") == "handback" for event in own(found))

    start = Event.objects.filter(id=sent.id).values_list("offset", flat=True).first()
    found = events.wait_for(sent.run, sent.run.event_count if start is None else start, seconds, answered)
    if answered(found):
        return seen_in(map(events.describe, own(found)))
    if (run := Run.objects.only("status", "error").get(id=sent.run_id)).finished:
        raise Conflict(f"the session ended ({run.error or run.status}) before it answered")
    return None


def close(run_id: UUID) -> None:
    """Leave nothing running, and nobody asked."""
    busy = Run.objects.filter(id=run_id).exclude(status="waiting").exists()
    if busy or Question.objects.filter(run_id=run_id, open=True).exists():
        with contextlib.suppress(Conflict):
            control.cancel(run_id)


def history(run: Run) -> list[tuple[Seen, bool]]:
    """Each turn of any session, and whether its reply was authored."""
    written = run.calls.filter(purpose="writing").values_list("key", flat=True)
    by_model = {key.partition("/")[0] for key in written}
    turns = turns_of(map(events.describe, run.events.order_by("offset")))
    return [(seen, seen.id not in by_model) for seen in turns]
