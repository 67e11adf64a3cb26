"""The journal: calls stored as soon as they end, so that redone work neither pays nor acts twice."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.conf import settings
from django.db import connection

from core import fast_sql, metrics
from core.db import UNAVAILABLE
from core.runs.context import Context
from core.runs.interrupts import BudgetSpent, Cancelled, LostLease
from core.runs.models import Call, Part, Run, Status

T = TypeVar("T")
INTENT = ("run_id", "key", "kind", "name", "purpose", "request", "created_at")  # stored when a call begins


def find(context: Context, key: str) -> Call | None:
    call = fast_sql.first(Call, run_id=context.journal_id, key=context.journal_key(key))
    if call:
        context.calls.append(call)
    return call


def new(context: Context, key: str, **fields: Any) -> Call:
    context.before_call(key, fields.get("kind", "model"))
    return fast_sql.new(Call, run_id=context.run.id, key=context.full_key(key), **fields)


def begin(context: Context, call: Call) -> None:
    """Write the intent to act. A worker that has lost its lease gets no further than this."""
    with context.fenced(briefly=True) as run:
        context.require_active(run)
        fast_sql.save(call)
        _charge(context.run, tool_calls=1)
    context.calls.append(call)


def record(context: Context, call: Call) -> None:
    """Store an outcome. It has been paid for, so a database that is restarting is waited for."""
    fresh = call.pk is None
    tries = int(settings.REPERTORY_LEASE_SECONDS * 2)
    for number in itertools.count():
        try:
            with context.fenced(briefly=True):
                if not (number and _was_stored(call)):
                    if fresh:
                        call.pk = None  # a try that was rolled back may have given it one
                    _store(context.run, call)
            break
        except UNAVAILABLE:
            if number >= tries:
                raise
            connection.close()
            context.sleep(0.5)
    _count(call)
    if fresh:
        context.calls.append(call)


def _was_stored(call: Call) -> bool:
    """A commit may have succeeded although its answer was lost."""
    return Call.objects.filter(pk=call.pk, run_id=str(call.run_id), key=call.key, status=call.status).exists()


def _store(run: Run, call: Call) -> None:
    fast_sql.save(call, unchanged=INTENT)
    if call.kind == "model":
        unpriced = call.tokens if call.cost is None else 0
        _charge(
            run, llm_calls=1, total_tokens=call.tokens, priced_cost=call.cost or 0, unpriced_tokens=unpriced
        )


def _charge(run: Run, **amounts: float) -> None:
    for run_id in [run.id, *run.ancestors]:
        fast_sql.update(Run, {"id": run_id}, add=amounts)


def _count(call: Call) -> None:
    if call.kind != "value":
        metrics.calls.labels(call.kind, call.name, call.status).observe(call.seconds)
    if call.kind == "model":
        metrics.tokens.labels(call.name).inc(call.tokens)
        metrics.cost.labels(call.name).inc(max(call.cost or 0, 0))


def once(context: Context, key: str, compute: Callable[[], T]) -> T:
    """Journal a plain value that would differ if the work were redone, such as the time."""
    call = find(context, key)
    if not call:
        call = new(context, key, kind="value", status=Call.Outcome.SUCCEEDED)
        call.response = compute()
        record(context, call)
    return call.response


@dataclass
class Allowance:
    """What is left of the tightest budgets above a call."""

    tokens: int | None
    cost: float | None


def allowance(context: Context) -> Allowance:
    """Check, just before a model call, that it may start; raise if not."""
    ids = [context.run.id, *context.run.ancestors]
    own, *above = [fast_sql.first(Run, without=("state", "result"), id=id) for id in ids]
    ancestors = [run for run in above if run]
    if any(run.status == Status.CANCELLED for run in ancestors):
        raise Cancelled
    if own is None or not _still_held(context, own):
        raise LostLease
    context.require_active(own)
    family = [own, *ancestors]
    if spent := [run for run in family if run.budget_spent]:
        raise BudgetSpent(spent[-1].id)  # the highest, since pausing it pauses those below
    tokens = [run.budget_tokens - run.total_tokens for run in family if run.budget_tokens is not None]
    costs = [run.budget_cost - run.priced_cost for run in family if run.budget_cost is not None]
    return Allowance(min(tokens, default=None), min(costs, default=None))


def _still_held(context: Context, run: Run) -> bool:
    if context.part:
        return fast_sql.exists(Part, **context.lease.mine)
    return run.generation == context.run.generation
