"""Threads that are kept for a while, since starting one costs more than most of the work that it is given."""

import asyncio
import contextlib
import logging
import os
import queue
import threading
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")
log = logging.getLogger(__name__)
IDLE_SECONDS = 20  # then a thread ends


class Job(NamedTuple):
    work: Callable[[], Any]
    finish: Callable[[Any, BaseException | None], object]


Inbox = queue.SimpleQueue[Job]


class Threads:
    """As many as there are jobs. Unlike a `ThreadPoolExecutor`'s, they end when idle and never hold up an exit."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.idle: list[Inbox] = []  # the last to finish is used first, as its memory is still in the cache
        os.register_at_fork(after_in_child=self.idle.clear)

    def start(self, work: Callable[[], Any], finish: Callable[[Any, BaseException | None], object]) -> None:
        """`finish` is given the result or the error, once the thread is free to take the next job.

        Raises `RuntimeError` if the system allows no more threads.
        """
        try:
            inbox = self.idle.pop()
        except IndexError:
            inbox = queue.SimpleQueue()
            threading.Thread(target=self._serve, args=[inbox], name=self.name, daemon=True).start()
        inbox.put(Job(work, finish))

    async def run(self, work: Callable[[], T]) -> T:
        """The work sees its thread's context variables, not the caller's."""
        loop = asyncio.get_running_loop()
        future: asyncio.Future[T] = loop.create_future()

        def settle(result: Any, error: BaseException | None) -> None:
            if future.cancelled():
                return
            if error:
                future.set_exception(error)
            else:
                future.set_result(result)

        self.start(work, lambda result, error: loop.call_soon_threadsafe(settle, result, error))
        return await future

    def _serve(self, inbox: Inbox) -> None:
        self._do(inbox.get(), inbox)
        while self._do_next(inbox):
            pass

    def _do(self, job: Job, inbox: Inbox) -> None:
        try:
            result = job.work()
        except BaseException as error:
            self._finish(job, inbox, None, error)
        else:
            self._finish(job, inbox, result, None)

    def _finish(self, job: Job, inbox: Inbox, result: Any, error: BaseException | None) -> None:
        self.idle.append(inbox)
        try:
            job.finish(result, error)
        except Exception:  # the thread must live on, since it may have been given its next job already
            log.exception("The outcome of work in %s could not be handed over", self.name)

    def _do_next(self, inbox: Inbox) -> bool:
        """Returns whether there was a job."""
        try:
            job = inbox.get(timeout=IDLE_SECONDS)
        except queue.Empty:
            with contextlib.suppress(ValueError):
                self.idle.remove(inbox)
                return False
            job = inbox.get()  # it was given one at the last moment
        self._do(job, inbox)
        return True
