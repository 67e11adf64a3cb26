"""Limits the requests that wait for one agent, so that they cannot take all of the server's threads."""

import contextlib
import threading
from collections import Counter
from collections.abc import Iterator

from core.runs.scheduler import SHARE_OF_FREE

MOST_WAITING = 1800  # of the 2,000 requests that a server answers at once
_waiting: Counter[str] = Counter()
_lock = threading.Lock()


@contextlib.contextmanager
def allowed(agent: str, seconds: float) -> Iterator[float]:
    """How long a request may wait: as long as it asks, or not at all if its agent has had its share."""
    with _lock:
        has_room = _waiting[agent] < SHARE_OF_FREE * (MOST_WAITING - _waiting.total())
        if has_room:
            _waiting[agent] += 1
    if not has_room:
        yield 0
        return
    try:
        yield seconds
    finally:
        with _lock:
            _waiting[agent] -= 1
