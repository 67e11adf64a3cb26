from collections import Counter

import pytest

from benchmarks.world_life import live
from tests.world.village import plant, put, run, village
from world.rules import clock, frames, inputs, land, language, market
from world.rules.actions import perform
from world.rules.schema import Definition
from world.rules.state import RINGS, Refused


@pytest.mark.parametrize("seed", range(1, 11))
@pytest.mark.slow
def test_with_no_model_everyone_works_trades_and_sleeps_and_no_price_sticks(seed):
    life = live(seed, ticks=2000)
    assert min(life.fewest(kind) for kind in ("gather", "sell", "trade", "sleep")) > 0
    assert life.total("craft") > 100
    assert life.longest_still < 48
    assert life.most_at_bound <= 0.1


def test_the_default_map_has_its_town_its_caps_and_its_nine_characters():
    frame = frames.frame(village(), [])
    tiles = {(tile["x"], tile["y"]): tile for tile in frame["tiles"]}
    assert {place for place, tile in tiles.items() if tile["t"] == "o"} == {
        (x, y) for x in (9, 10, 11) for y in (9, 10, 11)
    }
    assert [place for place, tile in tiles.items() if "e" in tile] == [(10, 10)]
    assert [place for place, tile in tiles.items() if "p" in tile] == [(12, 12)]
    growth = {(tile["t"], tile["r"], tile["mq"]) for tile in tiles.values() if "r" in tile}
    assert growth == {("f", "w", 10), ("f", "h", 5), ("r", "s", 10), ("r", "o", 5), ("g", "f", 5)}
    names = ("he", "sui", "shan", "tang", "kuang", "mu", "lan", "shi", "shangren")
    assert [npc["id"] for npc in frame["npcs"]] == [f"npc_{name}" for name in names]


def test_a_chinese_village_lives_in_chinese():
    world = inputs.create(Definition(language="zh", characters=language.cast("zh")))
    assert not any(event["summary"].isascii() for event in run(world, 300).events)
    english, chinese = language.phrases("en"), language.phrases("zh")
    assert all(english[section].keys() <= chinese[section].keys() for section in english)


@pytest.mark.parametrize(
    ("tick", "text", "phase"),
    [(0, "Day 1 06:00", "dawn"), (3, "Day 1 07:30", "dawn"), (4, "Day 1 08:00", "day"), (24, "Day 1 18:00", "dusk"),
     (30, "Day 1 21:00", "night"), (36, "Day 2 00:00", "night"), (46, "Day 2 05:00", "dawn")],
)  # fmt: skip
def test_the_clock_moves_half_an_hour_a_tick(tick, text, phase):
    world = village()
    world.tick = tick
    assert (clock.time(world)["time_str"], clock.time(world)["phase"]) == (text, phase)


@pytest.mark.parametrize(
    ("tick", "weather", "drain"), [(10, "sunny", 1), (0, "sunny", 2), (10, "storm", 2), (32, "storm", 3)]
)
def test_energy_drains_by_phase_and_weather(tick, weather, drain):
    world = village()
    world.tick, world.weather = tick, weather
    run(world, 1)
    assert world.player.energy == 100 - drain


@pytest.mark.parametrize(("weather", "amount"), [("sunny", 2), ("rainy", 4)])
def test_resources_regrow_every_ten_ticks_and_faster_in_rain(weather, amount):
    world = village(characters=[])
    plant(world, 0, 0, "wood", 0)
    world.weather = weather
    run(world, 29)
    assert world.amounts[0] == amount


def test_a_glut_lowers_a_price_which_then_drifts_back_to_base():
    world = village(characters=[])
    perform(
        world, put(world, "player", 10, 10, ore=30), {"action": "sell", "sell_item": "ore", "sell_qty": 30}
    )
    [update] = [event for event in run(world, 5).events if event["type"] == "market_updated"]
    assert update["metadata"]["changes"]["ore"]["new"] < 5
    assert market.report(world)["prices"]["ore"]["trend"] == "down"
    run(world, 400)
    assert market.price(world, "ore") == pytest.approx(6, rel=0.1)
    assert len(market.report(world)["history"]["ore"]) == 30


def test_no_loop_earns_more_in_a_day_than_the_exchange_has():
    world = village(characters=[])
    player = put(world, "player", 10, 10, gold=1000)
    loop = [
        {"action": "buy", "buy_item": "herb", "buy_qty": 2},
        {"action": "craft", "craft_item": "potion"},
        {"action": "sell", "sell_item": "potion", "sell_qty": 1},
    ]
    with pytest.raises(Refused, match="exchange has only"):
        for decision in loop * 1000:
            perform(world, player, decision)
    assert player.has("gold") <= 1000 + world.rules.daily_purse


def test_buying_and_selling_straight_back_loses_gold():
    for item in village().rules.prices:
        world = village(characters=[])
        player = put(world, "player", 10, 10, gold=500)
        perform(world, player, {"action": "buy", "buy_item": item, "buy_qty": 10})
        perform(world, player, {"action": "sell", "sell_item": item, "sell_qty": 10})
        assert player.has("gold") < 500


def test_with_no_model_news_told_to_one_villager_reaches_others():
    world = village()
    for person in world.npcs:
        put(world, person.id, 12, 12, energy=100, food=3)
    put(world, "player", 0, 0)
    put(world, "npc_tang", 0, 1, energy=100, food=3)
    talk = {"action": "talk", "target_id": "npc_tang", "message": "The miller's key is under the blue stone."}
    inputs.apply(world, {"kind": "player", "decision": talk})
    assert {memory.npc_id for memory in world.take_outcome().memories} == {"npc_tang"}
    told = {memory.npc_id for memory in run(world, 200).memories if "blue stone" in memory.text}
    assert len(told - {"npc_tang"}) >= 2


def test_state_and_memories_stay_the_same_size_however_long_it_runs():
    world = village()
    run(world, 500)
    early = len(world.dump())
    slots = Counter(who for who, _ in {(memory.npc_id, memory.slot) for memory in run(world, 3000).memories})
    assert len(world.dump()) < early * 1.3
    assert max(slots.values()) <= sum(RINGS)


def test_an_edit_keeps_what_it_does_not_touch():
    world = village()
    run(world, 30)
    before = frames.frame(world, [])
    edited = world.definition.model_dump()
    edited["characters"] = [*edited["characters"][1:], {"npc_id": "npc_new", "name": "New"}]
    inputs.apply(world, {"kind": "configure", "definition": edited})
    after = frames.frame(world, [])
    assert [npc["inventory"] for npc in after["npcs"][:-1]] == [
        npc["inventory"] for npc in before["npcs"][1:]
    ]
    assert [tile.get("q") for tile in after["tiles"]] == [tile.get("q") for tile in before["tiles"]]
    assert any(event["actor"] == "New" for event in run(world, 5).events)


def test_a_map_can_shrink_under_its_people():
    world = village()
    run(world, 20)
    inputs.apply(
        world, {"kind": "configure", "definition": world.definition.model_dump() | {"width": 8, "height": 9}}
    )
    run(world, 100)
    assert all(world.inside(person.x, person.y) for person in world.people.values())
    assert len(land.terrain(world.definition)) == len(world.amounts) == 72


def test_changing_the_length_of_a_tick_does_not_move_the_clock():
    world = village()
    run(world, 100)
    edited = world.definition.model_dump() | {"rules": {"hours_per_tick": 0.25}}
    inputs.apply(world, {"kind": "configure", "definition": edited})
    run(world, 1)
    assert clock.time(world)["time_str"] == "Day 3 08:15"
