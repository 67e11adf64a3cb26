"""Letting a few requests compute at a time.

A thousand threads that all want the interpreter spend most of their time handing it round, and each holds a
database connection meanwhile. So a request needs one of a few places, which it gives up while it waits for something.
"""

import asyncio
import contextlib
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import Future

PLACES = 6
# Slow requests must not keep the others out. Those inside stop counting when the line has not moved for this long,
STALLED_SECONDS = 0.5
LONGEST_SECONDS = 5  # and each does after this long in any case
LOOK_SECONDS = 0.25


class Ticket:
    """One request's claim to a place. It is that request's `waits.Place`."""

    def __init__(self, admission: "Admission") -> None:
        self.admission = admission
        self.admitted: Future[None]  # set up when it has to line up
        self.is_wanted = True  # not while the request waits, nor once it is over

    @contextlib.contextmanager
    def given_up(self) -> Iterator[None]:
        if not self.is_wanted:
            yield
            return
        self.admission.leave(self)
        try:
            yield
        finally:
            if not self.admission.enter(self, is_returning=True):
                self.admitted.result()

    def in_line(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()


class Admission:
    def __init__(self) -> None:
        self.inside: dict[Ticket, float] = {}  # with when each came in
        self.line: deque[Ticket] = deque()
        self.returning: deque[Ticket] = deque()  # back from a wait, with little left to do, so they go first
        self.moved_at = 0.0  # when the last one came in
        self.newest_is_next = False
        self.lock = threading.Lock()

    @contextlib.asynccontextmanager
    async def place(self) -> AsyncIterator[Ticket]:
        """A new request lines up on the event loop, so it needs no thread until it is let in."""
        ticket = Ticket(self)
        try:
            if not self.enter(ticket):
                await asyncio.wrap_future(ticket.admitted)
            yield ticket
        finally:
            self.leave(ticket)

    def enter(self, ticket: Ticket, is_returning: bool = False) -> bool:
        """Returns whether there was a place. If not, the ticket's `admitted` says when there is."""
        with self.lock:
            ticket.is_wanted = True
            if len(self.inside) < PLACES:
                self._let_in(ticket)
                return True
            ticket.admitted = Future()
            line = self.returning if is_returning else self.line
            line.append(ticket)
            return False

    def leave(self, ticket: Ticket) -> None:
        with self.lock:
            ticket.is_wanted = False
            self.inside.pop(ticket, None)
            self._admit()

    def pass_over_slow_ones(self) -> None:
        """To be called every `LOOK_SECONDS`."""
        with self.lock:
            now = time.monotonic()
            if now - self.moved_at > STALLED_SECONDS:
                self.inside.clear()
            self.inside = {
                each: since for each, since in self.inside.items() if now - since < LONGEST_SECONDS
            }
            self._admit()

    def _admit(self) -> None:
        while (self.returning or self.line) and len(self.inside) < PLACES:
            ticket = self._next_in_line()
            if ticket.admitted.set_running_or_notify_cancel():
                self._let_in(ticket)
                ticket.admitted.set_result(None)

    def _let_in(self, ticket: Ticket) -> None:
        self.moved_at = time.monotonic()
        self.inside[ticket] = self.moved_at

    def _next_in_line(self) -> Ticket:
        if self.returning:
            return self.returning.popleft()
        # From each end in turn: whoever comes after a burst need not wait for it, and nobody waits for ever.
        self.newest_is_next = not self.newest_is_next
        if self.newest_is_next:
            return self.line.pop()
        return self.line.popleft()
