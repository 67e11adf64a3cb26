"""Walking, resting, eating and using things."""

from typing import Literal

from world.rules import clock
from world.rules.actions import checks
from world.rules.character import Character
from world.rules.records import Json, Rest
from world.rules.state import State

USABLE = ("potion", "bread", "tool", "rope")


def move_cost(world: State, person: Character) -> int:
    cost = world.rules.storm_move_energy if world.weather == "storm" else world.rules.move_energy
    if person.rope and cost:
        return cost - 1
    return cost


def move(world: State, person: Character, decision: Json) -> None:
    dx = checks.whole(world, decision, "dx", -1, 1, 0)
    dy = checks.whole(world, decision, "dy", -1, 1, 0)
    if not dx and not dy:
        raise world.refuse("standing")
    x = person.x + dx
    y = person.y + dy
    if not world.inside(x, y):
        raise world.refuse("edge")
    checks.spend_energy(world, person, move_cost(world, person))
    if person.rope:
        person.rope -= 1
    world.emit("npc_moved", person, {"from_x": person.x, "from_y": person.y, "to_x": x, "to_y": y})
    world.step(person, dx, dy)


def _restore(person: Character, energy: int) -> int:
    gain = min(energy, 100 - person.energy)
    person.energy += gain
    return gain


def _lie_down(
    world: State, person: Character, action: Literal["rest", "sleep"], energy: int, ticks: int
) -> Json:
    if clock.appetite(world, person) >= 1:
        energy //= 2
    gain = _restore(person, energy)
    world.set_rest(person, Rest(action, world.tick, world.tick + ticks, gain))
    return {"energy_gain": gain}


def rest(world: State, person: Character, decision: Json) -> None:
    rules = world.rules
    world.emit("npc_rested", person, _lie_down(world, person, "rest", rules.rest_energy, rules.rest_ticks))


def sleep(world: State, person: Character, decision: Json) -> None:
    energy = world.settings.sleep_energy_restore
    world.emit("npc_slept", person, _lie_down(world, person, "sleep", energy, world.rules.sleep_ticks))


def wake(world: State, person: Character) -> None:
    """End a rest early. Its energy was given at the start, so the share not yet earned goes back."""
    if person.busy:
        _, start, end, gain = person.busy
        person.energy = max(0, person.energy - gain * max(0, end - world.tick) // (end - start))
        world.set_rest(person, None)
        person.action = "idle"


def eat(world: State, person: Character, decision: Json) -> None:
    checks.holds(world, person, "food", 1)
    person.add("food", -1)
    person.ate = world.tick
    world.emit("npc_ate", person, {"energy_gain": _restore(person, world.settings.food_energy_restore)})


def use_item(world: State, person: Character, decision: Json) -> None:
    item = checks.choice(world, decision, "use_item", USABLE)
    checks.holds(world, person, item, 1)
    person.add(item, -1)
    if item == "tool":
        person.tool += world.rules.tool_uses
        effect = world.say("effects", "tool", uses=person.tool)
    elif item == "rope":
        person.rope += world.rules.rope_uses
        effect = world.say("effects", "rope", uses=person.rope)
    elif item == "bread":
        person.ate = world.tick
        effect = world.say("effects", "energy", gain=_restore(person, world.rules.bread_energy))
    else:
        effect = world.say("effects", "energy", gain=_restore(person, world.rules.potion_energy))
    world.emit("npc_used_item", person, {"item": item, "effect": effect}, item=world.word(item))
