"""Live messages by topic, over the channel layer.

A process listens once for each topic and fans out to its own subscribers. Delivery is best effort:
whatever matters is also in the database, and listeners look there now and then.
"""

import asyncio
import contextlib
import logging
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from channels.layers import get_channel_layer
from django.conf import settings

from core import background, waits

Message = dict[str, Any]
Listener = Callable[[Message], None]
log = logging.getLogger(__name__)
closing = threading.Event()  # the server is stopping: whoever waits should answer with what there is


class Hub:
    """Lives on the background loop, which is the only thread that changes it."""

    def __init__(self) -> None:
        self.listeners: dict[str, set[Listener]] = {}
        self.outbox: deque[tuple[str, Message]] = deque(maxlen=10_000)
        self.sender: asyncio.Task[None] | None = None
        self.receiver: asyncio.Task[None] | None = None
        self.channel = ""
        self.joining = asyncio.Lock()
        self.warned = 0.0

    def post(self, topic: str, message: Message) -> None:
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

    async def join(self, topic: str, listener: Listener) -> None:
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

    async def leave(self, topic: str, listener: Listener) -> None:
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


_hub = Hub()


def publish(topic: str, message: Message) -> None:
    """Send from any thread without waiting. One process's messages keep their order."""
    if settings.REPERTORY_EMBEDDED and topic not in _hub.listeners:
        return
    background.loop().call_soon_threadsafe(_hub.post, topic, message)


def listen(topic: str, listener: Listener) -> None:
    """For as long as the process lives. The listener is called on the background loop, so it must not wait."""
    background.submit(_hub.join(topic, listener))


@contextlib.contextmanager
def watch(topic: str, ignore: str = "") -> Iterator[Callable[[float], list[Message]]]:
    """Listen from a thread. Yields `take(timeout)`, which returns the messages so far, but for the type `ignore`."""
    inbox: deque[Message] = deque(maxlen=1000)
    arrived = threading.Event()

    def listener(message: Message) -> None:
        if message.get("type") != ignore:
            inbox.append(message)
            arrived.set()

    def take(timeout: float) -> list[Message]:
        with waits.waiting():
            arrived.wait(timeout)
        arrived.clear()
        return [inbox.popleft() for _ in range(len(inbox))]

    with contextlib.suppress(TimeoutError):
        background.submit(_hub.join(topic, listener)).result(2)
    try:
        yield take
    finally:
        background.submit(_hub.leave(topic, listener))


class Inbox:
    """A subscriber's unread messages. When it is full the oldest go, so a slow reader costs nothing."""

    def __init__(self, size: int) -> None:
        self.messages: deque[Message] = deque(maxlen=size)
        self.arrived = asyncio.Event()

    def put(self, message: Message) -> None:
        self.messages.append(message)
        self.arrived.set()

    async def take(self, timeout: float) -> list[Message]:
        """The messages so far, or none after `timeout` seconds. They are shared: do not change them."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self.arrived.wait()
        self.arrived.clear()
        return [self.messages.popleft() for _ in range(len(self.messages))]


@contextlib.asynccontextmanager
async def subscribe(topic: str, size: int = 1000) -> AsyncIterator[Inbox]:
    """Listen from any event loop."""
    inbox, here = Inbox(size), asyncio.get_running_loop()

    def listener(message: Message) -> None:
        here.call_soon_threadsafe(inbox.put, message)

    try:
        await asyncio.wait([asyncio.wrap_future(background.submit(_hub.join(topic, listener)))], timeout=2)
        yield inbox
    finally:
        background.submit(_hub.leave(topic, listener))
