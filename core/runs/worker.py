"""A worker process: shares its threads fairly between queues, and sweeps for work that is overdue."""

import os
import socket
import threading
import time
from collections import Counter
from collections.abc import Iterable
from datetime import timedelta

from django.db import connection
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from core import background
from core.runs import engine
from core.runs.kinds import QUEUES
from core.runs.models import Part, Presence, Run
from core.runs.wakeups import Wakeup, courier

SWEEP_SECONDS = 1.0
GRACE = timedelta(seconds=0.5)  # lets the ordinary wake-up arrive first
PRESENCE_SECONDS = 5

# `started` is sent once with `worker`; a receiver may use `background.every(..., worker.stopping)` for chores.
started = Signal()


class Worker:
    current: "Worker | None" = None

    def __init__(self, threads: int, queues: Iterable[str] = QUEUES) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.threads, self.queues = threads, list(queues)
        # Long work may never take the last threads, so conversations and ticks always find one.
        shared = len(self.queues) > 1
        self.room = {"work": threads - threads // 4 * shared, "chat": threads - threads // 16 * shared}
        self.busy: Counter[str] = Counter()
        self.overflow: dict[Wakeup, bool] = {}  # in order of arrival, with whether to take over
        self.suspect: Wakeup | None = None
        self.lock = threading.Lock()
        self.stopping = threading.Event()

    def start(self) -> None:
        Worker.current = self
        background.every(SWEEP_SECONDS, self.sweep, self.stopping)
        background.every(PRESENCE_SECONDS, self.show_presence, self.stopping)
        started.send(Worker, worker=self)

    def stop(self, seconds: float = 30) -> None:
        """Take no more work, and wait for the steps in hand to commit."""
        self.stopping.set()
        until = time.monotonic() + seconds
        while self.busy.total() and time.monotonic() < until:
            time.sleep(0.05)
        Presence.objects.filter(name=self.name).delete()

    def handle(self, wakeup: Wakeup, take_over: bool = False) -> None:
        """Work on a wake-up in this thread if its queue has room, then on any that had to wait."""
        with self.lock:
            self.overflow[wakeup] = take_over or self.overflow.get(wakeup, False)
        while turn := self._next():
            try:
                engine.advance(*turn, draining=self.stopping.is_set)
            finally:
                with self.lock:
                    self.busy[turn[0].queue] -= 1
                    self.suspect = None if self.suspect == turn[0] else self.suspect

    def _next(self) -> tuple[Wakeup, bool] | None:
        with self.lock:
            wakeup = next((each for each in self.overflow if self._has_room(each.queue)), None)
            if wakeup is None or self.stopping.is_set():
                return None
            self.busy[wakeup.queue] += 1
            return wakeup, self.overflow.pop(wakeup)

    def _has_room(self, queue: str) -> bool:
        return self.busy.total() < self.threads and self.busy[queue] < self.room.get(queue, self.threads)

    def handle_soon(self, wakeup: Wakeup, take_over: bool = False) -> None:
        def work() -> None:
            try:
                self.handle(wakeup, take_over)
            finally:
                connection.close()

        threading.Thread(target=work, name="repertory-step", daemon=True).start()

    def sweep(self) -> None:
        """Pick up what is overdue or has lost its worker. This needs no broker."""
        now = timezone.now()
        overdue = Q(lease_until=None, wake_at__lt=now - GRACE) | Q(lease_until__lt=now)
        queues = [queue for queue in self.queues if self._has_room(queue)]
        for table, rows in (("run", Run.objects), ("part", Part.objects)):
            due = rows.filter(overdue, queue__in=queues).values_list("id", "queue", "attempts")
            for id, queue, attempts in due[: self.threads * 4]:
                wakeup = Wakeup(table, str(id), queue)
                # Work that was in hand at two crashes may be their cause: try such work one at a
                # time, so that only the guilty step uses up its attempts.
                if attempts >= 2:
                    if self.suspect:
                        continue
                    self.suspect = wakeup
                self.handle_soon(wakeup, take_over=True)

    def show_presence(self) -> None:
        now = timezone.now()
        values = {"queues": self.queues, "threads": self.threads, "busy": self.busy.total(), "seen_at": now}
        if not Presence.objects.filter(name=self.name).update(**values):
            Presence.objects.create(name=self.name, **values)
            Presence.objects.filter(seen_at__lt=now - timedelta(hours=1)).delete()


def living_workers() -> QuerySet[Presence]:
    return Presence.objects.filter(seen_at__gt=timezone.now() - timedelta(seconds=PRESENCE_SECONDS * 3))


def work_here(threads: int = 32) -> Worker:
    """Have this process execute the runs that it starts, and no others: for terminal commands."""
    worker = Worker(threads)
    courier.local = worker.handle_soon
    return worker
