"""Leases: who may work on a run or part, and the heartbeat that keeps that true."""

import contextlib
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from core import background
from core.runs.interrupts import Cancelled, LostLease
from core.runs.models import Part, Run, Status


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

    def renew(self) -> bool:
        mine = type(self.row).objects.filter(id=self.row.id, generation=self.row.generation)
        self.renewed = time.monotonic()
        return bool(mine.exclude(lease_until=None).update(lease_until=expiry()))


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
    unchanged = type(row).objects.filter(id=row.id, generation=row.generation, lease_until=row.lease_until)
    row.generation, row.attempts, row.lease_until, row.wake_at = (
        row.generation + 1,
        row.attempts + 1,
        expiry(),
        None,
    )
    return bool(
        unchanged.update(
            generation=row.generation, attempts=row.attempts, lease_until=row.lease_until, wake_at=None
        )
    )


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


def heartbeat() -> None:
    leases = list(_held)
    if not leases:
        return
    for lease in leases:
        # One row a statement: a statement that locked several could deadlock with a child's commit.
        if time.monotonic() - lease.renewed > settings.REPERTORY_LEASE_SECONDS / 4 and not lease.renew():
            lease.lost = True
    statuses = dict(Run.objects.filter(id__in={lease.run_id for lease in leases}).values_list("id", "status"))
    for lease in leases:
        lease.cancelled = statuses.get(lease.run_id) == Status.CANCELLED  # type: ignore[call-overload]
