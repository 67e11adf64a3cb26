"""A model's concurrency cap, held across the fleet by leased rows."""

import contextlib
import time
import uuid
from collections.abc import Callable, Iterator

from django.conf import settings
from django.utils import timezone

from core.db import release_connection
from core.llm.models import Slot
from core.llm.targets import Target
from core.llm.wire import Fault
from core.runs.leases import expiry


@contextlib.contextmanager
def slot(target: Target, deadline: float, check: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Wait for a place. Yields `check` with the place's renewal added, to be called while working."""
    if not target.concurrency:
        yield check
        return
    holder, renewed = uuid.uuid4(), time.monotonic()
    while not _take(target.name, target.concurrency, holder):
        check()
        if time.monotonic() > deadline:
            raise Fault(
                "timeout", f"All {target.concurrency} calls that {target.name} allows at once stayed in use."
            )
        release_connection()
        time.sleep(0.05)

    def keep() -> None:
        nonlocal renewed
        check()
        if time.monotonic() - renewed > settings.REPERTORY_LEASE_SECONDS / 4:
            renewed = time.monotonic()
            Slot.objects.filter(holder=holder).update(until=expiry())

    try:
        yield keep
    finally:
        Slot.objects.filter(holder=holder).update(holder=None, until=timezone.now())


def _take(model: str, cap: int, holder: uuid.UUID) -> bool:
    now, slots = timezone.now(), Slot.objects.filter(model=model)
    taken = dict(slots.values_list("number", "until"))
    for number in range(cap):
        if number not in taken:
            Slot.objects.bulk_create([Slot(model=model, number=number, until=now)], ignore_conflicts=True)
        if taken.get(number, now) <= now and slots.filter(number=number, until__lte=now).update(
            holder=holder, until=expiry()
        ):
            return True
    return False
