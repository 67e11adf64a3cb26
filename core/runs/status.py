"""Changing a run under its row lock.

Locks are taken upwards only: a run, then its parts, then its ancestors. Whatever goes down the
tree (cancelling, pausing, resuming) takes a transaction for each run.
"""

from operator import attrgetter
from typing import Any
from uuid import UUID

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from core import fast_sql
from core.errors import NotFound
from core.jsonutil import clean_text
from core.runs import events
from core.runs.models import ACTIVE, UNFINISHED, Event, Input, Part, Run, Status
from core.runs.wakeups import wake

# Sent inside the transaction: `changed` with `run` when it pauses, resumes or finishes; `asked` with `question`.
changed = Signal()
asked = Signal()
answering = Signal()  # with `question` and `reply`, before that is stored; a receiver may raise a `Refusal`
needs_person = Signal()  # with `run` and `reason`: something went wrong that an operator should see

SAVED = (
    "status", "reason", "busy", "fans_out", "event_count", "input_count", "consumed", "wake_at", "lease_until",
    "attempts", "step_count",
)  # fmt: skip
_saved_values = attrgetter(*SAVED)


def lock(run_id: UUID | str, only: tuple[str, ...] = ()) -> Run:
    if run := fast_sql.first(Run, only=only, without=("state", "result"), lock=True, id=run_id):
        return run
    raise NotFound(f"There is no run {run_id}.")


def save(run: Run, **more: Any) -> None:
    """Store a locked run, first working out whether it is running or waiting."""
    before = run.status
    awaits_first_claim = run.status == Status.QUEUED and run.busy and not run.generation
    if run.status in ACTIVE and not awaits_first_claim:
        is_working = run.busy or _has_work_below(run)
        run.status = Status.RUNNING if is_working else Status.WAITING
    values = dict(zip(SAVED, _saved_values(run), strict=True))
    fast_sql.update(Run, {"id": run.id}, **values, **more, updated_at=timezone.now())
    events.announce(run)
    if run.parent_id and run.status != before:
        save(lock(run.parent_id))


def _has_work_below(run: Run) -> bool:
    return run.fans_out and (
        fast_sql.exists(Part, run_id=run.id, parked=False)
        or run.children.filter(status__in=[Status.QUEUED, Status.RUNNING]).exists()
    )


def note(run: Run, /, **data: Any) -> None:
    events.append(run, [fast_sql.new(Event, kind="status", source="system", data=data)])


def make_due(run: Run) -> None:
    run.busy = True
    if run.status in ACTIVE:
        run.wake_at = timezone.now()
        wake(run)


def add_input(
    run: Run, kind: str, data: dict[str, Any], id: UUID | None = None, outside: bool = False
) -> Input:
    row = fast_sql.new(Input, run_id=run.id, number=run.input_count, kind=kind, data=data, outside=outside)
    row.id = id or row.id
    fast_sql.insert([row])
    run.input_count += 1
    make_due(run)
    return row


def unpark(run: Run, part_id: UUID | None = None) -> None:
    """Have one of the run's parts, or all, look again at what they wait for.

    One that is at work counts too: it may have seen a pause, and be about to park.
    """
    parts = run.parts.all()
    if part_id:
        parts = parts.filter(id=part_id)
    for part in parts:
        part.wake_at = timezone.now()
        Part.objects.filter(id=part.id).update(parked=False, wake_at=part.wake_at)
        wake(part)


def set_paused(run: Run, reason: str, message: str = "") -> None:
    run.status = Status.PAUSED
    run.reason = reason
    run.wake_at = None
    note(run, status=run.status, reason=reason, message=message)
    save(run)
    changed.send(Run, run=run)
    if run.parent_id:
        save(lock(run.parent_id))


def set_finished(run: Run, status: str, result: Any = None, error: str = "", **more: Any) -> None:
    run.status = status
    run.reason = ""
    run.busy = False
    run.wake_at = None
    run.result = result
    run.error = clean_text(error)
    run.questions.filter(open=True).update(open=False)
    if run.fans_out:
        parts = run.parts.all()
        if status == Status.CANCELLED:
            # A part that is at work keeps its row, so that it can store what it had streamed.
            parts = parts.filter(lease_until=None)
        parts.delete()
        transaction.on_commit(lambda: cancel_children(run.id))
    if error:
        note(run, status=status, error=run.error)
    else:
        note(run, status=status)
    save(run, result=result, error=run.error, **more)
    changed.send(Run, run=run)
    if run.parent_id:
        _tell_parent(run, lock(run.parent_id))


def _tell_parent(child: Run, parent: Run) -> None:
    if parent.finished:
        return
    if child.parent_part:
        unpark(parent, child.parent_part)
    else:
        add_input(parent, "child", {"run": str(child.id), "status": child.status})
    save(parent)


def cancel_children(run_id: UUID) -> None:
    for child_id in Run.objects.filter(parent_id=run_id, status__in=UNFINISHED).values_list("id", flat=True):
        with transaction.atomic():
            if not (child := lock(child_id)).finished:
                set_finished(child, Status.CANCELLED)
