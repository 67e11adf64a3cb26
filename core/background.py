"""The process's one long-lived event loop, and its housekeeping threads.

Network calls run on the loop so that they can be given a wall-clock deadline and be cancelled,
which a blocked thread cannot. The channel layer lives there too, since it belongs to one loop.
"""

import asyncio
import concurrent.futures
import contextvars
import logging
import queue
import threading
import time
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from channels.db import DatabaseSyncToAsync
from django.db import connection
from uvloop import new_event_loop

from core import waits
from core.db import UNAVAILABLE, release_connection

T = TypeVar("T")
log = logging.getLogger(__name__)
CHECK_SECONDS = 0.1
_loop: asyncio.AbstractEventLoop | None = None
_lock = threading.Lock()


def loop() -> asyncio.AbstractEventLoop:
    global _loop
    with _lock:
        if _loop is None:
            _loop = new_event_loop()
            threading.Thread(target=_loop.run_forever, name="repertory-io", daemon=True).start()
    return _loop


def submit(work: Coroutine[Any, Any, T]) -> concurrent.futures.Future[T]:
    # An empty context keeps the caller's request and database connection out of the loop.
    return contextvars.Context().run(asyncio.run_coroutine_threadsafe, work, loop())


class Waiter:
    """A thread that sleeps until its future is done or its check raises."""

    def __init__(self, future: concurrent.futures.Future[Any], check: Callable[[], None]) -> None:
        self.check = check
        self.interruption: BaseException | None = None
        self.woken: queue.SimpleQueue[object] = queue.SimpleQueue()
        future.add_done_callback(self.woken.put)


_waiters: set[Waiter] = set()
_checking = threading.Lock()


def wait(future: concurrent.futures.Future[T], check: Callable[[], None] = lambda: None) -> T:
    """Wait for a future. Another thread calls `check` often; if that raises, the work is cancelled."""
    if _checking.acquire(blocking=False):
        every(CHECK_SECONDS, check_waiters)
    waiter = Waiter(future, check)
    with waits.waiting():
        _waiters.add(waiter)
        try:
            waiter.woken.get()
        finally:
            _waiters.discard(waiter)
            was_done = future.done()
            future.cancel()
    if waiter.interruption and not was_done:
        raise waiter.interruption
    return future.result()


def check_waiters() -> None:
    """One thread looks for all. A thousand that each woke to look would leave the interpreter time for little else."""
    for waiter in list(_waiters):
        try:
            waiter.check()
        except BaseException as interruption:
            if isinstance(interruption, UNAVAILABLE):
                connection.close()
            waiter.interruption = interruption
            waiter.woken.put(interruption)


def in_thread(function: Callable[..., T]) -> Callable[..., Coroutine[Any, Any, T]]:
    """Database work from async code, on the shared pool so that sockets do not queue behind one another."""
    return DatabaseSyncToAsync(function, thread_sensitive=False)


def every(seconds: float, work: Callable[[], None], stop: threading.Event | None = None) -> None:
    """Call `work` now and then at intervals, in a thread that outlives any error."""
    stopped = stop or threading.Event()

    def repeat() -> None:
        warned = 0.0
        while not stopped.is_set():
            try:
                work()
            except UNAVAILABLE as error:
                connection.close()
                if time.monotonic() - warned > 10:
                    warned = time.monotonic()
                    log.warning("The database is unavailable: %s", error)
            except Exception:
                log.exception("%s failed", work.__name__)
            release_connection()
            stopped.wait(seconds)
        connection.close()

    threading.Thread(target=repeat, name=f"repertory-{work.__name__}", daemon=True).start()
