"""Small worlds for tests of the rules."""

from world.rules import inputs, land, language, tick
from world.rules.schema import Definition


def village(seed=1, **more):
    return inputs.create(Definition(**{"seed": seed, "characters": language.cast("en")} | more))


def put(world, who, x, y, energy=50, **goods):
    person = world.people[who]
    world.place(person, x, y)
    person.energy, person.inventory = energy, goods
    return person


def plant(world, x, y, resource, amount):
    index = world.index(x, y)
    world.kinds = world.kinds[:index] + land.LETTERS[resource] + world.kinds[index + 1 :]
    world.amounts[index] = amount
    world.map_changed()


def run(world, ticks):
    for _ in range(ticks):
        tick.advance(world)
    return world.take_outcome()
