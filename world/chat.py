"""A character with a chat agent: what the player says goes to a session, and its reply is spoken."""

import time
import uuid

from django.db.models import F, Sum

from core.errors import Refusal
from core.runs import control, events, journal
from core.runs.context import PartContext
from core.runs.kinds import kind_named
from core.runs.models import Event, Run
from world.rules.state import Json

SECONDS = 170


def answer(context: PartContext) -> Json:
    try:
        session = _session(context)
        offset, last_call = journal.once(context, "start", lambda: _prepare(session, context.payload))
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


def _session(context: PartContext) -> Run:
    """One conversation for each character, until the character's memory is wiped."""
    payload = context.payload
    session_id = uuid.uuid5(context.run.id, f"{payload['who']}:{payload['agent']}:{payload['since']}")
    if session := Run.objects.filter(id=session_id).first():
        return session
    launcher = kind_named("session").launch
    assert launcher
    variables = {"player": payload["player"], "npc_id": payload["who"], "world": context.run.subject}
    launch = launcher(payload["agent"], {"variables": variables})
    with context.fenced() as run:
        context.require_active(run)
        return Run.objects.filter(id=session_id).first() or control.start(launch, id=session_id, parent=run)


def _prepare(session: Run, payload: Json) -> list[int]:
    """Hold the session to what is left of the world's tokens, and note where this turn begins."""
    Run.objects.filter(id=session.id).update(budget_tokens=F("total_tokens") + payload["tokens_left"])
    return [session.event_count, session.calls.order_by("-id").values_list("id", flat=True).first() or 0]


def _wait_for_turn(context: PartContext, session: Run, offset: int, message_id: str) -> Json | None:
    def turn_in(found: list[Event]) -> Json | None:
        ours = (
            event.data for event in found if event.kind == "status" and event.correlation_id == message_id
        )
        return next((data["turn"] for data in ours if "turn" in data), None)

    until = time.monotonic() + SECONDS
    while time.monotonic() < until:
        context.lease.check()
        session.refresh_from_db(fields=["status"])
        turn = turn_in(events.wait_for(session, offset, 1, lambda found: turn_in(found) is not None))
        if turn or session.finished:
            return turn
    return None
