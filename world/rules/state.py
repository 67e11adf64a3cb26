"""Everything that changes as a world runs, and what one step of it gives off."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from operator import attrgetter
from random import Random
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from world.rules import lore
from world.rules.definition import PLAYER, Definition, Profile

Json = dict[str, Any]
CELL = 4
MAX_BONDS = 12
INBOX_LINES = 30
# Memories fill one ring of slots for each band of importance, so trifles never push out what matters.
RINGS = (30, 50, 100)
MALFORMED = ("unknown_action", "whole_number", "one_of", "text")


class Refused(Exception):
    """An action or command that the rules do not allow. The message says why."""


class Malformed(Refused):
    """One that makes no sense in any state of the world."""


class Recollection(NamedTuple):
    npc_id: str
    slot: int
    tick: int
    kind: str
    text: str
    importance: int


@dataclass
class Outcome:
    events: list[Json] = field(default_factory=list)
    memories: list[Recollection] = field(default_factory=list)
    requests: list[Json] = field(default_factory=list)


@dataclass
class Character:
    id: str
    x: int
    y: int
    home: list[int]
    inventory: dict[str, int]
    energy: int = 100
    ate: int = 0
    # While resting or asleep: [action, first tick, last tick + 1, energy gained].
    busy: list[Any] | None = None
    tool: int = 0
    rope: int = 0
    action: str = "idle"
    message: str = ""
    message_tick: int = -1
    thought: str = ""
    refusal: str = ""
    proposals: dict[str, Json] = field(default_factory=dict)
    intention: Json | None = None
    why: Json | None = None
    spots: dict[str, int] = field(default_factory=dict)
    bonds: dict[str, int] = field(default_factory=dict)
    news: list[Json] = field(default_factory=list)
    cue: Json | None = None
    asked: int | None = None
    last_asked: int | None = None
    credit: int = 0
    chatted: int = 0
    lingers: int = 0  # stays put until this tick, in case the player has more to say
    choices: list[str] = field(default_factory=list)
    reflected: int = 0
    plan: str = ""
    today: list[int] = field(default_factory=lambda: [0, 0])
    remembered: list[int] = field(default_factory=lambda: [0, 0, 0])

    def has(self, item: str) -> int:
        return self.inventory.get(item, 0)

    def add(self, item: str, qty: int) -> None:
        self.inventory[item] = self.has(item) + qty
        if not self.inventory[item]:
            del self.inventory[item]

    def distance(self, x: int, y: int) -> int:
        across = abs(self.x - x)
        down = abs(self.y - y)
        return across if across > down else down

    def warm_to(self, other: str, change: int) -> None:
        self.bonds[other] = max(-100, min(100, self.bonds.get(other, 0) + change))
        if len(self.bonds) > MAX_BONDS:
            del self.bonds[min(self.bonds, key=lambda known: abs(self.bonds[known]))]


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
        self.hurry = 0
        self.weather = "sunny"
        self.terrain = ""
        self.kinds = ""
        self.amounts: list[int] = []
        self.market: Json = {}
        self.god: Json = {"commentary": "", "asked": None, "next": None}
        self.mind: Json = {"model": False, "error": "", "failures": 0, "retry": 0, "lanes": 2, "serial": 0}
        self.usage = {"npcs": [0, 0], "god": [0, 0]}
        self.inbox: list[str] = []
        self.people: dict[str, Character] = {}
        self.out = Outcome()
        self.random = Random(0)

    def define(self, definition: Definition) -> None:
        self.definition = definition
        self.rules = definition.rules
        self.settings = definition.settings
        self.width, self.height = definition.width, definition.height
        self.exchange = (self.width // 2, self.height // 2)
        self.profiles: dict[str, Profile] = {profile.npc_id: profile for profile in definition.characters}
        self.phrases = lore.phrases(definition.language)

    def dump(self) -> bytes:
        people = [vars(person) for person in self.people.values()]
        return to_json({key: getattr(self, key) for key in self.SAVED} | {"people": people})

    @classmethod
    def load(cls, definition: Definition, data: bytes) -> "State":
        world, saved = cls(definition), from_json(data)
        world.people = {person["id"]: Character(**person) for person in saved.pop("people")}
        vars(world).update(saved)
        return world

    @property
    def player(self) -> Character:
        return self.people[PLAYER]

    @property
    def npcs(self) -> list[Character]:
        return [person for person in self.people.values() if person.id != PLAYER]

    def name(self, who: str) -> str:
        if who == PLAYER:
            return self.settings.player_name
        return self.profiles[who].name if who in self.profiles else who

    def word(self, key: str) -> str:
        return self.phrases["words"].get(key, key)

    def say(self, section: str, key: str, /, **values: Any) -> str:
        return self.phrases[section][key].format(**values)

    def refuse(self, key: str, /, **values: Any) -> Refused:
        return (Malformed if key in MALFORMED else Refused)(self.say("refusals", key, **values))

    def inside(self, x: int, y: int) -> bool:
        return 0 <= x < self.width and 0 <= y < self.height

    def index(self, x: int, y: int) -> int:
        return y * self.width + x

    def position(self, index: int) -> tuple[int, int]:
        return index % self.width, index // self.width

    @cached_property
    def cells(self) -> dict[tuple[int, int], dict[str, Character]]:
        cells: dict[tuple[int, int], dict[str, Character]] = {}
        for person in self.people.values():
            cells.setdefault((person.x // CELL, person.y // CELL), {})[person.id] = person
        return cells

    def place(self, person: Character, x: int, y: int) -> None:
        before, after = (person.x // CELL, person.y // CELL), (x // CELL, y // CELL)
        if before != after:
            del self.cells[before][person.id]
            self.cells.setdefault(after, {})[person.id] = person
        person.x, person.y = x, y

    def near(self, person: Character, radius: int) -> list[Character]:
        """Everyone else within the radius, by id, so that the order survives a save."""
        left, right, top, bottom = person.x - radius, person.x + radius, person.y - radius, person.y + radius
        columns = range(max(left, 0) // CELL, min(right, self.width) // CELL + 1)
        rows = range(max(top, 0) // CELL, min(bottom, self.height) // CELL + 1)
        found = [
            other
            for cell in filter(None, map(self.cells.get, product(columns, rows)))
            for other in cell.values()
            if left <= other.x <= right and top <= other.y <= bottom and other is not person
        ]
        found.sort(key=attrgetter("id"))
        return found

    def emit(self, kind: str, actor: Character | None, metadata: Json, /, **extra: Any) -> str:
        """Record an event and return its summary. `extra` overrides metadata in the wording only."""
        name = self.name(actor.id) if actor else None
        summary = self.phrases["events"][kind].format_map({**metadata, **extra, "actor": name})
        if actor and actor.id == PLAYER and kind in ("npc_moved", "npc_gathered", "npc_spoke"):
            kind = kind.replace("npc_", "player_")
        event = {"type": kind, "tick": self.tick, "actor": name, "summary": summary, "metadata": metadata}
        self.out.events.append(event)
        return summary

    def remember(self, person: Character, kind: str, text: str, importance: int) -> None:
        if person.id == PLAYER:
            if kind in ("heard", "trade"):
                self.inbox = [*self.inbox[1 - INBOX_LINES :], f"[{self.tick}] {text}"]
            return
        ring = (importance > 3) + (importance > 6)
        slot = sum(RINGS[:ring]) + person.remembered[ring] % RINGS[ring]
        person.remembered[ring] += 1
        self.out.memories.append(Recollection(person.id, slot, self.tick, kind, text, importance))

    def take_outcome(self) -> Outcome:
        outcome, self.out = self.out, Outcome()
        return outcome
