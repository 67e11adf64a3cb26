"""Everything that changes as a world runs."""

from random import Random
from typing import Any

from msgspec.json import encode
from pydantic_core import from_json

from world.rules import language
from world.rules.character import Character
from world.rules.grid import Grid
from world.rules.records import God, Json, Market, ModelHealth, Outcome, Recollection, Rest
from world.rules.schema import PLAYER, Definition, Profile

INBOX_LINES = 30
# Memories fill one ring of slots for each band of importance, so trifles never push out what matters.
RINGS = (30, 50, 100)
MALFORMED = ("unknown_action", "whole_number", "one_of", "text")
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
        self.width = definition.width
        self.height = definition.height
        self.exchange = (self.width // 2, self.height // 2)
        self.profiles: dict[str, Profile] = {profile.npc_id: profile for profile in definition.characters}
        self.names = {who: profile.name for who, profile in self.profiles.items()}
        self.names[PLAYER] = self.settings.player_name
        self.phrases = language.phrases(definition.language)
        self._grid: Grid | None = None  # built when first needed, which a state loaded for a frame never is

    def dump(self) -> bytes:
        saved = {key: getattr(self, key) for key in self.SAVED}
        return encode(saved | {"people": list(self.people.values())})

    @classmethod
    def load(cls, definition: Definition, data: bytes) -> "State":
        world = cls(definition)
        saved = from_json(data)
        for fields in saved.pop("people"):
            person = world.people[fields["id"]] = Character(**fields)
            if person.busy:
                person.busy = Rest(*person.busy)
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

    def place(self, person: Character, x: int, y: int) -> None:
        if self._grid:
            self._grid.move(person, x, y)
        person.x = x
        person.y = y

    def near(self, person: Character, radius: int) -> list[Character]:
        """Everyone else within the radius, in order of id."""
        if not self._grid:
            self._grid = Grid(self.width, self.height, self.people.values())
        return self._grid.near(person, radius)

    def emit(self, kind: str, actor: Character | None, metadata: Json, /, **extra: Any) -> str:
        """Record an event and return its summary. `extra` overrides metadata in the wording only."""
        name = self.names[actor.id] if actor else None
        summary = self.phrases["events"][kind].format_map({**metadata, **extra, "actor": name})
        if actor and actor.id == PLAYER:
            kind = PLAYER_EVENTS.get(kind, kind)
        self.out.events.append(
            {"type": kind, "tick": self.tick, "actor": name, "summary": summary, "metadata": metadata}
        )
        return summary

    def remember(self, person: Character, kind: str, text: str, importance: int) -> None:
        """Give a character a memory. The player has an inbox instead."""
        if person.id == PLAYER:
            if kind in ("heard", "trade"):
                self.inbox = [*self.inbox[1 - INBOX_LINES :], f"[{self.tick}] {text}"]
            return
        ring = (importance > 3) + (importance > 6)
        slot = sum(RINGS[:ring]) + person.remembered[ring] % RINGS[ring]
        person.remembered[ring] += 1
        self.out.memories.append(Recollection(person.id, slot, self.tick, kind, text, importance))

    def take_outcome(self) -> Outcome:
        outcome = self.out
        self.out = Outcome()
        return outcome
