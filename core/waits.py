"""Waiting for something slow without keeping a worker's place or a database connection.

A worker bounds the steps that compute, and a server the requests. One that waits gives its place to another, and takes
one again afterwards.
"""

import contextlib
import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Protocol

from core.db import database, release_connection

FULL_SPEED_WAITERS = 100
MOST_SLOWING = 8
USUAL_SWITCH_SECONDS = sys.getswitchinterval()


class Place(Protocol):
    def given_up(self) -> contextlib.AbstractContextManager[None]: ...

    def in_line(self) -> contextlib.AbstractContextManager[None]: ...


place: ContextVar[Place | None] = ContextVar("place", default=None)
_waiters: set[int] = set()  # threads


@contextlib.contextmanager
def waiting() -> Iterator[None]:
    release_connection()
    mine = place.get()
    thread = threading.get_ident()
    _waiters.add(thread)
    try:
        # Inside a transaction it keeps its place, or it might need one from a step that waits for its locks.
        if mine is None or database().in_atomic_block:
            yield
        else:
            with mine.given_up():
                yield
    finally:
        _waiters.discard(thread)


@contextlib.contextmanager
def in_line() -> Iterator[None]:
    """Wait for something scarce. While an agent's line is long, no more of its work is started to join it."""
    with contextlib.ExitStack() as stack:
        if mine := place.get():
            stack.enter_context(mine.in_line())
        stack.enter_context(waiting())
        yield


@contextlib.contextmanager
def holding(
    lock: "threading.Lock | threading.Semaphore", check: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Hold a lock that others may hold for long. Whatever `check` raises ends the wait for it."""
    if not lock.acquire(blocking=False):
        with in_line():
            while not lock.acquire(timeout=interval(0.1)):
                check()
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def giving_way() -> Iterator[None]:
    """For seconds of computing. After each query a turn waits for the interpreter: 5 ms, unless that is shortened.

    It is not always short, since every thread that wants the interpreter wakes that often.
    The garbage collector rests too: each walk over what the work has built would stop every thread.
    """
    sys.setswitchinterval(USUAL_SWITCH_SECONDS / 5)
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
        sys.setswitchinterval(USUAL_SWITCH_SECONDS)


def interval(seconds: float) -> float:
    """How long a waiting thread sleeps between looks: longer when many wait, or looking would take the processor."""
    return seconds * min(max(1, len(_waiters) / FULL_SPEED_WAITERS), MOST_SLOWING)
