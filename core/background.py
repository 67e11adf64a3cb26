"""The process's one long-lived event loop, and its housekeeping threads.

Network calls run on the loop so that they can be given a wall-clock deadline and be cancelled,
which a blocked thread cannot. The channel layer lives there too, since it belongs to one loop.
"""

import asyncio
import concurrent.futures
import contextvars
import logging
import threading
import time
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from channels.db import DatabaseSyncToAsync
from django.db import connection

from core import waits
from core.db import UNAVAILABLE, release_connection

T = TypeVar("T")
log = logging.getLogger(__name__)
_loop: asyncio.AbstractEventLoop | None = None
_lock = threading.Lock()


def loop() -> asyncio.AbstractEventLoop:
    global _loop
    with _lock:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="repertory-io", daemon=True).start()
    return _loop


def submit(work: Coroutine[Any, Any, T]) -> concurrent.futures.Future[T]:
    # An empty context keeps the caller's request and database connection out of the loop.
    return contextvars.Context().run(asyncio.run_coroutine_threadsafe, work, loop())


def wait(future: concurrent.futures.Future[T], check: Callable[[], None] = lambda: None) -> T:
    """Wait for a future, calling `check` often; if that raises, the work is cancelled."""
    done = threading.Lock()
    done.acquire()
    future.add_done_callback(lambda _: done.release())
    with waits.waiting():
        try:
            while not done.acquire(timeout=waits.interval(0.1)):
                check()
                release_connection()
        finally:
            future.cancel()
    return future.result()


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
