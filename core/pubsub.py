"""Live messages by topic.

In a fleet they travel over the channel layer: a process listens once for each topic and fans out to its own
subscribers. Delivery is best effort: whatever matters is also in the database, and listeners look there now and then.
"""

import asyncio
import contextlib
import logging
import queue
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future
from typing import Any

from channels.layers import get_channel_layer
from django.conf import settings

from core import background, waits

Message = dict[str, Any]
Listener = Callable[[Message], None]
log = logging.getLogger(__name__)
JOIN_SECONDS = 2
closing = threading.Event()  # the server is stopping: whoever waits should answer with what there is


class LocalHub:
    """For the embedded server, where every listener is in this process and is called by whoever publishes."""

    def __init__(self) -> None:
        self.listeners: dict[str, frozenset[Listener]] = {}  # replaced whole, so publishing needs no lock
        self.lock = threading.Lock()

    def publish(self, topic: str, message: Message) -> None:
        for listener in self.listeners.get(topic, ()):
            listener(message)

    def join(self, topic: str, listener: Listener) -> None:
        with self.lock:
            self.listeners[topic] = self.listeners.get(topic, frozenset()) | {listener}

    def leave(self, topic: str, listener: Listener) -> None:
        with self.lock:
            self.listeners[topic] -= {listener}
            if not self.listeners[topic]:
                del self.listeners[topic]


class FleetHub:
    """Over the channel layer. Only the background loop's thread changes it."""

    def __init__(self) -> None:
        self.listeners: dict[str, set[Listener]] = {}
        self.outbox: deque[tuple[str, Message]] = deque(maxlen=10_000)
        self.sender: asyncio.Task[None] | None = None
        self.receiver: asyncio.Task[None] | None = None
        self.channel = ""
        self.joining = asyncio.Lock()
        self.warned = 0.0

    def publish(self, topic: str, message: Message) -> None:
        background.loop().call_soon_threadsafe(self._post, topic, message)

    def join(self, topic: str, listener: Listener) -> Future[None]:
        """Nothing is heard until the future is done."""
        return background.submit(self._join(topic, listener))

    def leave(self, topic: str, listener: Listener) -> None:
        background.submit(self._leave(topic, listener))

    def _post(self, topic: str, message: Message) -> None:
        if message.get("type") == "changed" and self.outbox and self.outbox[-1] == (topic, message):
            return
        self.outbox.append((topic, message))
        if not self.sender or self.sender.done():
            self.sender = asyncio.create_task(self._send())

    async def _send(self) -> None:
        while self.outbox:
            topic, message = self.outbox.popleft()
            with self._forgiving():
                await get_channel_layer().group_send(topic, {"type": "live", "topic": topic, "body": message})

    async def _join(self, topic: str, listener: Listener) -> None:
        async with self.joining:
            first = topic not in self.listeners
            self.listeners.setdefault(topic, set()).add(listener)
            if first:
                await self._subscribe(topic)

    async def _subscribe(self, topic: str) -> None:
        with self._forgiving():
            if not self.channel:
                self.channel = await get_channel_layer().new_channel()
                self.receiver = asyncio.create_task(self._receive())
            await get_channel_layer().group_add(topic, self.channel)
            return
        asyncio.get_running_loop().call_later(2, lambda: background.submit(self._resubscribe(topic)))

    async def _resubscribe(self, topic: str) -> None:
        async with self.joining:
            if topic in self.listeners:
                await self._subscribe(topic)

    async def _leave(self, topic: str, listener: Listener) -> None:
        async with self.joining:
            self.listeners.get(topic, set()).discard(listener)
            if self.listeners.get(topic) == set():
                del self.listeners[topic]
                with self._forgiving():
                    await get_channel_layer().group_discard(topic, self.channel)

    async def _receive(self) -> None:
        while True:
            envelope = await get_channel_layer().receive(self.channel)
            for listener in list(self.listeners.get(envelope["topic"], ())):
                with self._forgiving():
                    listener(envelope["body"])

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if time.monotonic() - self.warned > 10:
                self.warned = time.monotonic()
                log.warning("Live updates are delayed: %r", error)


_hub = LocalHub() if settings.REPERTORY_EMBEDDED else FleetHub()


def publish(topic: str, message: Message) -> None:
    """Send from any thread without waiting. One thread's messages keep their order."""
    _hub.publish(topic, message)


def listen(topic: str, listener: Listener) -> None:
    """For as long as the process lives. The listener may be called on any thread, and must not wait."""
    _hub.join(topic, listener)


@contextlib.contextmanager
def watch(topic: str, ignore: str = "") -> Iterator[Callable[[float], list[Message]]]:
    """Listen from a thread. Yields `take(timeout)`, which returns the messages so far, but for the type `ignore`."""
    inbox: deque[Message] = deque(maxlen=1000)
    arrived: queue.SimpleQueue[None] = queue.SimpleQueue()  # far cheaper to wait on than an `Event`

    def listener(message: Message) -> None:
        if message.get("type") != ignore:
            inbox.append(message)
            if arrived.empty():
                arrived.put(None)

    def take(timeout: float) -> list[Message]:
        with waits.waiting(), contextlib.suppress(queue.Empty):
            arrived.get(timeout=max(timeout, 0))
        return [inbox.popleft() for _ in range(len(inbox))]

    if joining := _hub.join(topic, listener):
        with contextlib.suppress(TimeoutError):
            joining.result(JOIN_SECONDS)
    try:
        yield take
    finally:
        _hub.leave(topic, listener)


class Inbox:
    """A subscriber's unread messages. When it is full the oldest go, so a slow reader costs nothing."""

    def __init__(self, size: int) -> None:
        self.messages: deque[Message] = deque(maxlen=size)
        self.loop = asyncio.get_running_loop()
        self.arrived = asyncio.Event()
        self.is_awaited = False
        self.has_urgent = False

    def put(self, message: Message) -> None:
        """From any thread. The reader's loop is woken only if the reader is waiting."""
        self.messages.append(message)
        if message.get("urgent"):
            self.has_urgent = True
        if self.is_awaited or message.get("urgent"):
            self.is_awaited = False
            with contextlib.suppress(RuntimeError):  # the loop has closed, which is not the publisher's fault
                self.loop.call_soon_threadsafe(self.arrived.set)

    async def rest(self, seconds: float) -> None:
        """Sleep, unless a message marked `urgent` has come since the last rest, or comes now."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not self.has_urgent:
                    await self.arrived.wait()
                    self.arrived.clear()
        self.has_urgent = False

    async def take(self, timeout: float) -> list[Message]:
        """The messages so far, or none after `timeout` seconds. They are shared: do not change them."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self._wait()
        self.is_awaited = False
        return self.drain()

    def drain(self) -> list[Message]:
        return [self.messages.popleft() for _ in range(len(self.messages))]

    async def _wait(self) -> None:
        while True:
            self.arrived.clear()
            self.is_awaited = True  # before looking, or a message that came in between would wake nobody
            if self.messages:
                return
            await self.arrived.wait()


@contextlib.asynccontextmanager
async def subscribe(topic: str, size: int = 1000) -> AsyncIterator[Inbox]:
    """Listen from any event loop."""
    inbox = Inbox(size)
    try:
        if joining := _hub.join(topic, inbox.put):
            await asyncio.wait([asyncio.wrap_future(joining)], timeout=JOIN_SECONDS)
        yield inbox
    finally:
        _hub.leave(topic, inbox.put)
