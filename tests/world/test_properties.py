"""Whatever the player, the god, an author and a model do, in whatever order."""

import json
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.world.village import put, village
from world.rules import frames, inputs, language, tick
from world.rules.actions import ACTIONS, checks, perform
from world.rules.schema import ITEMS, RESOURCES, WEATHERS
from world.rules.state import Refused, State

pytestmark = pytest.mark.slow

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
PEOPLE = ["player", "npc_he", "npc_mu", "npc_sui"]
BARTER = [action for action in ACTIONS if "trade" in action]
FIELDS = {
    **dict.fromkeys(["dx", "dy"], st.integers(-1, 1)),
    **dict.fromkeys(
        ["message", "note"], st.sampled_from(["Hello {there}", "The key is under the blue stone."])
    ),
    **dict.fromkeys(["target_id", "proposal_from"], st.sampled_from(PEOPLE)),
    **{key: st.sampled_from(ITEMS) for key in checks.PARAMETERS if key.endswith("_item")},
    **{key: st.integers(1, 6) for key in checks.PARAMETERS if key.endswith(("_qty", "quantity"))},
}
JUNK = st.sampled_from([None, -3, 0, 1.5, 10**30, True, "", "wood", "sell", [], {"a": 1}])


def decisions(actions=tuple(ACTIONS)):
    sound = st.fixed_dictionaries({"action": st.sampled_from(actions), **FIELDS})
    spoiled = st.dictionaries(st.sampled_from([*FIELDS, "item", "then", "thought"]), JUNK, max_size=2)
    return st.builds(lambda good, bad: checks.parameters(good | bad), sound, spoiled)


acts_of_god = st.fixed_dictionaries(
    {
        "action": st.sampled_from(["set_weather", "spawn_resource"]),
        "weather": st.sampled_from(WEATHERS),
        "resource_type": st.sampled_from(RESOURCES),
        **dict.fromkeys(["x", "y", "quantity"], st.integers(-1, 21)),
    }
)
edits = st.fixed_dictionaries(
    {
        "characters": st.integers(3, 9).map(
            lambda count: [profile.model_dump() for profile in language.cast("en")[:count]]
        ),
        "width": st.sampled_from([20, 20, 14]),
        "settings": st.fixed_dictionaries({"show_npc_thoughts": st.booleans(), "npc_min_think": st.just(0)}),
        "rules": st.sampled_from(
            [{}, {"prices": {"hat": 9}, "recipes": {"hat": {"rope": 1}}}, {"caps": {"wood": 2}}]
        ),
    }
)
moves = st.lists(
    st.one_of(
        st.integers(1, 12).map(lambda count: {"kind": "ticks", "count": count}),
        st.integers(1, 3).map(lambda count: {"kind": "ticks", "count": count}),
        decisions().map(lambda decision: {"kind": "player", "decision": decision}),
        decisions().map(lambda decision: {"kind": "answers", "decision": decision}),
        acts_of_god.map(lambda decision: {"kind": "god", "decision": decision}),
        edits.map(lambda definition: {"kind": "configure", "definition": definition}),
        st.sampled_from(PEOPLE[1:]).map(lambda who: {"kind": "forget", "who": who}),
    ),
    min_size=10,
    max_size=30,
)


def crowded(seed):
    world = village(seed, settings={"npc_min_think": 0})
    for who in PEOPLE:
        put(world, who, 10, 10, energy=80, **dict.fromkeys(ITEMS, 5))
    inputs.apply(world, {"kind": "model", "model": True})
    return world


def make(world, move):
    move = json.loads(json.dumps(move))
    if move["kind"] == "ticks":
        for _ in range(move["count"]):
            tick.advance(world)
    elif move["kind"] == "answers":
        for person in (person for person in world.npcs if person.asked):
            answer = {
                "who": person.id,
                "serial": abs(person.asked),
                "decision": move["decision"],
                "tokens": [9, 1],
            }
            inputs.apply(world, {"kind": "thought"} | answer)
    else:
        with suppress(Refused):
            inputs.apply(world, move)
    return world.take_outcome()


def goods(world):
    return sum((Counter(person.inventory) for person in world.people.values()), Counter())


@seeded
@given(st.lists(st.tuples(st.sampled_from(PEOPLE), decisions(BARTER)), min_size=15, max_size=30))
def test_trades_conserve_goods(turns):
    world = crowded(1)
    before = goods(world)
    for who, decision in turns:
        with suppress(Refused):
            perform(world, world.people[who], decision)
        assert goods(world) == before


@seeded
@given(st.lists(st.tuples(st.sampled_from(PEOPLE), decisions()), min_size=10, max_size=20))
def test_a_refused_action_changes_nothing(turns):
    world = crowded(1)
    for who, decision in turns:
        before = world.dump()
        try:
            perform(world, world.people[who], decision)
        except Refused:
            assert world.dump() == before


@seeded
@given(st.integers(0, 99), moves)
def test_nothing_goes_negative_or_out_of_bounds(seed, moves):
    world = crowded(seed)
    for move in moves:
        frame = frames.frame(world, make(world, move).events)
        for person in [*frame["npcs"], frame["player"]]:
            assert 0 <= person["energy"] <= 100
            assert min(person["inventory"].values()) >= 0
            assert world.inside(person["x"], person["y"])
        assert all(0 <= tile["q"] <= tile["mq"] for tile in frame["tiles"] if "r" in tile)
        assert all(
            each["min"] <= each["current"] <= each["max"] for each in frame["market"]["prices"].values()
        )
        assert min(frame["market"]["purse"], *frame["market"]["stock"].values()) >= 0


@seeded
@given(st.integers(0, 99), moves)
def test_a_snapshot_plus_deltas_equals_the_next_snapshot(seed, moves):
    world = crowded(seed)
    frame = frames.frame(world, [])
    held = json.loads(json.dumps(frame))
    for move in moves:
        previous, frame = frame, frames.frame(world, make(world, move).events)
        held = frames.patch(held, json.loads(json.dumps(frames.delta(previous, frame))))
        assert held == frame


@seeded
@given(st.integers(0, 99), moves)
def test_a_replay_is_identical_even_if_the_world_is_saved_and_loaded_at_every_move(seed, moves):
    world, again = crowded(seed), crowded(seed)
    for move in moves:
        again = State.load(again.definition, again.dump())
        assert make(again, move) == make(world, move)
        assert again.dump() == world.dump()
