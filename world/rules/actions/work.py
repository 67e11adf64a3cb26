"""Gathering and crafting."""

from world.rules import land
from world.rules.actions import checks
from world.rules.character import Character
from world.rules.records import Json
from world.rules.state import State


def gather(world: State, person: Character, decision: Json) -> None:
    index = world.index(person.x, person.y)
    if not world.amounts[index]:
        raise world.refuse("bare")
    checks.spend_energy(world, person, world.rules.gather_energy)
    item = land.NAMES[world.kinds[index]]
    qty = world.rules.gather_yield
    if person.tool:
        qty *= 2
        person.tool -= 1
    qty = min(qty, world.amounts[index])
    world.take_from_tile(index, qty)
    person.add(item, qty)
    person.today[0] += qty
    person.spots[item] = index
    world.emit("npc_gathered", person, {"item": item, "qty": qty}, item=world.word(item))
    if not world.amounts[index]:
        where = {"resource_type": item, "x": person.x, "y": person.y}
        world.emit("resource_depleted", None, where, item=world.word(item))


def craft(world: State, person: Character, decision: Json) -> None:
    item = checks.choice(world, decision, "craft_item", sorted(world.rules.recipes))
    parts = sorted(world.rules.recipes[item].items())
    for part, qty in parts:
        checks.holds(world, person, part, qty)
    for part, qty in parts:
        person.add(part, -qty)
    person.add(item, 1)
    world.emit("npc_crafted", person, {"item": item}, item=world.word(item))
