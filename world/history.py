"""A world's past. Snapshots and the inputs between them are all that is kept: the rest is replayed."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypedDict
from uuid import UUID

from isal import isal_zlib  # the format of zlib, at four times its speed

from core.errors import NotFound
from world import definitions, memories
from world.models import Entry, Snapshot, Stored, Timeline
from world.rules import inputs, tick
from world.rules.records import Event, Json, Outcome, Recollection
from world.rules.state import Refused, State

SNAPSHOT_TICKS = 50
DENSE_SNAPSHOTS = 16  # this many are kept at each spacing, and the spacing doubles with age
HORIZON_TICKS = 20_000
MOST_REPLAYED = 20_000  # ticks times people that a request may replay: about a second's work


class Columns(TypedDict):
    """A moment as the fields of a `Stored` row."""

    step: int
    tick: int
    definition_id: str
    state: bytes


@dataclass
class Moment:
    """A world in memory, as it was after a step."""

    state: State
    definition: str  # its digest
    step: int
    remembered: list[Recollection] | None = None  # all that was remembered by then, where that is known

    @classmethod
    def unpack(cls, packed: bytes, definition: str, step: int) -> "Moment":
        return cls(State.load(definitions.load(definition), isal_zlib.decompress(packed)), definition, step)

    @classmethod
    def of(cls, row: Stored) -> "Moment":
        return cls.unpack(bytes(row.state), row.definition_id, row.step)

    def columns(self, dumped: bytes | None = None) -> Columns:
        packed = isal_zlib.compress(dumped or self.state.dump(), 1)
        return Columns(step=self.step, tick=self.state.tick, definition_id=self.definition, state=packed)

    def apply(self, entry: Json) -> None:
        if entry["kind"] == "configure":
            self.definition = entry["digest"]
            entry = entry | {"definition": definitions.load(self.definition)}
        inputs.apply(self.state, entry)
        if entry["kind"] == "forget" and self.remembered is not None:
            self.remembered = [memory for memory in self.remembered if memory.npc_id != entry["who"]]

    def take_outcome(self) -> Outcome:
        outcome = self.state.take_outcome()
        if self.remembered is not None:
            self.remembered += outcome.memories
        return outcome

    def known(self, world_id: int, npc_id: str | None = None) -> list[Recollection]:
        """The memories at this moment. Where they were not kept, those of today's that are old enough."""
        if self.remembered is None:
            return [each for each in memories.everything(world_id, npc_id) if each.tick <= self.state.tick]
        by_slot = {(each.npc_id, each.slot): each for each in self.remembered}
        return [each for each in by_slot.values() if npc_id in (None, each.npc_id)]

    def can_replay(self, ticks: int) -> bool:
        return ticks <= SNAPSHOT_TICKS or ticks * len(self.state.people) <= MOST_REPLAYED


def logged_acts(outcome: Outcome) -> list[tuple[str, Json]]:
    """The acts of god, as the kind and data of events in the run's own log."""
    return [(event["type"], {"tick": event["tick"], **event["metadata"]}) for event in outcome.acts_of_god]


def checkpoint(when: int, dumped: bytes) -> Json:
    """The fingerprint of a snapshot in the run's own log, which a replay must arrive at."""
    return {"tick": when, "state": hashlib.sha256(dumped).hexdigest()}


def play(
    moment: Moment, timeline_id: UUID, until: int, step: int | None = None
) -> Iterator[tuple[Outcome, bool]]:
    """Carry a moment on to tick `until`, and no further than `step`. Yields what happens, and if a tick did it."""

    def ticks_to(goal: int) -> Iterator[tuple[Outcome, bool]]:
        while moment.state.tick < goal:
            tick.advance(moment.state)
            yield moment.take_outcome(), True

    entries = Entry.objects.filter(timeline_id=timeline_id, step__gt=moment.step, tick__lte=until)
    if step is not None:
        entries = entries.filter(step__lte=step)
    for entry in entries.order_by("step"):
        yield from ticks_to(entry.tick)
        for each in entry.inputs:
            with suppress(Refused):
                moment.apply(each)
        moment.step = entry.step
        yield moment.take_outcome(), False
    yield from ticks_to(until)


def _snapshot_before(timeline: Timeline, when: int) -> Snapshot | None:
    return timeline.snapshots.filter(tick__lte=when).order_by("-step").first()


def first_tick(timeline: Timeline) -> int:
    return timeline.snapshots.order_by("step").values_list("tick", flat=True)[0]


def moment_at(timeline: Timeline, when: int, remember: bool = False) -> Moment:
    """The world at the end of a tick. Far back in a crowded world, it is the snapshot before that."""
    snapshot = _snapshot_before(timeline, when)
    if not snapshot or when > timeline.tick:
        raise NotFound(f"Only ticks {first_tick(timeline)} to {timeline.tick} are kept.")
    moment = Moment.of(snapshot)
    if remember and snapshot.memories is not None:
        moment.remembered = memories.unpack(bytes(snapshot.memories))
    if not moment.can_replay(when - snapshot.tick):
        when = snapshot.tick
    for _ in play(moment, timeline.pk, when):
        pass
    return moment


def recent_events(timeline: Timeline, most: int = 2000) -> list[Event]:
    present = Moment.of(timeline).state
    since = timeline.tick - min(3 * SNAPSHOT_TICKS, most // len(present.people))
    snapshot = _snapshot_before(timeline, max(since, first_tick(timeline)))
    assert snapshot
    outcomes = play(Moment.of(snapshot), timeline.pk, timeline.tick, timeline.step)
    events = snapshot.events + [event for outcome, _ in outcomes for event in outcome.events]
    return [
        event
        for event in events[-most:]
        if present.settings.show_npc_thoughts or event["type"] != "npc_thought"
    ]


def is_kept(when: int, now: int) -> bool:
    """Snapshots off the grid are where a timeline began, and stay until the horizon."""
    spacing = SNAPSHOT_TICKS << ((now - when) // (SNAPSHOT_TICKS * DENSE_SNAPSHOTS)).bit_length()
    return now - when <= HORIZON_TICKS and (when % spacing == 0 or when % SNAPSHOT_TICKS != 0)


def take_snapshot(
    timeline_id: UUID, first_step: int, columns: Columns, packed_memories: bytes | None
) -> None:
    """Add a snapshot, and thin out the older ones with the inputs that only they could use."""
    Snapshot.objects.create(timeline_id=timeline_id, memories=packed_memories, **columns)
    snapshots = Snapshot.objects.filter(timeline_id=timeline_id)
    now = columns["tick"]
    ticks = dict(snapshots.values_list("step", "tick"))
    kept = {step for step, when in ticks.items() if is_kept(when, now)}
    if now - ticks.get(first_step, -HORIZON_TICKS) <= HORIZON_TICKS:
        kept.add(first_step)
    snapshots.filter(step__in=ticks.keys() - kept).delete()
    Entry.objects.filter(timeline_id=timeline_id, step__lte=min(kept)).delete()
