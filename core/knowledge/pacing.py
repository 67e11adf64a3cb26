"""Keeping indexing out of the way of conversations."""

import time

from core.runs import queues
from core.runs.worker import Worker

REST_PER_WORK = 6
LULL_SECONDS = 2.0


def _has_urgent_work() -> bool:
    worker = Worker.current
    if worker is None:
        return False
    urgent = [name for name in worker.queues if queues.priority_of(name) != queues.Priority.BACKGROUND]
    return any(worker.busy[name] for name in urgent)


class Pacer:
    """Python runs one thread at a time, so a busy indexer would slow every query of a turn.

    While this process is serving conversations, `rest` sleeps several times as long as the thread has
    computed since its last rest.
    """

    last_conversation = float("-inf")

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.since = time.thread_time()

    def rest(self, per_work: float = REST_PER_WORK) -> None:
        if _has_urgent_work():
            Pacer.last_conversation = time.monotonic()
        worked = time.thread_time() - self.since
        if worked < 0.002:
            return
        if time.monotonic() - Pacer.last_conversation < LULL_SECONDS:
            time.sleep(min(worked * per_work, 1))
        self.restart()
