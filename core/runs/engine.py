"""Advancing a run or a part: claim, work, commit, go on."""

import contextlib
import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.db import connection, transaction
from django.dispatch import Signal
from django.utils import timezone

from core import fast_sql, metrics
from core.db import UNAVAILABLE, release_connection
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

# Sent with `step` when a kind's step has returned, before its commit, and never in a replay.
# A receiver may add to the commit with `step.write` and `step.after`.
stepped = Signal()


def advance(
    wakeup: Wakeup, take_over: bool = False, draining: Callable[[], bool] = lambda: False
) -> Wakeup | None:
    """Returns the wake-up of the one piece of work that follows, if the caller is to see to it.

    A chain of calls then stays in one worker, and never passes through the broker.
    """
    try:
        row = (
            fast_sql.first(Run, id=wakeup.id) if wakeup.table == "run" else fast_sql.first(Part, id=wakeup.id)
        )
        current_run.set(str(row.run_id if isinstance(row, Part) else wakeup.id))
        if isinstance(row, Run) and not take_over and affinity.passes_on(row):
            return None
        if row and leases.claim(row, take_over):
            with leases.hold(row) as lease:
                if isinstance(row, Run):
                    affinity.claimed(row)
                    return _advance_run(row, lease, draining)
                if run := fast_sql.first(Run, without=("state",), id=row.run_id):
                    row.run = run
                    return _advance_part(PartContext(run, lease))
    except LostLease:
        log.info("The lease on %s %s has moved on; nothing was written.", wakeup.table, wakeup.id)
    except UNAVAILABLE as error:
        connection.close()
        log.warning("The database is unavailable; %s %s will be swept up: %s", wakeup.table, wakeup.id, error)
    finally:
        current_run.set("")
        release_connection()
    return None


def _advance_run(run: Run, lease: leases.Lease, draining: Callable[[], bool]) -> Wakeup | None:
    until = time.monotonic() + SLICE_SECONDS
    if run.status == Status.QUEUED:
        fast_sql.update(Run, {"id": run.id, "status": Status.QUEUED}, status=Status.RUNNING)
    pending = True  # an input may have come between reading the row and claiming it
    while True:
        step = Step(run, lease, [])
        try:
            step.require_active(run)
            if run.attempts > MAX_ATTEMPTS:
                raise RuntimeError(GAVE_UP)
            if run.reason == COPYING:
                raise RuntimeError("The server stopped while it was making this fork. Fork the run again.")
            kind = kind_named(run.kind)
            if pending:
                step.inputs = fast_sql.select(Input, kind.batch, run_id=run.id, number__gte=run.consumed)
            with metrics.steps.labels(run.kind).time():
                kind.step(step)
                stepped.send(Step, step=step)
                if not _commit(step, lambda: time.monotonic() < until and not draining()):
                    return step.following
            pending = run.input_count > run.consumed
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


def _commit(step: Step, may_go_on: Callable[[], bool]) -> bool:
    """Store all that a step did, or nothing. Returns whether to take another under the same lease."""
    with step.fenced() as run:
        if run.finished:
            raise Cancelled
        now = timezone.now()
        _record(run, step)
        events.append(run, step.events)
        for change in step.writes:
            change()
        _store_parts(run, step.spawned)
        run.consumed += len(step.inputs)
        nudged = run.wake_at is not None or run.input_count > run.consumed
        run.busy, run.wake_at = step.busy or nudged, now if nudged else step.wake_at
        run.attempts, run.lease_until = 0, None
        if step.ending and not (step.yields and run.input_count > run.consumed):
            status.set_finished(run, *step.ending, state=step.state)
            return False
        if step.pausing and run.status in ACTIVE and not _resumed_meanwhile(run):
            status.set_paused(run, *step.pausing)
        if run.status not in ACTIVE:
            run.wake_at = None
        go_on = run.wake_at is not None and run.wake_at <= now and may_go_on()
        if go_on:
            run.attempts, run.lease_until, run.wake_at = 1, leases.expiry(), None
        status.save(run, state=step.state)
        wake(run)
        _wake_parts(step, run, keep_one=not go_on)
    for name in (*status.SAVED, "total_tokens", "llm_calls", "tool_calls", "budget_tokens", "budget_cost"):
        setattr(step.run, name, getattr(run, name))
    step.run.state, step.lease.renewed = step.state, time.monotonic()
    return go_on


def _record(run: Run, step: Step) -> None:
    """Keep what a replay needs to take the same step again."""
    if (step.inputs or step.events or step.observed) and not kind_named(run.kind).replay:
        commit = Commit(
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
    _store_parts(run, parts)
    for part in parts:
        wake(part)


def _store_parts(run: Run, parts: list[Part]) -> None:
    for part in parts:
        part.run = run
        part.wake_at = timezone.now()
        run.fans_out = True
    fast_sql.insert(parts)


def _wake_parts(step: Step, run: Run, keep_one: bool) -> None:
    for part in step.spawned:
        if keep_one and step.following is None and part.queue == run.queue:
            step.following = Wakeup.of(part)
        else:
            wake(part)


def _release(step: Step, error: str = "") -> None:
    """Let go of a run, keeping nothing of the step but its journal."""
    with step.fenced() as run:
        run.attempts, run.lease_until, run.busy = 0, None, run.wake_at is not None
        if run.status == Status.CANCELLED:
            step.keep_streamed(run)
        elif not run.finished and (error or _abandoned(run)):
            return status.set_finished(run, Status.FAILED if error else Status.CANCELLED, error=error)
        status.save(run)
        wake(run)


def _abandoned(run: Run) -> bool:
    return bool(run.ancestors) and Run.objects.filter(id__in=run.ancestors, status=Status.CANCELLED).exists()


def _advance_part(context: PartContext) -> Wakeup | None:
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
    with context.fenced() as run:
        if run.finished:
            _drop(context, run)
            return None
        fast_sql.delete(Part, part.id)
        # With another's lease on the run, that worker sees the input before it lets go.
        follows = part.queue == run.queue and run.status in ACTIVE and not run.lease_until
        status.add_input(run, "part", {"key": part.key, "name": part.name, **outcome}, quietly=follows)
        status.save(run)
    return Wakeup.of(run) if follows else None


def _park(context: PartContext) -> None:
    with context.fenced() as run:
        if run.finished:
            return _drop(context, run)
        part = run.parts.get(id=context.part.id)
        # An answer or a resume that came while the part was at work has left a wake-up time.
        part.attempts, part.lease_until, part.parked = 0, None, part.wake_at is None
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
    text = str(error) if type(error) is RuntimeError else f"{type(error).__name__}: {error}"
    return text[: settings.REPERTORY_MAX_MESSAGE_CHARACTERS]
