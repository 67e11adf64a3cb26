"""Frames for viewers. A process builds each frame once for each world, however many are watching.

The feed keeps a short run of updates and each viewer only a place in it, so one that falls behind
costs nothing: it skips to the newest frame.
"""

import asyncio
import contextlib
import contextvars
import logging
from collections import deque
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import cached_property
from uuid import UUID

from msgspec.json import decode, encode

from core import pubsub
from core.background import in_thread
from core.db import UNAVAILABLE
from core.runs.models import ACTIVE
from world import history, runs
from world.history import Moment
from world.models import Timeline, World
from world.rules import frames
from world.rules.records import Event, Json

log = logging.getLogger(__name__)
POLL_SECONDS = 1.0  # finds what a lost message did not announce
UPDATES_KEPT = 64
TILES_KEPT = 50_000  # in all the frames kept, which shortens the run for a large map
EVENTS_KEPT = 5000
MOST_FRAMES_AT_ONCE = 8  # a longer backlog of steps becomes one frame


@dataclass
class Update:
    serial: int
    frame: Json | None  # None if there are only refusals to pass on
    previous: Json | None
    refusals: list[list[str]] = field(default_factory=list)

    @cached_property
    def _opening(self) -> str:
        """The frame as JSON, without its events and its closing brace."""
        assert self.frame
        return encode({key: value for key, value in self.frame.items() if key != "events"}).decode()[:-1]

    def with_events(self, events: list[Event]) -> str:
        return f'{self._opening},"events":{encode(events).decode()}}}'

    @cached_property
    def whole(self) -> str:
        assert self.frame
        return self.with_events(self.frame["events"])

    @cached_property
    def delta(self) -> str:
        assert self.frame
        if not self.previous:
            return self.whole
        return encode(frames.delta(self.previous, self.frame)).decode()


def _batches(messages: list[Json]) -> list[list[Json]]:
    """The messages for each frame. With none there is one empty batch, which looks at the database."""
    if 0 < len(messages) <= MOST_FRAMES_AT_ONCE:
        return [[message] for message in messages]
    return [messages]


class Feed:
    def __init__(self, world_id: int) -> None:
        self.world_id = world_id
        self.viewers = 0
        self.serial = 0  # the number of the last update
        self.timeline = ""
        self.active = True  # False while an operator has paused or ended the run
        self.moment: Moment | None = None
        self.latest: Update | None = None
        self.shown = ("", 0)  # the timeline and step of `latest`; `moment` runs ahead while a frame is built
        self.updates: deque[Update] = deque()
        self.events: deque[tuple[int, Event]] = deque(maxlen=EVENTS_KEPT)
        self.changed = asyncio.Event()
        self.task = asyncio.create_task(self._listen(), context=contextvars.Context())
        self.task.add_done_callback(lambda _: self.changed.set())

    async def _listen(self) -> None:
        async with pubsub.subscribe(runs.topic(self.world_id), UPDATES_KEPT) as inbox:
            messages: list[Json] = []
            while True:
                try:
                    for batch in _batches(messages):
                        refusals = [refusal for message in batch for refusal in message.get("refusals", ())]
                        self._add(await in_thread(self._read)(batch), refusals)
                except UNAVAILABLE as error:
                    log.warning("A world's viewers wait for the database: %s", error)
                except World.DoesNotExist:
                    return
                messages = await inbox.take(POLL_SECONDS)

    def _read(self, messages: list[Json]) -> Json | None:
        """The frame after these messages, or after a look at the database; None if nothing has changed."""
        steps = [message for message in messages if "state" in message]
        if not self.moment or not messages or any(self._needs_reload(message) for message in messages):
            return self._reload()
        steps = [message for message in steps if message["step"] > self.moment.step]
        if not steps:
            return None
        last = steps[-1]
        if [message["step"] for message in steps] == list(range(self.moment.step + 1, last["step"] + 1)):
            events = [event for message in steps for event in decode(message["events"])]
        else:
            events = self._missed_events(last["tick"], last["step"])
        self.moment = Moment.unpack(last["state"], last["definition_id"], last["step"])
        self.active = True
        return frames.frame(self.moment.state, events)

    def _needs_reload(self, message: Json) -> bool:
        return message["type"] == "look" or message.get("timeline", self.timeline) != self.timeline

    def _reload(self) -> Json | None:
        where = ("timeline_id", "timeline__step", "timeline__run__status")
        timeline_id, step, status = World.objects.values_list(*where).get(pk=self.world_id)
        same = self.moment and str(timeline_id) == self.timeline
        if self.moment and same and step <= self.moment.step and (status in ACTIVE) == self.active:
            return None
        row = Timeline.objects.filter(pk=timeline_id).first()
        row = row or runs.current(World.objects.get(pk=self.world_id))
        events = self._missed_events(row.tick, row.step) if same else []
        self.timeline = str(row.pk)
        self.moment = Moment.of(row)
        self.active = status in (*ACTIVE, None)
        frame = frames.frame(self.moment.state, events)
        if not self.active:
            frame |= frames.STOPPED
        return frame

    def _missed_events(self, tick: int, step: int) -> list[Event]:
        """The events of steps whose messages were lost, worked out again."""
        assert self.moment
        if not self.moment.can_replay(tick - self.moment.state.tick):
            return []
        moment = Moment.unpack(self.moment.columns()["state"], self.moment.definition, self.moment.step)
        return [
            event
            for outcome, _ in history.play(moment, UUID(self.timeline), tick, step)
            for event in outcome.events
        ]

    def _add(self, frame: Json | None, refusals: list[list[str]]) -> None:
        if not frame and not refusals:
            return
        self.serial += 1
        previous = self.latest.frame if self.latest else None
        self.updates.append(Update(self.serial, frame, previous, refusals))
        if frame and self.moment:
            self.latest = self.updates[-1]
            self.shown = (self.timeline, self.moment.step)
            self.events.extend((self.serial, event) for event in frame["events"])
        room = UPDATES_KEPT
        if frame:
            room = min(room, 2 + TILES_KEPT // len(frame["tiles"]))
        while len(self.updates) > room:
            self.updates.popleft()
        self.changed.set()
        self.changed = asyncio.Event()

    async def _wait(self) -> bool:
        """False once the world is gone. Raises what stopped the feed, if anything else did."""
        if not self.task.done():
            await self.changed.wait()
        if self.task.done():
            self.task.result()
        return not self.task.done()

    async def reach(self, timeline: str, step: int) -> None:
        """Wait until the feed is no older than what a new viewer may already know."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(2 * POLL_SECONDS):
                while self.shown[0] != timeline or self.shown[1] < step:
                    if not await self._wait():
                        return

    async def follow(self, ref: str, deltas: bool) -> AsyncIterator[str]:
        """The messages for one viewer: the present, then each update, with the refusals of its own commands."""
        while not self.latest:
            if not await self._wait():
                return
        place = self.serial
        yield self.latest.with_events([])
        while place < self.serial or await self._wait():
            if place + 1 < self.updates[0].serial:
                missed = [event for serial, event in self.events if serial > place]
                place = self.serial
                yield self.latest.with_events(missed)
            elif place < self.serial:
                update = self.updates[place + 1 - self.updates[0].serial]
                place = update.serial
                for error in (error for whose, error in update.refusals if whose == ref):
                    yield encode({"type": "error", "error": error}).decode()
                if update.frame:
                    yield update.delta if deltas else update.whole


_feeds: dict[tuple[asyncio.AbstractEventLoop, int], Feed] = {}


@contextlib.asynccontextmanager
async def watch(world_id: int) -> AsyncIterator[Feed]:
    key = (asyncio.get_running_loop(), world_id)
    if key not in _feeds or _feeds[key].task.done():
        _feeds[key] = Feed(world_id)
    feed = _feeds[key]
    feed.viewers += 1
    try:
        yield feed
    finally:
        feed.viewers -= 1
        if not feed.viewers:
            feed.task.cancel()
            if _feeds.get(key) is feed:
                del _feeds[key]
