"""Reading a decision's parameters, which may come from a model or a client and be anything."""

from collections.abc import Collection
from typing import Any

from world.rules.character import Character
from world.rules.records import Json
from world.rules.state import State

MOST = 1_000_000
LONGEST_MESSAGE = 2000
PARAMETERS = (
    "action", "thought", "dx", "dy", "message", "target_id", "note", "quantity", "proposal_from", "offer_item",
    "offer_qty", "request_item", "request_qty", "exchange_item", "exchange_qty", "craft_item", "sell_item",
    "sell_qty", "buy_item", "buy_qty", "use_item", "item", "then", "weather", "resource_type", "x", "y", "commentary",
    "gold_shown",
)  # fmt: skip


def parameters(decision: Json) -> Json:
    """The part of a decision that is worth storing. What is too large to be valid is cut, and stays invalid."""

    def bounded(value: object) -> object:
        if isinstance(value, str):
            return value[: LONGEST_MESSAGE + 1]
        if isinstance(value, list | dict) or (isinstance(value, int) and abs(value) > MOST):
            return []
        return value

    return {key: bounded(decision[key]) for key in PARAMETERS if key in decision}


def whole(world: State, decision: Json, key: str, low: int, high: int, default: int | None = None) -> int:
    value: Any = decision.get(key)
    if type(value) is int and low <= value <= high:  # isinstance() would let True through
        return value
    if value is None:
        value = default
    elif type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is not int or not low <= value <= high:
        raise world.refuse("whole_number", key=key, low=low, high=high)
    return value


def quantity(world: State, decision: Json, key: str, default: int | None = None) -> int:
    return whole(world, decision, key, 1, MOST, default)


def choice(world: State, decision: Json, key: str, options: Collection[str]) -> str:
    value = decision.get(key)
    if not isinstance(value, str) or value not in options:
        raise world.refuse("one_of", key=key, options=", ".join(options))
    return value


def text(world: State, decision: Json, key: str) -> str:
    value = decision.get(key)
    if not isinstance(value, str) or not value.strip() or len(value) > LONGEST_MESSAGE:
        raise world.refuse("text", key=key, most=LONGEST_MESSAGE)
    return value.strip()


def other(world: State, person: Character, decision: Json, key: str, reach: int | None) -> Character:
    who = decision.get(key)
    if not isinstance(who, str) or who not in world.people or who == person.id:
        raise world.refuse("nobody", key=key)
    target = world.people[who]
    if reach is not None and person.distance(target.x, target.y) > reach:
        raise world.refuse("too_far", name=world.name(who), reach=reach)
    return target


def holds(world: State, person: Character, item: str, qty: int) -> None:
    if person.has(item) < qty:
        raise world.refuse("lacks", name=world.name(person.id), qty=qty, item=world.word(item))


def spend_energy(world: State, person: Character, cost: int) -> None:
    """The last check of an action, since it also pays."""
    if person.energy < cost:
        raise world.refuse("tired", cost=cost)
    person.energy -= cost
