"""The indexes that keep a crowded world quick give the same answers as looking at everyone and every tile."""

from contextlib import suppress

import pytest

from tests.world.village import put, run, village
from world import memories, runs
from world.rules import god, land, language
from world.rules.actions import perform
from world.rules.actions.speech import CROWD
from world.rules.records import Recollection
from world.rules.state import Refused


def crowd(people, **more):
    cast = language.cast("en")
    characters = [cast[n % 9].model_copy(update={"npc_id": f"npc_{n}"}) for n in range(people)]
    return village(characters=characters, **more)


def days(world):
    """Each tick of a day and a night, in which the player naps and the god sows in the corners."""
    for tick in range(48):
        with suppress(Refused):
            perform(world, world.player, {"action": ["rest", "craft", "move"][tick % 3], "dx": -1})
        if tick % 7 == 0:
            corner = {"x": tick % 2 * (world.width - 1), "y": tick % 3 // 2 * (world.height - 1)}
            god.decide(world, {"action": "spawn_resource", "resource_type": "ore", **corner})
        run(world, 1)
        yield world.people[f"npc_{tick}"]


@pytest.mark.parametrize("resting", [True, False])
def test_neighbours_are_everyone_else_within_the_radius_in_order_of_id(resting):
    world = crowd(60, width=14, height=9)
    for person in days(world):
        for radius in (0, 1, 3, 1000):
            expected = [
                who
                for who, other in sorted(world.people.items())
                if other is not person
                and person.distance(other.x, other.y) <= radius
                and (resting or not other.busy)
            ]
            found = world.near(person, radius, resting)
            assert [other.id for other in found] == expected
            assert [found[position].id for position in range(len(found))] == expected
            with pytest.raises(IndexError):
                found[len(found)]


def test_the_nearest_supply_is_the_closest_tile_with_some_left_and_of_equals_the_first():
    world = crowd(60, width=30, height=11)
    for person in days(world):
        for letter in land.NAMES:
            tiles = [
                (person.distance(*world.position(index)), index)
                for index, kind in enumerate(world.kinds)
                if kind == letter and world.amounts[index]
            ]
            for radius in (0, 2, 12):
                expected = next((index for distance, index in sorted(tiles) if distance <= radius), None)
                assert world.supplies().nearest(letter, person.x, person.y, radius) == expected


def test_in_a_crowd_the_one_addressed_and_the_nearest_hear():
    world = crowd(41)
    speaker = put(world, "npc_40", 2, 2)
    for n in range(40):
        put(world, f"npc_{n}", 2 + n // 8, 2)
    perform(world, speaker, {"action": "talk", "message": "Hello", "target_id": "npc_39"})
    heard = {memory.npc_id for memory in world.take_outcome().memories if memory.kind == "heard"}
    assert heard == {"npc_39", *(f"npc_{n}" for n in range(CROWD - 1))}


def test_a_crowds_memories_are_all_stored_and_the_later_one_takes_a_slot(site):
    world = runs.find("default")
    early = [Recollection(f"npc_{n}", 0, 1, "heard", "100% {early}", 2) for n in range(300)]
    late = [memory._replace(tick=2, text="late") for memory in early[:150]]
    memories.store(world.pk, early[:200])
    memories.store(world.pk, early[100:] + late)
    assert sorted(memories.everything(world.pk)) == sorted(late + early[150:])
