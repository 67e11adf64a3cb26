"""A worker process: takes wake-ups, and sweeps for work that is overdue."""

import contextlib
import logging
import os
import socket
import threading
import time
from collections.abc import Iterable
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from core import background, fast_sql
from core.db import UNAVAILABLE
from core.runs import affinity, engine, leases, queues, status
from core.runs.models import FINISHED, UNFINISHED, Part, Presence, Run
from core.runs.scheduler import Scheduler
from core.runs.shares import share_name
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

    def __init__(self, threads: int, served: Iterable[str] = ()) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.threads = threads
        self.queues = sorted(served) or queues.names()
        self.stopping = threading.Event()
        self.scheduler = Scheduler(self._work, threads, self.queues, self.stopping)
        self.busy = self.scheduler.in_hand  # steps, by queue
        self.suspect: Wakeup | None = None
        self.database_is_away = False
        self.patient_until = 0.0

    def start(self) -> None:
        Worker.current = self
        if settings.REPERTORY_EMBEDDED:
            courier.shortcut = self.handle
        affinity.listen(self.handle)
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
        return self.busy.total()

    def handle(self, wakeup: Wakeup, take_over: bool = False) -> None:
        """Work on a wake-up in another thread, when its turn comes."""
        self.scheduler.add(wakeup, take_over)

    def _work(self, wakeup: Wakeup, take_over: bool) -> None:
        # The sweep that asked for this may have been a while ago.
        take_over = take_over and UUID(wakeup.id) not in leases.held_here()
        try:
            engine.advance(wakeup, take_over, draining=self.stopping.is_set)
        finally:
            if self.suspect == wakeup:
                self.suspect = None

    def sweep(self) -> None:
        """Pick up what is overdue or has lost its worker. This needs no broker."""
        was_away = self.database_is_away
        self.database_is_away = True  # until the query has succeeded
        found = self._overdue()
        self.database_is_away = False
        mine = leases.held_here()
        if was_away:
            self.patient_until = time.monotonic() + PATIENCE_SECONDS
        for wakeup, attempts in found:
            if UUID(wakeup.id) in mine or (attempts and time.monotonic() < self.patient_until):
                continue
            # Work that was in hand at several crashes may be their cause: try such work one at a
            # time, so that only the guilty step uses up its attempts.
            if attempts >= SUSPICIOUS_ATTEMPTS:
                if self.suspect:
                    continue
                self.suspect = wakeup
            self.handle(wakeup, take_over=True)

    def _overdue(self) -> list[tuple[Wakeup, int]]:
        """Each with its attempts."""
        now = timezone.now()
        most = self.threads * 4
        # Not `lease_until=None`, which tempts SQLite to walk every run that was ever made.
        overdue = (Q(wake_at__lt=now - GRACE) & ~Q(lease_until__gte=now)) | Q(lease_until__lt=now)
        # One agent's backlog must not hide the work of the others.
        backlogged = self.scheduler.backlogged(most // 2)
        found = []
        for table, model, run in (("run", Run, ""), ("part", Part, "run__")):
            if not _may_be_overdue(model, now):
                continue
            rows = model.objects.filter(overdue, queue__in=self.queues)
            for share in backlogged:
                kind, _, subject = share.partition("/")
                rows = rows.exclude(**{f"{run}kind": kind, f"{run}subject": subject})
            columns = rows.values_list("id", "queue", f"{run}kind", f"{run}subject", "attempts")
            for id, queue, kind, subject, attempts in columns[:most]:
                found.append((Wakeup(table, str(id), queue, share_name(kind, subject)), attempts))
        return found

    def show_presence(self) -> None:
        now = timezone.now()
        running = min(self.scheduler.running.total(), self.threads)
        values = {"queues": self.queues, "threads": self.threads, "busy": running, "seen_at": now}
        if not Presence.objects.filter(name=self.name).update(**values):
            Presence.objects.create(name=self.name, **values)
            Presence.objects.filter(seen_at__lt=now - timedelta(hours=1)).delete()


def _may_be_overdue(model: type[Run | Part], now: datetime) -> bool:
    """Usually nothing is, and finding that out this way costs a tenth as much."""
    return fast_sql.exists(model, wake_at__lte=now - GRACE) or fast_sql.exists(model, lease_until__lte=now)


# A pool process that Celery forks inherits none of the worker's threads.
os.register_at_fork(after_in_child=lambda: setattr(Worker, "current", None))


def cancel_orphans() -> None:
    """A process may die between ending a run and cancelling its children."""
    orphans = Run.objects.filter(status__in=UNFINISHED, parent__status__in=FINISHED)
    for parent_id in set(orphans.values_list("parent_id", flat=True)):
        status.cancel_children(parent_id)


def living_workers() -> QuerySet[Presence]:
    return Presence.objects.filter(seen_at__gt=timezone.now() - timedelta(seconds=PRESENCE_SECONDS * 3))


def unserved_queues() -> list[str]:
    served = {queue for worker in living_workers() for queue in worker.queues}
    return [queue for queue in queues.names() if queue not in served]


def work_here(threads: int = 32) -> Worker:
    """Have this process execute the runs that it starts, and no others: for terminal commands."""
    worker = Worker(threads)
    courier.local = worker.handle
    return worker
