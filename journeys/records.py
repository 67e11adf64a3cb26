"""What a turn leaves behind: its events, and the rows that analytics and operators read."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from django.utils import timezone

from core import fast_sql
from core.matching.lexical import content_words
from core.matching.ranking import CLOSE_BY_MEANING
from core.runs import tallies
from core.runs.context import Step
from journeys.models import Customer, Miss, Session, Visit
from journeys.rules import commands
from journeys.rules.commands import Source, Understanding
from journeys.rules.context import Context
from journeys.rules.definition.release import is_hidden_journey
from journeys.rules.state import Update
from journeys.turn_events import VisitUpdate


def understood(step: Step, context: Context, understanding: Understanding) -> None:
    guidelines = [
        context.release.guidelines[each.number] for each in understanding.of(commands.ApplyGuideline)
    ]
    data = {
        "status": "understood",
        "rung": understanding.rung,
        "reason": understanding.reason + (" (cached)" if context.turn.cached else ""),
        "candidates": [{"journey": slug, "score": score} for slug, score in understanding.candidates.items()],
        "guidelines": [each.slug or each.condition for each in guidelines],
        "values": _values(understanding),
        "commands": [
            {"command": str(each), "source": each.source, "verified": each.source.verified}
            for each in understanding.commands
        ],
        "refused": [{"command": each.command, "why": each.why} for each in understanding.refused],
    }
    step.emit("status", data)
    if context.conversation.trial or step.replaying:
        return
    step.after(lambda: tallies.add(tallies.decisions_by(understanding.rung), step.run.subject))
    if miss := _miss(context, understanding):
        miss.session_id = step.run.id
        miss.agent = step.run.subject
        miss.event = UUID(context.turn.id)
        step.write(miss.save)


def _values(understanding: Understanding) -> dict[str, Any]:
    by_name = defaultdict(list)
    for command in understanding.of(commands.SetField):
        by_name[command.name].append(command.value)
    return {name: values[0] if len(values) == 1 else values for name, values in by_name.items()}


def _miss(context: Context, understanding: Understanding) -> Miss | None:
    """A message that an author could teach the agent: it needed the model, was refused, or meant nothing."""
    frame = context.frame
    here = {"journey": frame.journey, "state": frame.state} if frame else {}
    for start in understanding.of(commands.StartJourney):
        best = next(iter(understanding.candidates.items()), ("", 0))
        if start.source == Source.MODEL and (best[0] != start.journey or best[1] < CLOSE_BY_MEANING):
            return Miss(journey=start.journey, understood=True)
    for taken in understanding.of(commands.TakeTransition):
        if taken.source == Source.MODEL and {"journey": taken.journey, "state": taken.state} == here:
            return Miss(transition=taken.index, understood=True, **here)
    is_typed = understanding.reason != "a button"
    if is_typed and not understanding.commands and (frame or content_words(context.turn.text)):
        return Miss(**here)
    return None


def journey_updates(step: Step, context: Context) -> list[VisitUpdate]:
    """Report and store each journey that the turn touched."""
    reports = []
    for visit, update in context.turn.updates.items():
        if is_hidden_journey(update.journey):
            continue
        step.emit(
            "context_update",
            update.model_dump(mode="json", include={"journey", "status", "fields", "sources", "steps"}),
        )
        _store(step, visit, update)
        reports.append(
            VisitUpdate(
                visit=visit,
                journey=update.journey,
                status=update.status,
                length=update.length,
                passed=update.passed,
                fields=update.fields,
            )
        )
    return reports


def _store(step: Step, visit: str, update: Update) -> None:
    """A visit's row is made in its first turn, and later turns add to its path."""
    id = step.id_for(f"visit/{visit}")
    lines = "".join(f"{name}\n" for name in update.passed)
    values: dict[str, Any] = {"status": update.status, "updated_at": timezone.now()}
    if update.passed:
        values["state"] = update.passed[-1]
    if len(update.passed) == update.length:
        row = Visit(
            id=id,
            session_id=step.run.id,
            agent=step.run.subject,
            journey=update.journey,
            lines=lines,
            **values,
        )
        step.write(lambda: fast_sql.insert([row]))
    else:
        step.write(lambda: _extend(id, lines, **values))


def _extend(visit: UUID, lines: str, **values: Any) -> None:
    """Only its session's commit writes a visit, so nothing comes between the read and the write."""
    if row := fast_sql.first(Visit, only=("lines",), id=visit):
        fast_sql.update(Visit, {"id": visit}, lines=row.lines + lines, **values)


def note_unfinished(step: Step, unfinished: bool) -> None:
    step.write(lambda: fast_sql.update(Session, {"run_id": step.run.id}, unfinished=unfinished))


def customer_variables(name: str) -> dict[str, Any]:
    return Customer.objects.filter(name=name).values_list("variables", flat=True).first() or {}


def save_customer(name: str, changes: dict[str, Any]) -> None:
    """Only what changed is written, so that the customer's other sessions lose nothing."""
    customer = Customer.objects.select_for_update().get_or_create(name=name)[0]
    customer.variables |= changes
    customer.save(update_fields=["variables"])
