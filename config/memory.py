"""The embedded server's broker and channel layer, which wake on a message instead of polling."""

import asyncio
import contextlib
import threading
from collections import defaultdict
from queue import Empty
from typing import Any

from channels.layers import BaseChannelLayer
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


class ChannelLayer(BaseChannelLayer):
    """Channels' own in-memory layer copies each message and scans every group at each send."""

    extensions = ["groups"]

    def __init__(self) -> None:
        super().__init__()
        self.queues: dict[str, asyncio.Queue[Any]] = {}
        self.groups: dict[str, set[str]] = defaultdict(set)

    async def new_channel(self) -> str:
        self.queues[name := f"local.{len(self.queues)}"] = asyncio.Queue()
        return name

    async def send(self, channel: str, message: Any) -> None:
        self.queues[channel].put_nowait(message)

    async def receive(self, channel: str) -> Any:
        return await self.queues[channel].get()

    async def group_add(self, group: str, channel: str) -> None:
        self.groups[group].add(channel)

    async def group_discard(self, group: str, channel: str) -> None:
        self.groups[group].discard(channel)
        if not self.groups[group]:
            del self.groups[group]

    async def group_send(self, group: str, message: Any) -> None:
        for channel in self.groups.get(group, ()):
            await self.send(channel, message)
