"""The step of a world's run: apply the inputs, take a tick if one is due, save, and tell the viewers.

The clock decides only how inputs fall between ticks, and that is written down as an `Entry`, so the
world's own history replays a run where other kinds use the journal.
"""

import logging
import time
import uuid
from collections import OrderedDict
from functools import partial
from typing import NotRequired, TypedDict, cast

from core import pubsub
from core.jsonutil import digest
from core.runs.context import Step
from core.runs.models import Commit, Input
from world import history, memories, providers, runs
from world.history import SNAPSHOT_TICKS, Columns, Moment
from world.models import Entry, Timeline, World
from world.rules import clock, minds, tick
from world.rules.records import Json, Outcome
from world.rules.state import Malformed, Refused

log = logging.getLogger(__name__)
FAST_FORWARD_SECONDS = 0.05  # of ticks in one step, so that inputs are still taken promptly
MODEL_CHECK_SECONDS = 1.0
INPUTS_KEPT = 200
MOST_EVENTS = 20_000  # in one message to the viewers
CACHED_WORLDS = 32

# Worlds as this process last committed them. One is taken out to be worked on, so a step that fails leaves none.
_cache: OrderedDict[uuid.UUID, Moment] = OrderedDict()


class RunState(TypedDict):
    """The run's own small state. The world's is in its `Timeline`."""

    world: int
    step: int
    first_step: int
    ticked: NotRequired[float]  # when the last tick was due, as a Unix time
    looked: NotRequired[float]  # when the model was last checked
    model: NotRequired[str | None]  # a digest of that model's address, name and key
    forgotten: NotRequired[dict[str, int]]  # for each character, the step at which its memories were deleted


def advance(step: Step) -> None:
    moment = _cache.pop(step.run.id, None)
    if not moment or moment.step != step.state["step"]:
        timeline = Timeline.objects.filter(pk=step.run.id).first()
        if not timeline:
            return step.fail("This run's world is gone.")
        log.debug("Loading the world's state, at tick %s.", timeline.tick)
        moment = Moment.of(timeline)
    WorldStep(step, moment).take()
    return step.after(partial(_keep_in_cache, step.run.id, moment))


def _keep_in_cache(run_id: uuid.UUID, moment: Moment) -> None:
    _cache[run_id] = moment
    if len(_cache) > CACHED_WORLDS:
        _cache.popitem(last=False)


class WorldStep:
    def __init__(self, step: Step, moment: Moment) -> None:
        self.step = step
        self.run_state = cast(RunState, step.state)
        self.world_id = self.run_state["world"]
        self.moment = moment
        self.state = moment.state
        self.first_tick = moment.state.tick
        self.applied: list[Json] = []
        self.refusals: list[list[str]] = []  # each is the socket to tell, and the message
        self.outcome = Outcome()

    def take(self) -> None:
        was_running = self.state.running
        for each in self.step.inputs:
            if entry := _entry(each):
                self.apply(entry, each.data.get("ref", ""))
        self.check_model()
        self.collect()
        if was_running or self.state.hurry:  # viewers see the clock start before they see it move
            self.take_ticks()
        if self.applied or self.state.tick > self.first_tick:
            self.tell_viewers(self.save())
            self.start_parts()
        elif self.refusals:
            self.tell_viewers({})
        if self.state.hurry:
            self.step.wake_in(0)
        elif self.state.running:
            self.step.wake_in(max(0, self.due() - time.time()))
        # This object and its step refer to each other, so only the cycle collector frees them. Left to it,
        # a crowded world's events and memories would pile up from tick to tick.
        self.outcome = Outcome()

    def apply(self, entry: Json, ref: str = "") -> None:
        try:
            self.moment.apply(entry)
        except Refused as refusal:
            self.refusals.append([ref, str(refusal)])
            if isinstance(refusal, Malformed):
                return
        self.applied.append(entry)
        if entry["kind"] == "configure":
            self.run_state["looked"] = 0
        elif entry["kind"] == "forget":
            self.run_state.setdefault("forgotten", {})[entry["who"]] = self.moment.step
            self.step.write(partial(memories.forget, self.world_id, entry["who"]))

    def check_model(self) -> None:
        """Models are set up elsewhere in admin, so the world looks now and then. A change is an input."""
        if abs(time.time() - self.run_state.get("looked", 0)) < MODEL_CHECK_SECONDS:
            return
        world = World.objects.defer("terrain", "rules").filter(pk=self.world_id).first()
        model = None
        if world and (target := providers.target(world)):
            model = digest([target.base_url, target.model, target.api_key])[:8]
        if model != self.run_state.get("model") or bool(model) != self.state.mind["model"]:
            self.apply({"kind": "model", "model": bool(model)})
        self.run_state["looked"] = time.time()
        self.run_state["model"] = model

    def due(self) -> float:
        # The last tick can seem to be in the future, if another worker's clock is ahead.
        return min(self.run_state.get("ticked", 0), time.time()) + clock.tick_seconds(self.state)

    def take_ticks(self) -> None:
        now = time.time()
        due = self.due()
        if self.state.hurry:
            self.tick()
            # A snapshot is of the end of a step, so the step stops at a tick that needs one.
            while self.state.hurry and self.state.tick % SNAPSHOT_TICKS:
                if time.time() >= now + FAST_FORWARD_SECONDS:
                    break
                self.tick()
            self.run_state["ticked"] = now
        elif self.state.running and now >= due:
            self.tick()
            # Keep to the schedule after a small delay; never race to make up for a long one.
            on_time = now - due < clock.tick_seconds(self.state) / 2
            self.run_state["ticked"] = due if on_time else now

    def tick(self) -> None:
        tick.advance(self.state)
        self.collect()

    def collect(self) -> None:
        outcome = self.state.take_outcome()
        for kind, data in history.logged_acts(outcome):
            self.step.emit(kind, data)
        self.outcome.encoded_events += outcome.encoded_events
        self.outcome.memories += outcome.memories
        self.outcome.requests += outcome.requests

    def needs_snapshot(self) -> bool:
        return self.state.tick > self.first_tick and self.state.tick % SNAPSHOT_TICKS == 0

    def save(self) -> Json:
        """Have the commit store the step. Returns what viewers need to show it."""
        self.moment.step += 1
        self.run_state["step"] = self.moment.step
        dumped = self.state.dump()
        if self.needs_snapshot():
            self.step.emit("checkpoint", history.checkpoint(self.state.tick, dumped))
        columns = self.moment.columns(dumped)
        self.step.write(partial(memories.store, self.world_id, self.outcome.memories))
        self.step.write(partial(self.write, columns))
        events = b"[%b]" % b",".join(self.outcome.encoded_events[-MOST_EVENTS:])
        return {**columns, "timeline": str(self.step.run.id), "events": events}

    def write(self, columns: Columns) -> None:
        run = self.step.run
        ticked = self.state.tick > self.first_tick
        flags = {"running": self.state.running}
        if ticked or any(entry["kind"] in ("player", "god") for entry in self.applied):
            flags["played"] = True
        Timeline.objects.filter(pk=run.id).update(**columns, **flags)
        if self.applied:
            Entry.objects.create(
                timeline_id=run.id, step=self.moment.step, tick=self.first_tick, inputs=self.applied
            )
        if self.needs_snapshot():
            packed = memories.pack(self.world_id, len(self.state.people))
            history.take_snapshot(run.id, self.run_state["first_step"], columns, packed)
            # The run never ends, and its entries hold what a replay needs.
            Input.objects.filter(run_id=run.id, number__lt=run.consumed - INPUTS_KEPT).delete()
            Commit.objects.filter(run_id=run.id).delete()

    def tell_viewers(self, saved: Json) -> None:
        message = {"type": "step", "refusals": self.refusals, **saved}
        self.step.after(partial(pubsub.publish, runs.topic(self.world_id), message))

    def start_parts(self) -> None:
        tokens_left = max(0, self.state.settings.token_limit - minds.tokens_used(self.state))
        for number, request in enumerate(self.outcome.requests):
            who = request["who"]
            payload = {**request, "world": self.world_id, "tokens_left": tokens_left}
            if request["kind"] != "chat":
                self.step.spawn("think", f"think:{who}:{request['serial']}", payload)
            elif profile := self.state.profiles.get(who):
                payload["agent"] = profile.agent
                payload["player"] = self.state.settings.player_name
                payload["since"] = self.run_state.get("forgotten", {}).get(who, 0)
                self.step.spawn("chat", f"chat:{who}:{self.moment.step}.{number}", payload)


def _entry(given: Input) -> Json | None:
    """An input of the run as an input of the rules."""
    if given.kind == "command":
        return given.data["entry"]
    if given.kind != "part":
        return None
    name, who, serial = given.data["key"].split(":")
    answer = given.data.get("result") or {"error": given.data.get("error", "")[:300]}
    if name == "chat":
        return answer | {"kind": "say", "who": who}
    return answer | {"kind": "thought", "who": who, "serial": int(serial)}
