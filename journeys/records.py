"""What a turn leaves behind: its events, and the rows that analytics and operators read."""

from typing import Any

from django.db.models import F, TextField, Value
from django.db.models.functions import Concat
from django.utils import timezone

from core.runs import tallies
from core.runs.context import Step
from journeys.models import Customer, Miss, Visit
from journeys.rules.conversation import Update
from journeys.rules.decision import Decision
from journeys.rules.definition.release import is_aside
from journeys.rules.scene import Scene


def understood(step: Step, scene: Scene, decision: Decision) -> None:
    guidelines, frame = scene.script.guidelines, scene.talk.frame
    data = {
        "status": "understood",
        "rung": decision.rung,
        "reason": decision.reason + (" (cached)" if scene.turn.cached else ""),
        "candidates": [{"journey": slug, "score": score} for slug, score in decision.candidates.items()],
        "guidelines": [guidelines[n].slug or guidelines[n].condition for n in decision.guidelines],
        "values": {**decision.reading.several, **decision.reading.values},
    }
    step.emit("status", data)
    if scene.talk.trial or step.replaying:
        return
    step.after(lambda: tallies.add(f"decision.{decision.rung}", step.run.subject))
    by_model = decision.rung == "model" and (bool(decision.start) or decision.edge is not None)
    if (by_model and decision.start != decision.heard) or decision.missed(frame is not None):
        place = (
            {"journey": frame.journey, "state": frame.state}
            if frame and not decision.start
            else {"journey": decision.start}
        )
        values = {"agent": step.run.subject, "transition": decision.edge, "understood": by_model, **place}
        event = scene.turn.id
        step.write(lambda: Miss.objects.create(session_id=step.run.id, event=event, **values))


def journey_updates(step: Step, scene: Scene) -> list[dict[str, Any]]:
    """Report and store each journey that the turn touched."""
    reports = []
    for visit, update in scene.turn.updates.items():
        if is_aside(update.journey):
            continue
        step.emit("context_update", update.model_dump(include={"journey", "status", "fields", "steps"}))
        _store(step, visit, update)
        reports.append({"visit": visit, **update.model_dump(exclude={"steps"})})
    return reports


def _store(step: Step, visit: str, update: Update) -> None:
    lines, id = "".join(f"{name}\n" for name in update.passed), step.id_for(f"visit/{visit}")
    values: dict[str, Any] = {"status": update.status, "updated_at": timezone.now()}
    values |= {"state": update.passed[-1]} if update.passed else {}
    if len(update.passed) == update.length:
        whose = {"session_id": step.run.id, "agent": step.run.subject, "journey": update.journey}
        step.write(lambda: Visit.objects.create(id=id, lines=lines, **whose, **values))
    else:
        longer = Concat(F("lines"), Value(lines), output_field=TextField())
        step.write(lambda: Visit.objects.filter(id=id).update(lines=longer, **values))


def customer_variables(name: str) -> dict[str, Any]:
    return Customer.objects.filter(name=name).values_list("variables", flat=True).first() or {}


def save_customer(name: str, changes: dict[str, Any]) -> None:
    """Only what changed is written, so that the customer's other sessions lose nothing."""
    customer = Customer.objects.select_for_update().get_or_create(name=name)[0]
    customer.variables |= changes
    customer.save(update_fields=["variables"])
