"""Having a process's requests and steps take turns to compute.

A thread gives the interpreter to another at every query. With several at work, much of the time goes on handing it
round, and a newcomer gets a small share of it. So each one finishes sooner if it waits for its turn.
"""

import functools
import os
import threading
import time
from collections.abc import Callable

from core.db import database

# If no work has begun or ended for this long, what is under way is slow, and no longer holds the rest back.
STALLED_SECONDS = 0.04

# Whoever has a line of work is known by the function that starts as much of it as there is room for.
Starter = Callable[[], None]


class Pace:
    def __init__(self, at_once: int) -> None:
        self.at_once = at_once
        self.stalled_seconds = STALLED_SECONDS
        self.counted: set[object] = set()
        self.moved_at = 0.0
        self.waiting: list[Starter] = []
        self.lock = threading.Lock()
        self.is_full = threading.Event()
        threading.Thread(target=self._watch_for_stalls, name="repertory-pace", daemon=True).start()

    def has_room(self, starter: Starter) -> bool:
        """If not, `starter` is called when there is."""
        with self.lock:
            if len(self.counted) < self.at_once:
                return True
            if starter not in self.waiting:
                self.waiting.append(starter)
            if not self.is_full.is_set():
                self.is_full.set()
            return False

    def begin(self, work: object) -> None:
        with self.lock:
            self.counted.add(work)
            self.moved_at = time.monotonic()

    def end(self, work: object) -> None:
        """Those who were waiting go first, so call this with no lock held that a starter takes."""
        with self.lock:
            self.counted.discard(work)
            self.moved_at = time.monotonic()
        self._pass_on()

    def _pass_on(self) -> None:
        while starter := self._next():
            starter()

    def _next(self) -> Starter | None:
        with self.lock:
            if self.waiting and len(self.counted) < self.at_once:
                return self.waiting.pop(0)
            return None

    def _watch_for_stalls(self) -> None:
        while self.is_full.wait():
            time.sleep(STALLED_SECONDS / 2)
            with self.lock:
                if time.monotonic() - self.moved_at >= self.stalled_seconds:
                    self.counted.clear()
                if not self.waiting:
                    self.is_full.clear()
            self._pass_on()


@functools.cache
def of_this_process() -> Pace:
    return Pace(database().threads_at_once)


os.register_at_fork(after_in_child=of_this_process.cache_clear)
