"""The time limit, which does not count pauses or waits for people."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from core.runs import journal
from core.runs.models import FINISHED, Event, Run
from orchestration.execution.writer import Writer

LONGEST_NAP = 900


def set_alarm(writer: Writer) -> None:
    age = (timezone.now() - writer.step.run.created_at).total_seconds()
    writer.step.wake_in(max(0, writer.options.task_timeout_secs + writer.progress.waited - age), idle=True)


def is_up(writer: Writer) -> bool:
    """Asked when the alarm rings. If people took some of the time, the alarm moves on by as much."""
    writer.progress.looks += 1
    age, waited, waiting = journal.once(
        writer.step, f"clock/{writer.progress.looks}", lambda: _look(writer.step.run)
    )
    # While the wait lasts, look ever less often. The next look corrects whatever was granted too much.
    writer.progress.waited = waited + (min(waited / 4 + 0.25, LONGEST_NAP) if waiting else 0)
    return not waiting and age - waited >= writer.options.task_timeout_secs


def _look(run: Run) -> tuple[float, float, bool]:
    """The run's age, how much of it people took, and whether they still do."""
    now = timezone.now()
    waited = 0.0
    since: datetime = now
    holds: set[tuple[UUID, str]] = set()
    notes = Event.objects.filter(run_id__in=_family(run), kind="status").order_by("created_at", "offset")
    for run_id, data, time in notes.values_list("run_id", "data", "created_at"):
        if holds:
            waited += (time - since).total_seconds()
        since = time
        holds = _holds_after(holds, run_id, data)
    if holds:
        waited += (now - since).total_seconds()
    return (now - run.created_at).total_seconds(), waited, bool(holds)


def _holds_after(holds: set[tuple[UUID, str]], run_id: UUID, note: dict[str, Any]) -> set[tuple[UUID, str]]:
    status = note.get("status")
    if status == "waiting" and isinstance(note.get("question"), dict):
        return holds | {(run_id, note["question"]["id"])}
    if status == "paused":
        return holds | {(run_id, "pause")}
    if status == "answered" or note.get("reason") == "resumed":
        return holds - {(run_id, note.get("question", "pause"))}
    return {hold for hold in holds if hold[0] != run_id} if status in FINISHED else holds


def _family(run: Run) -> list[UUID]:
    ids = level = [run.id]
    while level := list(Run.objects.filter(parent_id__in=level).values_list("id", flat=True)):
        ids = ids + level
    return ids
