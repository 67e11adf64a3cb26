"""Wake-ups: hints that a run or part is due. Losing one only delays it until the next sweep."""

import heapq
import logging
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from celery import current_app
from django.utils import timezone

from core.db import database
from core.runs import queues
from core.runs.models import Part, Run
from core.runs.shares import share_name

log = logging.getLogger(__name__)
TASK = "repertory.advance"


class Wakeup(NamedTuple):
    table: str  # "run" or "part"
    id: str
    queue: str
    share: str = ""  # whose work it is: a worker is fair between these

    @classmethod
    def of(cls, row: Run | Part) -> "Wakeup":
        if isinstance(row, Run):
            return cls("run", str(row.id), row.queue, share_name(row.kind, row.subject))
        return cls("part", str(row.id), row.queue, share_name(row.run.kind, row.run.subject))


class Courier:
    """Sends wake-ups to the broker, at once or at a set time."""

    def __init__(self) -> None:
        self.local: Callable[[Wakeup], None] | None = None  # set by a process that does its own work
        # Set by the embedded worker. Work that a person waits for need not pass through Celery to reach it.
        self.shortcut: Callable[[Wakeup], None] | None = None
        self.alarms: list[tuple[float, Wakeup]] = []
        self.changed = threading.Condition()
        self.ticking = False
        self.broker_down_until = 0.0

    def send(self, wakeup: Wakeup) -> None:
        if self.local:
            self.local(wakeup)
        elif self.shortcut and queues.priority_of(wakeup.queue) == queues.Priority.INTERACTIVE:
            self.shortcut(wakeup)
        elif time.monotonic() > self.broker_down_until:
            try:
                current_app.send_task(
                    TASK, tuple(wakeup), queue=wakeup.queue, retry=False, ignore_result=True
                )
            except Exception as error:
                self.broker_down_until = time.monotonic() + 2
                log.warning("The broker is unavailable, so work waits for the next sweep: %r", error)

    def send_in(self, seconds: float, wakeup: Wakeup) -> None:
        with self.changed:
            heapq.heappush(self.alarms, (time.monotonic() + seconds, wakeup))
            self.changed.notify()
            if not self.ticking:
                self.ticking = True
                threading.Thread(target=self._tick, name="repertory-alarms", daemon=True).start()

    def _tick(self) -> None:
        while True:
            self.send(self._wait_for_alarm())

    def _wait_for_alarm(self) -> Wakeup:
        with self.changed:
            self.changed.wait_for(lambda: self.alarms)
            while (left := self.alarms[0][0] - time.monotonic()) > 0:
                self.changed.wait(left)  # an earlier alarm may be set meanwhile
            return heapq.heappop(self.alarms)[1]


courier = Courier()


def wake(row: Run | Part) -> None:
    """Once the transaction commits, tell a worker about the row's `wake_at`."""
    due = row.wake_at
    if due is None or row.lease_until:  # whoever holds the lease looks again before letting go
        return
    wakeup = Wakeup.of(row)

    def send() -> None:
        seconds = (due - timezone.now()).total_seconds()
        if seconds <= 0:
            courier.send(wakeup)
        elif seconds < 60:
            courier.send_in(seconds + 0.001, wakeup)

    database().on_commit(send)
