"""Advancing a run or a part: claim, work, commit, go on."""

import contextlib
import logging
import time
from collections.abc import Callable
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction
from django.dispatch import Signal
from django.utils import timezone

from core import fast_sql, metrics
from core.db import UNAVAILABLE, as_stored, release_connection
from core.errors import Conflict
from core.jsonutil import clean
from core.logs import current_run
from core.runs import affinity, control, events, leases, status
from core.runs.context import Context, PartContext, Step
from core.runs.interrupts import BudgetSpent, Cancelled, LostLease, Paused, Suspended
from core.runs.kinds import kind_named
from core.runs.models import ACTIVE, COPYING, Commit, Input, Part, Run, Status
from core.runs.wakeups import Wakeup, wake

log = logging.getLogger(__name__)
SLICE_SECONDS = 2.0
MAX_ATTEMPTS = 6
GAVE_UP = f"The worker stopped {MAX_ATTEMPTS} times in the middle of this step, so it is not tried again."
# What the next step under the same lease must see of the row as it was committed.
REFRESHED = (*status.SAVED, "total_tokens", "llm_calls", "tool_calls", "budget_tokens", "budget_cost")

# Sent with `step` when a kind's step has returned, before its commit, and never in a replay.
# A receiver may add to the commit with `step.write` and `step.after`.
stepped = Signal()


def advance(wakeup: Wakeup, take_over: bool = False, draining: Callable[[], bool] = lambda: False) -> None:
    """Work on what is due, and for a short while on whatever follows from it.

    A step's commit can lease a new part to this thread, and a part's commit can lease it the run.
    So a chain of calls needs neither the broker nor a separate claim for each link.
    """
    until = time.monotonic() + SLICE_SECONDS

    def may_go_on() -> bool:
        return time.monotonic() < until and not draining()

    try:
        row = _claim(wakeup, take_over)
        while row:
            wakeup = Wakeup.of(row)
            with leases.hold(row) as lease:
                current_run.set(str(lease.run_id))
                if isinstance(row, Run):
                    row = _advance_run(row, lease, may_go_on)
                else:
                    row = _advance_part(PartContext(row.run, lease), may_go_on)
    except LostLease:
        log.info("The lease on %s %s has moved on; nothing was written.", wakeup.table, wakeup.id)
    except UNAVAILABLE as error:
        connection.close()
        log.warning("The database is unavailable; %s %s will be swept up: %s", wakeup.table, wakeup.id, error)
    finally:
        current_run.set("")
        release_connection()


def _claim(wakeup: Wakeup, take_over: bool) -> Run | Part | None:
    if wakeup.table == "run":
        return _claim_run(UUID(wakeup.id), take_over)
    return _claim_part(UUID(wakeup.id), take_over)


def _claim_run(id: UUID, take_over: bool) -> Run | None:
    current_run.set(str(id))
    run = fast_sql.first(Run, id=id)
    if run is None or (not take_over and affinity.passes_on(run)):
        return None
    if not leases.claim(run, take_over):
        return None
    affinity.claimed(run)
    if run.status == Status.QUEUED:
        fast_sql.update(Run, {"id": run.id, "status": Status.QUEUED}, status=Status.RUNNING)
    return run


def _claim_part(id: UUID, take_over: bool) -> Part | None:
    part = fast_sql.first(Part, id=id)
    if part is None:
        return None
    current_run.set(str(part.run_id))
    if not leases.claim(part, take_over):
        return None
    run = fast_sql.first(Run, without=("state",), id=part.run_id)
    if run is None:  # it was erased just now
        return None
    part.run = run
    return part


def _advance_run(run: Run, lease: leases.Lease, may_go_on: Callable[[], bool]) -> Part | None:
    """Take steps while there is work. Returns a new part, if one was leased to this thread."""
    has_inputs = True  # one may have come between reading the row and claiming it
    while True:
        step = Step(run, lease, [])
        try:
            step.require_active(run)
            if run.attempts > MAX_ATTEMPTS:
                raise RuntimeError(GAVE_UP)
            if run.reason == COPYING:
                raise RuntimeError("The server stopped while it was making this fork. Fork the run again.")
            kind = kind_named(run.kind)
            if has_inputs:
                step.inputs = fast_sql.select(Input, kind.batch, run_id=run.id, number__gte=run.consumed)
            with metrics.steps.labels(run.kind).time():
                kind.step(step)
                stepped.send(Step, step=step)
                following = _commit(step, may_go_on)
            if not isinstance(following, Run):
                return following
            has_inputs = run.input_count > run.consumed
        except (Suspended, Paused, Cancelled):
            _release(step)
            return None
        except BudgetSpent as spent:
            _release(step, _pause_for_budget(step, spent))
            return None
        except UNAVAILABLE:
            raise
        except Exception as error:
            log.exception("Run %s failed", run.id)
            _release(step, explain(error))
            return None
        finally:
            step.writes.clear()  # they refer to the step, which would otherwise wait for the garbage collector


def _commit(step: Step, may_go_on: Callable[[], bool]) -> Run | Part | None:
    """Store all that a step did, or nothing. Returns what this thread holds the lease of afterwards."""
    following: Run | Part | None = None
    with step.fenced() as run:
        if run.finished:
            raise Cancelled
        now = timezone.now()
        _record(run, step)
        events.append(run, step.events)
        for change in step.writes:
            change()
        run.consumed += len(step.inputs)
        run.attempts = 0
        run.lease_until = None
        has_inputs = run.input_count > run.consumed
        if has_inputs or run.wake_at is not None:  # something came while the step was at work
            run.busy = True
            run.wake_at = now
        else:
            run.busy = step.busy
            run.wake_at = step.wake_at
        if step.ending and not (step.ends_unless_input and has_inputs):
            status.set_finished(run, *step.ending, state=step.state)
            return None
        if step.pausing and run.status in ACTIVE and not _resumed_meanwhile(run):
            status.set_paused(run, *step.pausing)
        if run.status not in ACTIVE:
            run.wake_at = None
        elif may_go_on():
            following = _keep_working(run, step.spawned, now)
        spawn(run, step.spawned)
        if isinstance(following, Part):
            following.payload = as_stored(following.payload)  # which is what it sees if it is redone
        status.save(run, state=step.state)
        wake(run)
    for name in REFRESHED:
        setattr(step.run, name, getattr(run, name))
    step.run.state = step.state
    step.lease.renewed = time.monotonic()
    return following


def _keep_working(run: Run, new_parts: list[Part], now: datetime) -> Run | Part | None:
    """Keep the run if it is due again, or else take one of its new parts. The caller stores the change."""
    if run.wake_at is not None and run.wake_at <= now:
        leases.extend(run)
        return run
    for part in new_parts:
        if part.queue == run.queue:  # this worker may not serve another queue
            leases.take(part)
            return part
    return None


def _record(run: Run, step: Step) -> None:
    """Keep what a replay needs to take the same step again."""
    if (step.inputs or step.events or step.observed) and not kind_named(run.kind).replay:
        commit = fast_sql.new(
            Commit,
            run_id=run.id,
            number=run.step_count,
            inputs=len(step.inputs),
            offset=run.event_count,
            events=len(step.events),
            seen=[getattr(step.run, name) for name in Commit.SEEN],
            observed=step.observed,
        )
        fast_sql.insert([commit])
    run.step_count += 1


def _resumed_meanwhile(run: Run) -> bool:
    return run.inputs.filter(number__gte=run.consumed, kind="resume").exists()


def spawn(run: Run, parts: list[Part]) -> None:
    """Store new parts, and wake those that are not leased already."""
    for part in parts:
        part.run = run
        if not part.lease_until:
            part.wake_at = timezone.now()
        run.fans_out = True
    fast_sql.insert(parts)
    for part in parts:
        wake(part)


def _release(step: Step, error: str = "") -> None:
    """Let go of a run, keeping nothing of the step but its journal."""
    with step.fenced() as run:
        run.attempts = 0
        run.lease_until = None
        run.busy = run.wake_at is not None
        if run.status == Status.CANCELLED:
            step.keep_streamed(run)
        elif not run.finished and error:
            return status.set_finished(run, Status.FAILED, error=error)
        elif not run.finished and _has_cancelled_ancestor(run):
            return status.set_finished(run, Status.CANCELLED)
        status.save(run)
        wake(run)


def _has_cancelled_ancestor(run: Run) -> bool:
    return bool(run.ancestors) and Run.objects.filter(id__in=run.ancestors, status=Status.CANCELLED).exists()


def _advance_part(context: PartContext, may_go_on: Callable[[], bool]) -> Run | None:
    """Do a part's work. Returns its run, if that was leased to this thread."""
    part = context.part
    try:
        context.require_active(context.run)
        if part.attempts > MAX_ATTEMPTS:
            raise RuntimeError(GAVE_UP)
        outcome = {"result": clean(kind_named(context.run.kind).parts[part.name](context))}
    except (Suspended, Paused, Cancelled):
        _park(context)
        return None
    except BudgetSpent as spent:
        if not (error := _pause_for_budget(context, spent)):
            _park(context)
            return None
        outcome = {"error": error}
    except UNAVAILABLE:
        raise
    except Exception as problem:
        log.exception("Part %s of run %s failed", part.key, part.run_id)
        outcome = {"error": explain(problem)}
    return _commit_part(context, {"key": part.key, "name": part.name, **outcome}, may_go_on)


def _commit_part(context: PartContext, report: dict[str, Any], may_go_on: Callable[[], bool]) -> Run | None:
    """Replace a part with the input that reports its outcome."""
    with context.fenced() as run:
        if run.finished:
            _drop(context, run)
            return None
        fast_sql.delete(Part, context.part.id)
        # With another's lease on the run, that worker sees the input before it lets go.
        is_free = run.status in ACTIVE and not run.lease_until
        belongs_here = run.queue == context.part.queue and not affinity.applies(run)
        if not (is_free and belongs_here and may_go_on()):
            status.add_input(run, "part", report)
            status.save(run)
            return None
        leases.take(run)
        status.add_input(run, "part", report)
        run.wake_at = None  # the input made it due, and this thread is about to see to that
        status.save(run, generation=run.generation)
        fast_sql.load(run, "state")
    return run


def _park(context: PartContext) -> None:
    with context.fenced() as run:
        if run.finished:
            return _drop(context, run)
        part = run.parts.get(id=context.part.id)
        part.attempts = 0
        part.lease_until = None
        # An answer or a resume that came while the part was at work has left a wake-up time.
        part.parked = part.wake_at is None
        part.save(update_fields=["attempts", "lease_until", "parked"])
        wake(part)
        status.save(run)


def _drop(context: Context, run: Run) -> None:
    Part.objects.filter(id=context.lease.row.id).delete()
    context.keep_streamed(run)
    status.save(run)


def _pause_for_budget(context: Context, spent: BudgetSpent) -> str:
    """Pause the run whose budget it is. Returns an error instead if that kind never pauses."""
    owner = Run.objects.only("kind").get(id=spent.run_id)
    if not kind_named(owner.kind).pauses_at_budget:
        return "The budget is spent."
    with contextlib.suppress(Conflict), transaction.atomic():
        if status.lock(owner.id).budget_spent:
            control.pause(owner.id, "budget", "The budget is spent. Raise it to go on.")
            return ""
    row = context.lease.row  # the budget was raised in the meantime, so the work is due again
    type(row).objects.filter(id=row.id).update(wake_at=timezone.now())
    return ""


def explain(error: Exception) -> str:
    text = str(error)
    if type(error) is not RuntimeError:
        text = f"{type(error).__name__}: {text}"
    return text[: settings.REPERTORY_MAX_MESSAGE_CHARACTERS]
