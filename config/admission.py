"""Letting a few requests compute at a time.

A thousand threads that all want the interpreter spend most of their time handing it round, and each holds a
database connection meanwhile. So a request needs one of a few places, which it gives up while it waits for something.
Each agent's requests have a line of their own, and the lines are served in turn.
"""

import asyncio
import contextlib
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import Future

from core import pace

PLACES = 6
# Slow requests must not keep the others out. Those inside stop counting when the line has not moved for this long,
STALLED_SECONDS = 0.5
LONGEST_SECONDS = 5  # and each does after this long in any case
LOOK_SECONDS = 0.25


class Ticket:
    """One request's claim to a place. It is that request's `waits.Place`."""

    def __init__(self, admission: "Admission", share: str = "") -> None:
        self.admission = admission
        self.share = share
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


class Line:
    """The tickets of one share."""

    def __init__(self) -> None:
        self.new: deque[Ticket] = deque()
        self.returning: deque[Ticket] = deque()  # back from a wait, with little left to do, so they go first
        self.newest_is_next = False

    def take(self) -> Ticket:
        if self.returning:
            return self.returning.popleft()
        # From each end in turn: whoever comes after a burst need not wait for it, and nobody waits for ever.
        self.newest_is_next = not self.newest_is_next
        if self.newest_is_next:
            return self.new.pop()
        return self.new.popleft()


class Admission:
    def __init__(self) -> None:
        self.inside: dict[Ticket, float] = {}  # with when each came in
        self.lines: dict[str, Line] = {}  # by share, the longest unserved first
        self.moved_at = 0.0  # when the last one came in
        self.lock = threading.Lock()
        self.pace = pace.of_this_process()

    @contextlib.asynccontextmanager
    async def place(self, share: str = "") -> AsyncIterator[Ticket]:
        """A new request lines up on the event loop, so it needs no thread until it is let in."""
        ticket = Ticket(self, share)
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
            if not self.lines and self._has_room():
                self._let_in(ticket)
                return True
            ticket.admitted = Future()
            line = self.lines.setdefault(ticket.share, Line())
            if is_returning:
                line.returning.append(ticket)
            else:
                line.new.append(ticket)
            self._admit()
            return False

    def leave(self, ticket: Ticket) -> None:
        with self.lock:
            ticket.is_wanted = False
            self.inside.pop(ticket, None)
        self.pace.end(ticket)
        if self.lines:
            self._look_again()

    def _look_again(self) -> None:
        with self.lock:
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

    def _has_room(self) -> bool:
        return len(self.inside) < PLACES and self.pace.has_room(self._look_again)

    def _admit(self) -> None:
        while self.lines and self._has_room():
            ticket = self._next_in_line()
            if ticket.admitted.set_running_or_notify_cancel():
                self._let_in(ticket)
                ticket.admitted.set_result(None)

    def _let_in(self, ticket: Ticket) -> None:
        self.moved_at = time.monotonic()
        self.inside[ticket] = self.moved_at
        self.pace.begin(ticket)

    def _next_in_line(self) -> Ticket:
        share = next(iter(self.lines))
        line = self.lines.pop(share)
        ticket = line.take()
        if line.new or line.returning:
            self.lines[share] = line
        return ticket
