"""Keeping a run with the worker that has its state in memory, for kinds whose state is slow to load.

The broker gives a wake-up to any worker. One that did not take the run's last step passes it on to all, and takes
the step itself only if nobody has after a moment. The lease is not kept, so losing a worker costs that moment alone.
"""

import logging
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from core import pubsub
from core.runs.kinds import KINDS
from core.runs.models import Run
from core.runs.wakeups import Wakeup, courier

log = logging.getLogger(__name__)
TOPIC = "wakeups"
HEAD_START_SECONDS = 0.3
REMEMBERED = 1000


class Seen(NamedTuple):
    generation: int
    passed_on_at: float | None  # None if this worker took that generation itself


_seen: OrderedDict[str, Seen] = OrderedDict()


def applies(run: Run) -> bool:
    return not settings.REPERTORY_EMBEDDED and run.kind in KINDS and KINDS[run.kind].keeps_state


def _remember(run: Run, passed_on_at: float | None) -> None:
    _seen.pop(str(run.id), None)
    _seen[str(run.id)] = Seen(run.generation, passed_on_at)
    if len(_seen) > REMEMBERED:
        _seen.popitem(last=False)


def claimed(run: Run) -> None:
    if not applies(run):
        return
    if _seen.get(str(run.id)) != Seen(run.generation - 1, None):
        log.debug("Run %s has moved to this worker.", run.id)
    _remember(run, None)


def passes_on(run: Run) -> bool:
    """Whether this worker leaves a run that is due to the one that had it last."""
    is_due = run.wake_at is not None and run.wake_at <= timezone.now() and not run.lease_until
    if not (is_due and run.generation and applies(run)):
        return False
    seen = _seen.get(str(run.id))
    if seen and seen.generation == run.generation:
        return seen.passed_on_at is not None and time.monotonic() < seen.passed_on_at + HEAD_START_SECONDS
    _remember(run, time.monotonic())
    wakeup = Wakeup.of(run)
    pubsub.publish(TOPIC, {"type": "wakeup", "wakeup": list(wakeup)})
    courier.send_in(HEAD_START_SECONDS, wakeup)
    return True


def listen(handle: Callable[[Wakeup], None]) -> None:
    def take_if_mine(message: pubsub.Message) -> None:
        wakeup = Wakeup(*message["wakeup"])
        if (seen := _seen.get(wakeup.id)) and seen.passed_on_at is None:
            handle(wakeup)

    if not settings.REPERTORY_EMBEDDED:
        pubsub.listen(TOPIC, take_if_mine)
