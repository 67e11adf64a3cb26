"""The bounds on time and size that expressions and templates share."""

import contextlib
import math
import threading
import time
from collections.abc import Iterator
from typing import Any

from core.expressions.errors import ExpressionError

MAX_SECONDS = 1.0
MAX_WEIGHT = 2_000_000  # values plus characters
_clock = threading.local()


@contextlib.contextmanager
def time_limit() -> Iterator[None]:
    _clock.deadline = time.thread_time() + MAX_SECONDS
    try:
        yield
    finally:
        _clock.deadline = math.inf


def check_time() -> None:
    if time.thread_time() > getattr(_clock, "deadline", math.inf):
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
