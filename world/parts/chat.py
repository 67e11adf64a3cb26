"""A character with a chat agent: what the player says goes to a session, and its reply is spoken.

The part that sends the message is parked until the session's turn ends, so waiting takes no thread.
"""

import uuid
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple

from django.db.models import Sum
from django.utils import timezone

from core.errors import Refusal
from core.jsonutil import digest
from core.runs import control, events, journal, status
from core.runs.context import PartContext, Step
from core.runs.kinds import Launch, kind_named
from core.runs.models import Input, Part, Run
from world import runs
from world.rules.records import Json

SESSION = "session"
SECONDS = 170  # a little less than a character waits to answer the player


class TurnStart(NamedTuple):
    """Where a turn begins among its session's events and calls."""

    session_id: str
    offset: int
    last_call: int


def answer(context: PartContext) -> Json:
    """Runs again each time that it is woken. The message is sent only once."""
    try:
        # The journal gives it back as a list.
        start = TurnStart._make(journal.once(context, "start", lambda: _begin_turn(context)))
        text = {"text": context.payload["message"]}
        sent = control.submit(start.session_id, "message", text, id=context.id_for("message"), reopen=True)
    except Refusal as refusal:
        return {"error": refusal.message}
    session = Run.objects.defer("state").get(id=start.session_id)
    turn = _finished_turn(context, session, start.offset, sent)
    used = session.calls.filter(id__gt=start.last_call).aggregate(
        prompt=Sum("prompt_tokens", default=0), completion=Sum("completion_tokens", default=0)
    )
    tokens = {"tokens": [used["prompt"], used["completion"]]}
    if not turn or not (turn.get("message") or "").strip():
        return tokens | {"error": "The chat agent gave no answer."}
    return tokens | {
        "message": turn["message"],
        "choices": [each["label"] for each in turn.get("choices", [])],
    }


def _launch(context: PartContext) -> Launch:
    payload = context.payload
    launcher = kind_named(SESSION).launch
    assert launcher
    variables = {"player": payload["player"], "npc_id": payload["who"], "world": context.run.subject}
    return launcher(payload["agent"], {"variables": variables})


def _begin_turn(context: PartContext) -> TurnStart:
    """A character holds one conversation, until its agent is edited or its memory is wiped."""
    payload = context.payload
    launch = _launch(context)
    session_id = uuid.uuid5(context.run.id, digest([payload["who"], payload["since"], launch.definition]))
    with context.fenced() as run:
        context.require_active(run)
        session = Run.objects.filter(id=session_id).first()
        if not session:
            session = control.start(launch, id=session_id, parent=run)
    limit = session.total_tokens + payload["tokens_left"]
    if launch.budget and launch.budget.tokens is not None:
        limit = min(limit, launch.budget.tokens)
    Run.objects.filter(id=session_id).update(budget_tokens=limit)
    last_call = session.calls.order_by("-id").values_list("id", flat=True).first() or 0
    return TurnStart(str(session_id), session.event_count, last_call)


def _finished_turn(context: PartContext, session: Run, offset: int, sent: Input) -> Json | None:
    """The turn that answers the message, or None if there will be none. Raises `Suspended` until then."""
    ends_turn = kind_named(session.kind).ends_turn
    for event in events.read(session.id, offset):
        if ends_turn(event, str(sent.id)):
            return event.data["turn"]
    deadline = sent.created_at + timedelta(seconds=SECONDS)
    if session.finished or timezone.now() >= deadline:
        return None
    # A turn that has ended since the events were read has left an earlier time, which must stay.
    Part.objects.filter(id=context.part.id, wake_at=None).update(wake_at=deadline)
    return context.suspend("turn")


def on_step(step: Step, **_: Any) -> None:
    """When a session below another run ends a turn, wake whoever in a village waits for it."""
    if step.run.kind != SESSION or not step.run.parent_id:
        return
    ends_turn = kind_named(SESSION).ends_turn
    if any(ends_turn(event, event.correlation_id) for event in step.events):
        step.write(partial(_wake_chats, step.run.parent_id))


def on_status(run: Run, **_: Any) -> None:
    """A session that has failed or been cancelled will not answer."""
    if run.kind == SESSION and run.parent_id and run.finished:
        _wake_chats(run.parent_id)


def _wake_chats(run_id: uuid.UUID) -> None:
    """All of a world's chats look again, since one player has few."""
    parts = Part.objects.filter(run_id=run_id, run__kind=runs.KIND, name="chat")
    if part_ids := list(parts.values_list("id", flat=True)):
        run = status.lock(run_id)
        for part_id in part_ids:
            status.unpark(run, part_id)
