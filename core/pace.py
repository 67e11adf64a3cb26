"""Starting only a few pieces of quick work at once.

A thread gives the interpreter to another at every query. With many threads at work, most time goes on handing it
round, and a newcomer gets a small share of it. So each one finishes sooner if it waits for its turn.
"""

import threading
import time
from collections.abc import Callable

# If no work has begun or ended for this long, what is under way is slow, and no longer holds the rest back.
STALLED_SECONDS = 0.05


class Pace:
    """Its owner calls it under a lock. `look_again` is called, from a thread, soon after there was no room."""

    def __init__(self, at_once: int, look_again: Callable[[], None]) -> None:
        self.at_once = at_once
        self.look_again = look_again
        self.counted: set[object] = set()
        self.moved_at = 0.0
        self.full = threading.Event()
        threading.Thread(target=self._keep_looking, name="repertory-pace", daemon=True).start()

    def begin(self, work: object) -> None:
        self.counted.add(work)
        self.moved_at = time.monotonic()

    def end(self, work: object) -> None:
        self.counted.discard(work)
        self.moved_at = time.monotonic()

    def has_room(self) -> bool:
        if len(self.counted) < self.at_once:
            return True
        if time.monotonic() - self.moved_at > STALLED_SECONDS:
            self.counted.clear()
            return True
        self.full.set()
        return False

    def _keep_looking(self) -> None:
        while self.full.wait():
            time.sleep(STALLED_SECONDS / 2)
            self.full.clear()
            self.look_again()
