import pytest

from tests.world.village import plant, put, run, village
from world.rules import frames
from world.rules.actions import ACTIONS, perform
from world.rules.state import Refused

TERMS = {"offer_item": "wood", "offer_qty": 4, "request_item": "food", "request_qty": 2}
LOTS = {"offer": {"item": "wood", "qty": 4}, "request": {"item": "food", "qty": 2}}
BACK = {"offer": {"item": "food", "qty": 1}, "request": {"item": "wood", "qty": 2}}
PAIR = {"from": "npc_he", "to": "npc_mu"}
REVERSED = {"from": "npc_mu", "to": "npc_he"}

# The parameters, the event, its metadata, and the change in energy and goods.
CASES = {
    "move": (
        {"dx": -1, "dy": 1},
        "npc_moved",
        {"from_x": 10, "from_y": 10, "to_x": 9, "to_y": 11},
        {"energy": -2},
    ),
    "gather": ({}, "npc_gathered", {"item": "ore", "qty": 2}, {"energy": -5, "ore": 2}),
    "talk": ({"message": "Hi"}, "npc_spoke", {"message": "Hi"}, {}),
    "interrupt": ({"message": "Up!", "target_id": "npc_mu"}, "npc_spoke", {"message": "Up!"}, {}),
    "trade": (
        TERMS | {"target_id": "npc_mu"},
        "npc_traded",
        TERMS | {"partner": "npc_mu"},
        {"wood": -4, "food": 2},
    ),
    "rest": ({}, "npc_rested", {"energy_gain": 20}, {"energy": 20}),
    "sleep": ({}, "npc_slept", {"energy_gain": 50}, {"energy": 50}),
    "eat": ({}, "npc_ate", {"energy_gain": 30}, {"energy": 30, "food": -1}),
    "think": ({"note": "Hm"}, "npc_thought", {"note": "Hm"}, {}),
    "exchange": (
        {"exchange_item": "stone"},
        "npc_exchanged",
        {"item": "stone", "qty": 3, "gold": 6},
        {"stone": -3, "gold": 6},
    ),
    "buy_food": ({"quantity": 2}, "npc_bought_food", {"qty": 2, "gold_spent": 6}, {"food": 2, "gold": -6}),
    "craft": ({"craft_item": "tool"}, "npc_crafted", {"item": "tool"}, {"tool": 1, "wood": -1, "stone": -1}),
    "sell": (
        {"sell_item": "wood", "sell_qty": 4},
        "npc_sold",
        {"item": "wood", "qty": 4, "gold": 5, "price": 1.5},
        {"wood": -4, "gold": 5},
    ),
    "buy": (
        {"buy_item": "herb", "buy_qty": 1},
        "npc_bought",
        {"item": "herb", "qty": 1, "gold": 5, "price": 4},
        {"herb": 1, "gold": -5},
    ),
    "use_item": (
        {"use_item": "potion"},
        "npc_used_item",
        {"item": "potion", "effect": "+60 energy"},
        {"energy": 60, "potion": -1},
    ),
    "propose_trade": (TERMS | {"target_id": "npc_mu"}, "trade_proposed", PAIR | LOTS, {}),
    "accept_trade": ({"proposal_from": "npc_mu"}, "trade_accepted", REVERSED | BACK, {"food": 1, "wood": -2}),
    "reject_trade": ({"proposal_from": "npc_mu"}, "trade_rejected", REVERSED, {}),
    "counter_trade": (
        TERMS | {"proposal_from": "npc_mu"},
        "trade_countered",
        PAIR | {"new_offer": LOTS["offer"], "new_request": LOTS["request"]},
        {},
    ),
}


@pytest.fixture
def world():
    """He is at the exchange, on some ore, with a proposal from Mu beside her."""
    world = village()
    plant(world, 10, 10, "ore", 5)
    put(world, "npc_he", 10, 10, energy=30, wood=6, stone=3, food=1, gold=20, potion=1)
    mu = put(world, "npc_mu", 11, 10, food=5)
    terms = {"offer_item": "food", "offer_qty": 1, "request_item": "wood", "request_qty": 2}
    perform(world, mu, {"action": "propose_trade", "target_id": "npc_he"} | terms)
    world.take_outcome()
    return world


def act(world, action, who="npc_he", **parameters):
    perform(world, world.people[who], {"action": action} | parameters)
    return world.take_outcome()


def test_there_are_nineteen_actions_and_each_has_a_case():
    assert len(ACTIONS) == 19
    assert CASES.keys() == ACTIONS.keys()


@pytest.mark.parametrize("action", CASES)
def test_an_action_has_its_effect_and_its_event(world, action):
    parameters, kind, metadata, changes = CASES[action]
    he = world.people["npc_he"]
    before = he.inventory | {"energy": he.energy}
    [event] = act(world, action, **parameters).events
    after = he.inventory | {"energy": he.energy}
    assert event == {
        "type": kind,
        "tick": 0,
        "actor": "He",
        "summary": event["summary"],
        "metadata": metadata,
    }
    assert event["summary"].startswith("He ")
    differences = {key: after.get(key, 0) - before.get(key, 0) for key in before | after}
    assert {key: change for key, change in differences.items() if change} == changes


@pytest.mark.parametrize(
    ("decision", "reason"),
    [
        ({"action": "fly"}, "no action called fly"),
        ({"action": "move", "dx": 2, "dy": 0}, "dx must be"),
        ({"action": "move", "dx": True, "dy": 0}, "dx must be"),
        ({"action": "talk", "message": " "}, "message must be"),
        ({"action": "interrupt", "message": "Oi"}, "target_id must be"),
        ({"action": "craft", "craft_item": "potion"}, "does not have 2 herb"),
        ({"action": "sell", "sell_item": "wood", "sell_qty": -1}, "sell_qty must be"),
        ({"action": "sell", "sell_item": "gold", "sell_qty": 1}, "sell_item must be"),
        ({"action": "buy", "buy_item": "potion", "buy_qty": 5}, "does not have"),
        ({"action": "buy", "buy_item": "wood", "buy_qty": 31}, "has only 30 wood"),
        ({"action": "accept_trade", "proposal_from": "npc_sui"}, "no open proposal"),
        (TERMS | {"action": "trade", "target_id": "npc_he"}, "someone else"),
        (TERMS | {"action": "trade", "target_id": "npc_shan"}, "too far"),
        (TERMS | {"action": "trade", "target_id": "npc_mu", "offer_qty": 7}, "does not have 7 wood"),
    ],
)
def test_a_refused_action_says_why_and_changes_nothing(world, decision, reason):
    before = world.dump()
    with pytest.raises(Refused, match=reason):
        perform(world, world.people["npc_he"], decision)
    assert world.dump() == before
    assert not world.take_outcome().events


@pytest.mark.parametrize("action", ["exchange", "buy_food", "sell", "buy"])
def test_the_exchange_deals_only_with_those_standing_on_it(world, action):
    act(world, "move", dx=0, dy=1)
    with pytest.raises(Refused, match="at the exchange"):
        act(world, action, **CASES[action][0])


def test_an_action_needs_the_energy_that_it_costs(world):
    world.people["npc_he"].energy = 4
    with pytest.raises(Refused, match="Too tired"):
        act(world, "gather")


def test_a_storm_makes_walking_dearer_and_a_rope_cheaper_until_it_wears_out():
    world = village(rules={"rope_uses": 1})
    he, world.weather = put(world, "npc_he", 5, 5, rope=1), "storm"
    act(world, "use_item", use_item="rope")
    energies = [act(world, "move", dx=1, dy=0) and he.energy for _ in range(2)]
    assert energies == [48, 45]


def test_a_tool_doubles_gathering_until_it_wears_out_and_the_tile_runs_out():
    world = village(rules={"tool_uses": 1})
    plant(world, 5, 5, "wood", 6)
    put(world, "npc_he", 5, 5, tool=1)
    act(world, "use_item", use_item="tool")
    assert act(world, "gather").events[0]["metadata"]["qty"] == 4
    gathered, depleted = act(world, "gather").events
    assert gathered["metadata"]["qty"] == 2
    assert (depleted["type"], depleted["actor"]) == ("resource_depleted", None)
    assert depleted["metadata"] == {"resource_type": "wood", "x": 5, "y": 5}


def test_an_unfair_trade_or_one_with_the_player_becomes_a_proposal(world):
    put(world, "player", 9, 10, food=9)
    unfair = act(world, "trade", **TERMS | {"target_id": "npc_mu", "offer_qty": 1})
    generous = act(world, "trade", **TERMS | {"target_id": "player", "offer_qty": 6})
    assert [outcome.events[0]["type"] for outcome in (unfair, generous)] == ["trade_proposed"] * 2
    assert world.people["npc_he"].has("wood") == 6


def test_a_proposal_lapses_after_ten_ticks(world):
    put(world, "player", 9, 10)
    act(world, "propose_trade", **TERMS, target_id="player")
    run(world, 9)
    assert "npc_he" in world.player.proposals
    run(world, 1)
    assert "npc_he" not in world.player.proposals


def test_accepting_checks_that_the_proposer_still_has_the_goods(world):
    world.people["npc_mu"].inventory = {}
    with pytest.raises(Refused, match="Mu does not have 1 food"):
        act(world, "accept_trade", proposal_from="npc_mu")


def test_speech_reaches_only_those_awake_and_within_earshot():
    world = village()
    for person in world.npcs:
        put(world, person.id, 19, 19)
    for who, x in (("npc_he", 0), ("npc_mu", 5), ("npc_sui", 6), ("npc_lan", 1), ("player", 2)):
        put(world, who, x, 0)
    act(world, "sleep", "npc_lan")
    heard = act(world, "talk", message="The well is dry").memories
    assert [memory.npc_id for memory in heard if memory.kind == "heard"] == ["npc_mu"]
    assert world.inbox == ["[0] He said: The well is dry"]


def test_sleep_takes_eight_ticks_unless_interrupted(world):
    act(world, "sleep", "npc_mu")
    assert all(event["actor"] != "Mu" for event in run(world, 7).events)
    assert any(event["actor"] == "Mu" for event in run(world, 1).events)
    put(world, "player", world.people["npc_mu"].x, world.people["npc_mu"].y)
    act(world, "sleep", "npc_mu")
    act(world, "interrupt", "player", message="Fire!", target_id="npc_mu")
    assert any(event["actor"] == "Mu" for event in run(world, 1).events)


def test_someone_who_has_not_eaten_for_a_day_gains_half_from_rest(world):
    world.tick = 48
    assert act(world, "rest").events[0]["metadata"] == {"energy_gain": 10}


def test_thoughts_can_be_hidden_from_frames():
    world = village(settings={"show_npc_thoughts": False})
    frame = frames.frame(world, act(world, "think", note="secret").events)
    assert frame["events"] == []
    assert all("thought" not in npc for npc in frame["npcs"])
