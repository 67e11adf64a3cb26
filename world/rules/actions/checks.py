"""Reading a decision's parameters, which may come from a model or a client and be anything."""

from collections.abc import Collection

from world.rules.state import Character, Json, World

MOST = 1_000_000
LONGEST_MESSAGE = 2000


def whole(world: World, decision: Json, key: str, low: int, high: int, default: int | None = None) -> int:
    value = default if decision.get(key) is None else decision[key]
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high or value % 1:
        raise world.refuse("whole_number", key=key, low=low, high=high)
    return int(value)


def quantity(world: World, decision: Json, key: str, default: int | None = None) -> int:
    return whole(world, decision, key, 1, MOST, default)


def choice(world: World, decision: Json, key: str, options: Collection[str]) -> str:
    value = decision.get(key)
    if not isinstance(value, str) or value not in options:
        raise world.refuse("one_of", key=key, options=", ".join(options))
    return value


def text(world: World, decision: Json, key: str) -> str:
    value = decision.get(key)
    if not isinstance(value, str) or not value.strip() or len(value) > LONGEST_MESSAGE:
        raise world.refuse("text", key=key, most=LONGEST_MESSAGE)
    return value.strip()


def other(world: World, person: Character, decision: Json, key: str, reach: int | None) -> Character:
    who = decision.get(key)
    if not isinstance(who, str) or who not in world.people or who == person.id:
        raise world.refuse("nobody", key=key)
    target = world.people[who]
    if reach is not None and person.distance(target.x, target.y) > reach:
        raise world.refuse("too_far", name=world.name(who), reach=reach)
    return target


def holds(world: World, person: Character, item: str, qty: int) -> None:
    if person.has(item) < qty:
        raise world.refuse("lacks", name=world.name(person.id), qty=qty, item=world.word(item))


def spend_energy(world: World, person: Character, cost: int) -> None:
    """The last check of an action, since it also pays."""
    if person.energy < cost:
        raise world.refuse("tired", cost=cost)
    person.energy -= cost
