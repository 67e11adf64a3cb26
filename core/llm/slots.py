"""A model's concurrency cap, held across the fleet by leased rows."""

import contextlib
import time
import uuid
from collections.abc import Callable, Iterator

from django.conf import settings
from django.utils import timezone

from core import waits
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
    holder = uuid.uuid4()
    if not _take(target.name, target.concurrency, holder):
        with waits.in_line():
            _wait_to_take(target.name, target.concurrency, holder, deadline, check)
    renewed = float("-inf")  # coming back from the line may have taken a while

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


def _wait_to_take(
    model: str, cap: int, holder: uuid.UUID, deadline: float, check: Callable[[], None]
) -> None:
    while True:
        check()
        if time.monotonic() > deadline:
            raise Fault("timeout", f"All {cap} calls that {model} allows at once stayed in use.")
        release_connection()
        time.sleep(waits.interval(0.05))
        if _take(model, cap, holder):
            return


def _take(model: str, cap: int, holder: uuid.UUID) -> bool:
    now = timezone.now()
    slots = Slot.objects.filter(model=model)
    taken = dict(slots.values_list("number", "until"))
    for number in range(cap):
        if number not in taken:
            Slot.objects.bulk_create([Slot(model=model, number=number, until=now)], ignore_conflicts=True)
        if taken.get(number, now) > now:
            continue
        # The condition is in the update, so of two workers that saw it free only one gets it.
        if slots.filter(number=number, until__lte=now).update(holder=holder, until=expiry()):
            return True
    return False
