"""Sending stored messages until they are accepted. Any worker may; a conditional update gives each to one."""

import concurrent.futures
import logging
import threading
from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core import background, fast_sql
from core.db import UNAVAILABLE
from core.runs import worker
from core.webhooks.models import Outgoing
from core.webhooks.transport import ANSWER_SECONDS, Failure, Request, Response, exchange

log = logging.getLogger(__name__)
MAX_IN_FLIGHT = 20  # for each destination, so that a slow one holds up no other
POLL_SECONDS = 0.5
DRAIN_SECONDS = 3
KEPT = timedelta(days=30)

Row = TypeVar("Row", bound=Outgoing)


class Outbox(Generic[Row]):
    """A table of messages, with the rules for sending them."""

    model: type[Row]
    destination: str  # the column that says where a row goes

    def __init__(self) -> None:
        self.wakeup = threading.Event()

    def ready(self) -> QuerySet[Row]:
        """The rows that may be sent when their time comes."""
        raise NotImplementedError

    def request(self, row: Row) -> Request:
        """May raise `Failure`."""
        raise NotImplementedError

    def check(self, row: Row, response: Response) -> None:
        """Raise `Failure` unless the row was accepted."""
        raise NotImplementedError

    def retry_in(self, row: Row, failure: Failure) -> float | None:
        """The seconds until the next attempt, or None to give up."""
        raise NotImplementedError

    def accepted(self, row: Row) -> Mapping[str, Any]:
        """The row's new values."""
        return {"status": Outgoing.Status.SUCCEEDED, "due_at": None}

    def settled(self, row: Row, failure: Failure | None) -> None:
        """Called once an attempt's outcome is stored. The row has its new values."""

    def wake(self) -> None:
        """Have this process's sender look when the transaction commits. Without that, one looks within 0.5 s."""
        transaction.on_commit(self.wakeup.set)

    def forget_old(self) -> None:
        self.model._default_manager.filter(created_at__lt=timezone.now() - KEPT).delete()


class Sender(Generic[Row]):
    """A worker's thread for one outbox. The requests themselves run on the background loop."""

    def __init__(self, outbox: Outbox[Row]) -> None:
        self.outbox = outbox
        self.rows = outbox.model._default_manager
        self.in_flight: dict[concurrent.futures.Future[Response], Row] = {}
        self.draining = False
        self.stopped = threading.Event()

    def start(self, **_: Any) -> None:
        worker.stopped.connect(self.stop, weak=False)
        background.every(0, self.deliver, self.stopped)
        background.every(3600, self.outbox.forget_old, self.stopped)

    def stop(self, **_: Any) -> None:
        """Wait a little for the answers to what is in flight, or another worker would send it again."""
        self.draining = True
        self.outbox.wakeup.set()
        self.stopped.wait(DRAIN_SECONDS)

    def deliver(self) -> None:
        self.outbox.wakeup.wait(POLL_SECONDS)
        self.outbox.wakeup.clear()
        for future in [each for each in self.in_flight if each.done()]:
            row = self.in_flight.pop(future)
            try:
                self._settle(row, self._failure_of(row, future))
            except UNAVAILABLE:
                self.in_flight[future] = row  # the answer is kept until the database is back
                raise
        if not self.draining:
            self._send_due()
        elif not self.in_flight:
            self.stopped.set()

    def _send_due(self) -> None:
        if not fast_sql.exists(self.outbox.model, due_at__lte=timezone.now()):
            return  # usually nothing is due, and the query below is slow to build
        destination = self.outbox.destination
        busy = Counter(getattr(row, destination) for row in self.in_flight.values())
        full = [name for name, count in busy.items() if count >= MAX_IN_FLIGHT]
        due = self.outbox.ready().filter(due_at__lte=timezone.now()).exclude(**{f"{destination}__in": full})
        rows = list(due.order_by("due_at")[:MAX_IN_FLIGHT])
        if len(rows) == MAX_IN_FLIGHT:
            self.outbox.wakeup.set()
        for row in rows:
            if busy[getattr(row, destination)] < MAX_IN_FLIGHT and self._claim(row):
                busy[getattr(row, destination)] += 1
                future = self._send(row)
                self.in_flight[future] = row
                future.add_done_callback(lambda _: self.outbox.wakeup.set())

    def _claim(self, row: Row) -> bool:
        """If this worker dies, the row falls due again by itself."""
        lease = timezone.now() + timedelta(seconds=ANSWER_SECONDS + settings.REPERTORY_LEASE_SECONDS)
        return self._update(row, {"attempts": row.attempts + 1, "due_at": lease, "in_flight": True})

    def _update(self, row: Row, values: Mapping[str, Any]) -> bool:
        """Change a row, unless someone else has since it was read."""
        if not self.rows.filter(pk=row.pk, due_at=row.due_at).update(**values):
            return False
        vars(row).update(values)
        return True

    def _send(self, row: Row) -> concurrent.futures.Future[Response]:
        try:
            return background.submit(exchange(self.outbox.request(row)))
        except Exception as error:
            failed = concurrent.futures.Future[Response]()
            failed.set_exception(error)
            return failed

    def _failure_of(self, row: Row, future: concurrent.futures.Future[Response]) -> Failure | None:
        try:
            self.outbox.check(row, future.result())
        except Failure as failure:
            return failure
        except Exception as error:  # such as a fault in another app's connector, which must not stop the rest
            log.exception("A delivery failed")
            return Failure(f"It could not be sent: {type(error).__name__}.")
        return None

    def _settle(self, row: Row, failure: Failure | None) -> None:
        if failure is None:
            values = self.outbox.accepted(row)
        elif (seconds := self.outbox.retry_in(row, failure)) is None:
            values = {"status": Outgoing.Status.FAILED, "due_at": None}
        else:
            values = {"due_at": timezone.now() + timedelta(seconds=seconds)}
        if self._update(row, {**values, "error": str(failure or ""), "in_flight": False}):
            self.outbox.settled(row, failure)


def register(outbox: Outbox[Any]) -> None:
    """Have every worker send an outbox's rows."""
    worker.started.connect(Sender(outbox).start, weak=False)


def send_again(rows: QuerySet[Any]) -> int:
    return rows.update(status=Outgoing.Status.WAITING, attempts=0, due_at=timezone.now())
