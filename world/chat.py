"""A character with a chat agent: what the player says goes to a session, and its reply is spoken."""

import time
import uuid
from typing import Any

from django.db.models import Sum

from core.errors import Refusal
from core.jsonutil import digest
from core.runs import control, events, journal
from core.runs.context import PartContext
from core.runs.kinds import Launch, kind_named
from core.runs.models import Event, Run
from world.rules.records import Json

SECONDS = 170


def answer(context: PartContext) -> Json:
    try:
        session_id, offset, last_call = journal.once(context, "start", lambda: _begin_turn(context))
        session = Run.objects.defer("state").get(id=session_id)
        text = {"text": context.payload["message"]}
        sent = control.submit(session.id, "message", text, id=context.id_for("message"), reopen=True)
    except Refusal as refusal:
        return {"error": refusal.message}
    turn = _wait_for_turn(context, session, offset, str(sent.id))
    used = session.calls.filter(id__gt=last_call).aggregate(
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
    payload, launcher = context.payload, kind_named("session").launch
    assert launcher
    variables = {"player": payload["player"], "npc_id": payload["who"], "world": context.run.subject}
    return launcher(payload["agent"], {"variables": variables})


def _begin_turn(context: PartContext) -> list[Any]:
    """The session's id, and where this turn begins among its events and its calls.

    A character holds one conversation, until its agent is edited or its memory is wiped.
    """
    payload, launch = context.payload, _launch(context)
    session_id = uuid.uuid5(context.run.id, digest([payload["who"], payload["since"], launch.definition]))
    with context.fenced() as run:
        context.require_active(run)
        session = Run.objects.filter(id=session_id).first() or control.start(
            launch, id=session_id, parent=run
        )
    limits = [session.total_tokens + payload["tokens_left"], launch.budget and launch.budget.tokens]
    Run.objects.filter(id=session_id).update(
        budget_tokens=min(each for each in limits if isinstance(each, int))
    )
    last_call = session.calls.order_by("-id").values_list("id", flat=True).first() or 0
    return [str(session_id), session.event_count, last_call]


def _wait_for_turn(context: PartContext, session: Run, offset: int, message_id: str) -> Json | None:
    def turn_in(found: list[Event]) -> Json | None:
        ends_turn = kind_named(session.kind).ends_turn
        return next((event.data["turn"] for event in found if ends_turn(event, message_id)), None)

    until = time.monotonic() + SECONDS
    while time.monotonic() < until:
        context.lease.check()
        session.refresh_from_db(fields=["status"])
        turn = turn_in(events.wait_for(session, offset, 1, lambda found: turn_in(found) is not None))
        if turn or session.finished:
            return turn
    return None
