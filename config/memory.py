"""The embedded server's broker, which wakes on a message instead of polling."""

import contextlib
import threading
from queue import Empty
from typing import Any

from kombu.transport import memory

_arrived = threading.Event()


class Channel(memory.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        super()._put(queue, message, **kwargs)
        _arrived.set()


class Transport(memory.Transport):
    Channel = Channel
    cycle: Any

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> None:
        for last_try in (False, True):
            _arrived.clear()
            with contextlib.suppress(Empty):
                return self.cycle.get(self._deliver)
            if not last_try:
                _arrived.wait(timeout)
        raise TimeoutError
