"""The step of a world's run: apply the inputs, take a tick if one is due, save, and tell the viewers.

The clock decides only how inputs fall between ticks, and that is written down as an `Entry`, so the
world's own history replays a run where other kinds use the journal.
"""

import time
import uuid
from collections import OrderedDict
from typing import Any

from pydantic_core import to_json

from core import pubsub
from core.jsonutil import digest
from core.runs.context import Step
from core.runs.models import Commit, Input
from world import history, memories, providers, timelines
from world.history import SNAPSHOT_TICKS, Moment
from world.models import Entry, Timeline, World
from world.rules import clock, minds, tick
from world.rules.records import Json, Outcome
from world.rules.state import Malformed, Refused

HURRY_SECONDS = 0.05
LOOK_SECONDS = 1.0
INPUTS_KEPT = 200
MOST_EVENTS = 20_000
WARM_WORLDS = 32

# Worlds as this process last committed them. One is taken out to be worked on, so a step that fails leaves none.
_warm: OrderedDict[uuid.UUID, Moment] = OrderedDict()


def advance(step: Step) -> None:
    moment = _warm.pop(step.run.id, None)
    if not moment or moment.step != step.state["step"]:
        timeline = Timeline.objects.filter(pk=step.run.id).first()
        if not timeline:
            return step.fail("This run's world is gone.")
        moment = Moment.of(timeline)
    Turn(step, moment).take()
    return step.after(lambda: _keep_warm(step.run.id, moment))


def _keep_warm(run_id: uuid.UUID, moment: Moment) -> None:
    _warm[run_id] = moment
    if len(_warm) > WARM_WORLDS:
        _warm.popitem(last=False)


class Turn:
    def __init__(self, step: Step, moment: Moment) -> None:
        self.step, self.cursor, self.moment, self.state = step, step.state, moment, moment.state
        self.began = moment.state.tick
        self.applied: list[Json] = []
        self.refusals: list[list[str]] = []
        self.outcome = Outcome()

    def take(self) -> None:
        was_running = self.state.running
        for each in self.step.inputs:
            if entry := _entry(each):
                self.apply(entry, each.data.get("ref", ""))
        self.look_for_model()
        self.collect(ticked=False)
        if was_running or self.state.hurry:  # viewers see the clock start before they see it move
            self.take_ticks()
        message: dict[str, Any] = {"type": "step", "refusals": self.refusals}
        if self.applied or self.state.tick > self.began:
            message |= self.save()
            self.start_thinking()
        if self.refusals or "state" in message:
            self.step.after(lambda: pubsub.publish(timelines.topic(self.cursor["world"]), message))
        if self.state.hurry or self.state.running:
            self.step.wake_in(0 if self.state.hurry else max(0, self.due() - time.time()))

    def apply(self, entry: Json, ref: str = "") -> None:
        try:
            self.moment.apply(entry)
        except Refused as refusal:
            self.refusals.append([ref, str(refusal)])
            if isinstance(refusal, Malformed):
                return
        self.applied.append(entry)
        if entry["kind"] == "configure":
            self.cursor["looked"] = 0
        elif entry["kind"] == "forget":
            self.cursor["forgotten"] = self.cursor.get("forgotten", {}) | {entry["who"]: self.moment.step}
            self.step.write(lambda: memories.forget(self.cursor["world"], entry["who"]))

    def look_for_model(self) -> None:
        """Models are set up elsewhere in admin, so the world looks now and then. A change is an input."""
        if abs(time.time() - self.cursor.get("looked", 0)) < LOOK_SECONDS:
            return
        world = World.objects.defer("terrain", "rules").filter(pk=self.cursor["world"]).first()
        target = providers.target(world) if world else None
        mark = target and digest([target.base_url, target.model, target.api_key])[:8]
        if mark != self.cursor.get("model") or bool(target) != self.state.mind["model"]:
            self.apply({"kind": "model", "model": bool(target)})
        self.cursor |= {"looked": time.time(), "model": mark}

    def due(self) -> float:
        return min(self.cursor.get("ticked", 0), time.time()) + clock.tick_seconds(self.state)

    def take_ticks(self) -> None:
        now, due = time.time(), self.due()
        if self.state.hurry:
            self.tick()
            while self.state.hurry and self.state.tick % SNAPSHOT_TICKS and time.time() < now + HURRY_SECONDS:
                self.tick()
            self.cursor["ticked"] = now
        elif self.state.running and now >= due:
            self.tick()
            # Keep the beat after a small delay; never race to make up for a long one.
            self.cursor["ticked"] = due if now - due < clock.tick_seconds(self.state) / 2 else now

    def tick(self) -> None:
        tick.advance(self.state)
        self.collect(ticked=True)

    def collect(self, ticked: bool) -> None:
        outcome = self.state.take_outcome()
        for kind, data in history.chronicle(self.state, outcome, ticked):
            self.step.emit(kind, data)
        self.outcome.events += outcome.events
        self.outcome.memories += outcome.memories
        self.outcome.requests += outcome.requests

    def save(self) -> Json:
        """Have the commit store the step. Returns what viewers need to show it."""
        self.cursor["step"] = self.moment.step = self.moment.step + 1
        columns = self.moment.columns()
        self.step.write(lambda: self.write(columns))
        events = to_json(self.outcome.events[-MOST_EVENTS:])
        return columns | {"timeline": str(self.step.run.id), "events": events}

    def write(self, columns: dict[str, Any]) -> None:
        run, ticked = self.step.run, self.state.tick > self.began
        played = ticked or any(entry["kind"] in ("player", "god") for entry in self.applied)
        flags = {"running": self.state.running} | ({"played": True} if played else {})
        Timeline.objects.filter(pk=run.id).update(**columns, **flags)
        if self.applied:
            Entry.objects.create(
                timeline_id=run.id, step=self.moment.step, tick=self.began, inputs=self.applied
            )
        memories.store(self.cursor["world"], self.outcome.memories)
        if ticked and self.state.tick % SNAPSHOT_TICKS == 0:
            packed = memories.pack(self.cursor["world"], len(self.state.people))
            history.take_snapshot(run.id, self.cursor["first_step"], columns | {"memories": packed})
            Input.objects.filter(run_id=run.id, number__lt=run.consumed - INPUTS_KEPT).delete()
            Commit.objects.filter(run_id=run.id).delete()

    def start_thinking(self) -> None:
        left = max(0, self.state.settings.token_limit - minds.tokens_used(self.state))
        for number, request in enumerate(self.outcome.requests):
            payload, who = request | {"world": self.cursor["world"], "tokens_left": left}, request["who"]
            if request["kind"] != "chat":
                self.step.spawn("think", f"think:{who}:{request['serial']}", payload)
            elif profile := self.state.profiles.get(who):
                since = self.cursor.get("forgotten", {}).get(who, 0)
                payload |= {"agent": profile.agent, "player": self.state.settings.player_name, "since": since}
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
