"""Leases: who may work on a run or part, and the heartbeat that keeps that true."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from core import background, fast_sql, metrics, waits
from core.runs.interrupts import Cancelled, LostLease
from core.runs.models import Part, Run, Status

log = logging.getLogger(__name__)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
RENEWED_AT_ONCE = 200
HEARTBEAT_SECONDS = 0.4
YOUNG_SECONDS = 0.05


@dataclass(eq=False)
class Lease:
    row: Run | Part
    began: float = field(default_factory=time.monotonic)
    renewed: float = field(default_factory=time.monotonic)
    checked: float = 0  # when its run's status was last read
    lost: bool = False
    cancelled: bool = False

    @property
    def run_id(self) -> UUID:
        if isinstance(self.row, Part):
            return self.row.run_id
        return self.row.id

    def check(self) -> None:
        """Raise if the heartbeat has learnt that the work should stop. Costs no query."""
        if self.lost:
            raise LostLease
        if self.cancelled:
            raise Cancelled

    @property
    def mine(self) -> dict[str, Any]:
        return {"id": self.row.id, "generation": self.row.generation}

    @property
    def held(self) -> dict[str, Any]:
        return {**self.mine, "lease_until__gte": EPOCH}  # one that was released stays so

    @property
    def is_due(self) -> bool:
        """Whether it is time to renew it."""
        return time.monotonic() - self.renewed > settings.REPERTORY_LEASE_SECONDS / 4

    def confirm(self) -> bool:
        """Whether it still holds. If so the row is locked, so it holds until the transaction ends."""
        if self.is_due:
            return self.renew()
        return fast_sql.exists(type(self.row), lock=True, **self.held)

    def renew(self) -> bool:
        if renewed := fast_sql.update(type(self.row), self.held, lease_until=expiry()):
            self.renewed = time.monotonic()
        return renewed


_held: set[Lease] = set()
_beating = threading.Lock()


def expiry() -> datetime:
    return timezone.now() + timedelta(seconds=settings.REPERTORY_LEASE_SECONDS)


def take(row: Run | Part) -> None:
    """Lease a row that is new, or that is free and locked by this transaction. The caller stores it."""
    row.generation += 1
    extend(row)


def extend(row: Run | Part) -> None:
    """Keep a row for a new piece of work. The caller stores it."""
    row.attempts = 1
    row.lease_until = expiry()
    row.wake_at = None


def claim(row: Run | Part, take_over: bool) -> bool:
    """Take the lease on a row as it was just read. Only a sweep takes over one that ran out."""
    now = timezone.now()
    if row.lease_until:
        if not take_over or row.lease_until > now:
            return False
    elif row.wake_at is None or row.wake_at > now:
        return False
    # Every commit changes lease_until, so a match also proves that the state just read is current.
    unchanged = {"id": row.id, "generation": row.generation, "lease_until": row.lease_until}
    taken = {
        "generation": row.generation + 1,
        "attempts": row.attempts + 1,
        "lease_until": expiry(),
        "wake_at": None,
    }
    # A sweep comes again, so it does not wait for a row that a frozen process has locked.
    if not fast_sql.update(type(row), unchanged, skip_locked=take_over, **taken):  # type: ignore[arg-type]
        return False
    if row.lease_until:
        metrics.takeovers.labels(row.queue).inc()
        log.info("Taking over %s %s, whose worker stopped.", row._meta.model_name, row.id)
    elif row.wake_at:
        metrics.waits.labels(row.queue).observe((now - row.wake_at).total_seconds())
    vars(row).update(taken)
    return True


@contextlib.contextmanager
def hold(row: Run | Part) -> Iterator[Lease]:
    if _beating.acquire(blocking=False):
        background.every(min(HEARTBEAT_SECONDS, settings.REPERTORY_LEASE_SECONDS / 4), heartbeat)
    lease = Lease(row)
    _held.add(lease)
    try:
        yield lease
    finally:
        _held.discard(lease)


def held_here() -> set[UUID]:
    return {lease.row.id for lease in list(_held) if not lease.lost}


def surrender() -> None:
    """Give up the work in hand, so that another worker need not wait for the leases to run out."""
    for lease in list(_held):
        fast_sql.update(
            type(lease.row), lease.held, add={"generation": 1, "attempts": -1}, lease_until=timezone.now()
        )
        lease.lost = True


def heartbeat() -> None:
    # Most steps are over in a few milliseconds, and need neither renewing nor news of a cancel.
    leases = [lease for lease in list(_held) if time.monotonic() - lease.began > YOUNG_SECONDS]
    if not leases:
        return
    for model in (Run, Part):
        due = [lease for lease in leases if isinstance(lease.row, model) and lease.is_due]
        for start in range(0, len(due), RENEWED_AT_ONCE):
            _renew_together(model, due[start : start + RENEWED_AT_ONCE])
    # At every beat, unless hundreds of steps are waiting.
    since = time.monotonic() - waits.interval(HEARTBEAT_SECONDS) + HEARTBEAT_SECONDS
    if unchecked := [lease for lease in leases if lease.checked <= since]:
        _check_runs(unchecked)


def _check_runs(leases: list[Lease]) -> None:
    """Learn which runs were cancelled or erased."""
    statuses = dict(Run.objects.filter(id__in={lease.run_id for lease in leases}).values_list("id", "status"))
    for lease in leases:
        lease.lost |= lease.run_id not in statuses
        lease.cancelled = statuses.get(lease.run_id) == Status.CANCELLED
        lease.checked = time.monotonic()


def _renew_together(model: type[Run | Part], leases: list[Lease]) -> None:
    """In one statement, or a busy worker could not renew a thousand before they ran out."""
    began = time.monotonic()
    until = expiry()
    # It never waits for a lock: one frozen process would then cost this one all its leases.
    fast_sql.update_each(model, [lease.held for lease in leases], lease_until=until)
    rows = model.objects.filter(id__in=[lease.row.id for lease in leases])
    found = rows.values_list("id", "generation", "lease_until")
    expiries = {(id, generation): lease_until for id, generation, lease_until in found}
    for lease in leases:
        key = (lease.row.id, lease.row.generation)
        if key not in expiries:
            lease.lost = True
        elif expiries[key] == until:
            lease.renewed = began
