"""Everything that changes as a world runs."""

import sys
from itertools import accumulate
from random import Random
from typing import Any

from msgspec.json import encode
from pydantic_core import from_json

from world.rules import language
from world.rules.character import Character
from world.rules.grid import Grid, Group
from world.rules.records import Event, God, Intention, Json, Market, ModelHealth, Outcome, Recollection, Rest
from world.rules.schema import PLAYER, Definition
from world.rules.supplies import FARTHEST_LOOK, Supplies

INBOX_LINES = 30
# Memories fill one ring of slots for each band of importance, so trifles never push out what matters.
RINGS = (30, 50, 100)
FIRST_SLOTS = (0, *accumulate(RINGS))
MALFORMED = ("unknown_action", "whole_number", "one_of", "text")
ACTS_OF_GOD = ("weather_changed", "resource_spawned")
PLAYER_EVENTS = {"npc_moved": "player_moved", "npc_gathered": "player_gathered", "npc_spoke": "player_spoke"}


class Refused(Exception):
    """An action or command that the rules do not allow. The message says why."""


class Malformed(Refused):
    """One that makes no sense in any state of the world."""


class State:
    """A definition and a state. `dump` and `load` carry the state; the rest is derived from the two."""

    SAVED = (
        "tick", "shift", "running", "speed", "hurry", "weather", "terrain", "kinds", "amounts",
        "market", "god", "mind", "usage", "inbox",
    )  # fmt: skip

    def __init__(self, definition: Definition) -> None:
        self.define(definition)
        self.tick = 0
        self.shift = 0.0  # hours that keep the clock from jumping when the length of a tick is edited
        self.running = False
        self.speed = 1.0
        self.hurry = 0  # ticks of fast-forward left
        self.weather = "sunny"
        # For each tile, row by row: its ground's letter, its resource's letter, and how much of that is left.
        self.terrain = ""
        self.kinds = ""
        self.amounts: list[int] = []
        self.market = Market(goods={}, purse=0, day=1, updated=0)
        self.god = God(commentary="", asked=None, next=None)
        self.mind = ModelHealth(model=False, error="", failures=0, retry=0, lanes=2, serial=0)
        self.usage = {"npcs": [0, 0], "god": [0, 0]}  # prompt and completion tokens
        self.inbox: list[str] = []
        self.people: dict[str, Character] = {}
        self.out = Outcome()
        self.random = Random(0)

    def define(self, definition: Definition) -> None:
        """Take a new definition. The caller then makes the map and the people match it."""
        self.definition = definition
        self.rules = definition.rules
        self.settings = definition.settings
        self.sight = min(self.settings.npc_vision_radius, FARTHEST_LOOK)  # for resources
        self.width = definition.width
        self.height = definition.height
        self.exchange = (self.width // 2, self.height // 2)
        # Ids are interned, here and in `load`, so that looking one up compares no text.
        self.profiles = {sys.intern(profile.npc_id): profile for profile in definition.characters}
        self.names = {who: profile.name for who, profile in self.profiles.items()}
        self.names[PLAYER] = self.settings.player_name
        self.phrases = language.phrases(definition.language)
        # These two are built when first needed, which they never are in a state that is loaded for a frame.
        self._grid: Grid | None = None
        self._supplies: Supplies | None = None

    def dump(self) -> bytes:
        saved = {key: getattr(self, key) for key in self.SAVED}
        return encode(saved | {"people": list(self.people.values())})

    @classmethod
    def load(cls, definition: Definition, data: bytes) -> "State":
        world = cls(definition)
        saved = from_json(data)
        for fields in saved.pop("people"):
            person = Character(**fields)
            person.id = sys.intern(person.id)
            world.people[person.id] = person
            if person.busy:
                person.busy = Rest(*person.busy)
            if person.intention:
                person.intention = Intention(**fields["intention"])
        for key, value in saved.items():
            setattr(world, key, value)
        return world

    @property
    def player(self) -> Character:
        return self.people[PLAYER]

    @property
    def npcs(self) -> list[Character]:
        return [person for person in self.people.values() if person.id != PLAYER]

    def name(self, who: str) -> str:
        return self.names.get(who, who)

    def word(self, key: str) -> str:
        """An item, an action or a kind of weather, in the world's language."""
        return self.phrases["words"].get(key, key)

    def say(self, section: str, key: str, /, **values: Any) -> str:
        """A phrase in the world's language, with the values filled in."""
        return self.phrases[section][key].format_map(values)

    def refuse(self, key: str, /, **values: Any) -> Refused:
        message = self.say("refusals", key, **values)
        if key in MALFORMED:
            return Malformed(message)
        return Refused(message)

    def inside(self, x: int, y: int) -> bool:
        return 0 <= x < self.width and 0 <= y < self.height

    def index(self, x: int, y: int) -> int:
        return y * self.width + x

    def position(self, index: int) -> tuple[int, int]:
        return index % self.width, index // self.width

    def supplies(self) -> Supplies:
        if not self._supplies:
            self._supplies = Supplies(self.width, self.kinds, self.amounts)
        return self._supplies

    def take_from_tile(self, index: int, qty: int) -> None:
        self.amounts[index] -= qty
        if self._supplies and not self.amounts[index]:
            self._supplies.remove(self.kinds[index], *self.position(index))

    def map_changed(self) -> None:
        """To be called after any other change of `kinds` or `amounts`."""
        self._supplies = None

    def place(self, person: Character, x: int, y: int) -> None:
        """Put someone anywhere. The grid is then built again, so walking uses `step`."""
        person.x = x
        person.y = y
        self._grid = None

    def step(self, person: Character, dx: int, dy: int) -> None:
        if self._grid:
            self._grid.step(person, dx, dy)
        person.x += dx
        person.y += dy

    def set_rest(self, person: Character, rest: Rest | None) -> None:
        if self._grid and (rest is None) != (person.busy is None):
            self._grid.toggle_rest(person)
        person.busy = rest

    def near(self, person: Character, radius: int, resting: bool = True) -> Group:
        """Everyone else within the radius, with or without those who rest or sleep."""
        if not self._grid:
            self._grid = Grid(self.width, self.height, self.people.values())
        return self._grid.near(person, radius, resting)

    def emit(self, kind: str, actor: Character | None, metadata: Json, /, **extra: Any) -> str:
        """Record an event and return its summary. `extra` overrides metadata in the wording only."""
        name = self.names[actor.id] if actor else None
        extra["actor"] = name
        summary = self.phrases["events"][kind].format_map(metadata | extra)
        if actor and actor.id == PLAYER:
            kind = PLAYER_EVENTS.get(kind, kind)
        event: Event = {
            "type": kind,
            "tick": self.tick,
            "actor": name,
            "summary": summary,
            "metadata": metadata,
        }
        self.out.encoded_events.append(encode(event))
        if kind in ACTS_OF_GOD:
            self.out.acts_of_god.append(event)
        return summary

    def remember(self, person: Character, kind: str, text: str, importance: int) -> None:
        """Give a character a memory. The player has an inbox instead."""
        if person.id == PLAYER:
            if kind in ("heard", "trade"):
                self.inbox = [*self.inbox[1 - INBOX_LINES :], f"[{self.tick}] {text}"]
            return
        ring = (importance > 3) + (importance > 6)
        slot = FIRST_SLOTS[ring] + person.remembered[ring] % RINGS[ring]
        person.remembered[ring] += 1
        self.out.memories.append(Recollection(person.id, slot, self.tick, kind, text, importance))

    def take_outcome(self) -> Outcome:
        outcome = self.out
        self.out = Outcome()
        return outcome
