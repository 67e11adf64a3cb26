"""The bounds on time and size that expressions and templates share."""

import math
import threading
import time
from typing import Any

from core.expressions.errors import ExpressionError

MAX_SECONDS = 1.0
MAX_WEIGHT = 2_000_000  # values plus characters
GRACE_SECONDS = 0.005  # reading a thread's processor time is a system call, which work this short is spared


class _Clock(threading.local):
    watch_from = math.inf  # on the monotonic clock
    deadline: float | None = None  # in the thread's processor time


_clock = _Clock()


class TimeLimit:
    """Within it, `check_time` raises once the thread has worked for too long."""

    def __enter__(self) -> None:
        _clock.watch_from = time.monotonic() + GRACE_SECONDS
        _clock.deadline = None

    def __exit__(self, *exception: object) -> None:
        _clock.watch_from = math.inf


def check_time() -> None:
    if time.monotonic() < _clock.watch_from:
        return
    if _clock.deadline is None:
        _clock.deadline = time.thread_time() + MAX_SECONDS
    elif time.thread_time() > _clock.deadline:
        raise ExpressionError(f"it may run for at most {MAX_SECONDS:g} s")


def check_size(size: int) -> None:
    if size > MAX_WEIGHT:
        raise ExpressionError(f"it may build at most {MAX_WEIGHT:,} values and characters")


def weigh(value: Any) -> int:
    """The size of a value once written out. A list that holds one item twice is cheap only until then."""
    check_time()
    weight = 0
    stack = [value]
    while stack:
        item = stack.pop()
        weight += 1
        if isinstance(item, str):
            weight += len(item)
        elif isinstance(item, dict):
            stack.extend(item)
            stack.extend(item.values())
        elif isinstance(item, list | tuple):
            stack.extend(item)
        check_size(weight + len(stack))
    return weight
