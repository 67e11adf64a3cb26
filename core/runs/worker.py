"""A worker process: shares its threads fairly between queues, and sweeps for work that is overdue."""

import contextlib
import logging
import os
import socket
import threading
import time
from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import connection
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from core import background
from core.db import UNAVAILABLE
from core.runs import engine, leases, status
from core.runs.kinds import QUEUES
from core.runs.models import FINISHED, UNFINISHED, Part, Presence, Run
from core.runs.wakeups import Wakeup, courier

log = logging.getLogger(__name__)
SWEEP_SECONDS = 1.0
GRACE = timedelta(seconds=0.5)  # lets the ordinary wake-up arrive first
PRESENCE_SECONDS = 5
PATIENCE_SECONDS = 2  # after the database was away, living workers get this long to renew their leases
SUSPICIOUS_ATTEMPTS = 3

# `started` is sent once with `worker`; a receiver may use `background.every(..., worker.stopping)` for chores.
started = Signal()
stopped = Signal()  # with `worker`, once its steps have drained: the process is about to end


class Worker:
    current: "Worker | None" = None

    def __init__(self, threads: int, queues: Iterable[str] = QUEUES) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.threads, self.queues = threads, list(queues)
        # Long work may never take the last threads, so conversations and ticks always find one.
        shared = len(self.queues) > 1
        self.room = {"work": threads - threads // 4 * shared, "chat": threads - threads // 16 * shared}
        self.busy = Counter(dict.fromkeys(QUEUES, 0))
        self.overflow: dict[Wakeup, bool] = {}  # in order of arrival, with whether to take over
        self.suspect: Wakeup | None = None
        self.away = False
        self.patient_until = 0.0
        self.lock = threading.Lock()
        self.stopping = threading.Event()

    def start(self) -> None:
        Worker.current = self
        background.every(SWEEP_SECONDS, self.sweep, self.stopping)
        background.every(PRESENCE_SECONDS, self.show_presence, self.stopping)
        background.every(300, cancel_orphans, self.stopping)
        started.send(Worker, worker=self)

    def stop(self, seconds: float | None = None) -> None:
        """Take no more work, wait for the steps in hand to commit, and hand over those that take too long."""
        self.stopping.set()
        if count := self.load():
            log.info("Finishing %s step%s before stopping.", count, "s" * (count > 1))
        until = time.monotonic() + (seconds or settings.REPERTORY_DRAIN_SECONDS)
        while self.load() and time.monotonic() < until:
            time.sleep(0.05)
        with contextlib.suppress(*UNAVAILABLE):
            leases.surrender()
            Presence.objects.filter(name=self.name).delete()
        stopped.send(Worker, worker=self)

    def load(self) -> int:
        with self.lock:
            return self.busy.total()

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
        was_away, self.away = self.away, True
        found, mine = self._overdue(), leases.held_here()
        self.away = False
        if was_away:
            self.patient_until = time.monotonic() + PATIENCE_SECONDS
        for table, id, queue, attempts in found:
            wakeup = Wakeup(table, str(id), queue)
            if id in mine or (attempts and time.monotonic() < self.patient_until):
                continue
            # Work that was in hand at several crashes may be their cause: try such work one at a
            # time, so that only the guilty step uses up its attempts.
            if attempts >= SUSPICIOUS_ATTEMPTS:
                if self.suspect:
                    continue
                self.suspect = wakeup
            self.handle_soon(wakeup, take_over=True)

    def _overdue(self) -> list[tuple[str, UUID, str, int]]:
        now = timezone.now()
        # Not `lease_until=None`, which tempts SQLite to walk every run that was ever made.
        overdue = (Q(wake_at__lt=now - GRACE) & ~Q(lease_until__gte=now)) | Q(lease_until__lt=now)
        queues = [queue for queue in self.queues if self._has_room(queue)]
        return [
            (table, *row)
            for table, rows in (("run", Run.objects), ("part", Part.objects))
            for row in rows.filter(overdue, queue__in=queues).values_list("id", "queue", "attempts")[
                : self.threads * 4
            ]
        ]

    def show_presence(self) -> None:
        now = timezone.now()
        values = {"queues": self.queues, "threads": self.threads, "busy": self.load(), "seen_at": now}
        if not Presence.objects.filter(name=self.name).update(**values):
            Presence.objects.create(name=self.name, **values)
            Presence.objects.filter(seen_at__lt=now - timedelta(hours=1)).delete()


def cancel_orphans() -> None:
    """A process may die between ending a run and cancelling its children."""
    orphans = Run.objects.filter(status__in=UNFINISHED, parent__status__in=FINISHED)
    for parent_id in set(orphans.values_list("parent_id", flat=True)):
        status.cancel_children(parent_id)


def living_workers() -> QuerySet[Presence]:
    return Presence.objects.filter(seen_at__gt=timezone.now() - timedelta(seconds=PRESENCE_SECONDS * 3))


def work_here(threads: int = 32) -> Worker:
    """Have this process execute the runs that it starts, and no others: for terminal commands."""
    worker = Worker(threads)
    courier.local = worker.handle_soon
    return worker
