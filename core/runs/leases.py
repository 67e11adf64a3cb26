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

from core import background, fast_sql, metrics
from core.runs.interrupts import Cancelled, LostLease
from core.runs.models import Part, Run, Status

log = logging.getLogger(__name__)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(eq=False)
class Lease:
    row: Run | Part
    renewed: float = field(default_factory=time.monotonic)
    lost: bool = False
    cancelled: bool = False

    @property
    def run_id(self) -> object:
        return self.row.run_id if isinstance(self.row, Part) else self.row.id

    def check(self) -> None:
        """Raise if the heartbeat has learnt that the work should stop. Costs no query."""
        if self.lost:
            raise LostLease
        if self.cancelled:
            raise Cancelled

    @property
    def mine(self) -> dict[str, Any]:
        return {"id": self.row.id, "generation": self.row.generation}

    def renew(self, skip_locked: bool = False) -> bool:
        held = {**self.mine, "lease_until__gte": EPOCH}  # one that was released stays so
        if renewed := fast_sql.update(type(self.row), held, skip_locked=skip_locked, lease_until=expiry()):
            self.renewed = time.monotonic()
        return renewed


_held: set[Lease] = set()
_beating = threading.Lock()


def expiry() -> datetime:
    return timezone.now() + timedelta(seconds=settings.REPERTORY_LEASE_SECONDS)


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
        background.every(min(0.4, settings.REPERTORY_LEASE_SECONDS / 4), heartbeat)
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
        held = {**lease.mine, "lease_until__gte": EPOCH}
        fast_sql.update(
            type(lease.row), held, add={"generation": 1, "attempts": -1}, lease_until=timezone.now()
        )
        lease.lost = True


def heartbeat() -> None:
    leases = list(_held)
    if not leases:
        return
    for lease in leases:
        # Never wait for a lock: one frozen process would then cost this one all its leases.
        due = time.monotonic() - lease.renewed > settings.REPERTORY_LEASE_SECONDS / 4
        if due and not lease.renew(skip_locked=True):
            lease.lost = not type(lease.row).objects.filter(**lease.mine).exists()
    statuses = dict(Run.objects.filter(id__in={lease.run_id for lease in leases}).values_list("id", "status"))
    for lease in leases:
        lease.lost |= lease.run_id not in statuses  # it was erased
        lease.cancelled = statuses.get(lease.run_id) == Status.CANCELLED  # type: ignore[call-overload]
