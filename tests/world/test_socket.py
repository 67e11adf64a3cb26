import asyncio
import json

import pytest

from core import background
from tests.world.clients import BRISK, get, post, still
from world import feed, runs
from world.rules import frames

GOODS = {"wood", "stone", "ore", "food", "gold", "herb", "rope", "potion", "tool", "bread"}
PERSON = {"id", "name", "x", "y", "energy", "inventory", "last_action", "last_message"}
NPC = {
    "color",
    "last_message_tick",
    "is_processing",
    "active_tool",
    "active_rope",
    "pending_proposals",
    "thought",
}


@pytest.mark.quick
def test_the_first_frame_is_a_whole_paused_world(client):
    frame = client.frame
    assert (frame["type"], frame["tick"], frame["simulation_running"]) == ("world_state", 0, False)
    assert frame["time"] == {"hour": 6.0, "day": 1, "phase": "dawn", "time_str": "Day 1 06:00"}
    assert (frame["weather"], frame["god"], frame["events"]) == ("sunny", {"commentary": ""}, [])
    assert len(frame["tiles"]) == 400
    assert {key for tile in frame["tiles"] for key in tile} == {"x", "y", "t", "e", "r", "q", "mq", "n", "p"}
    for each in frame["npcs"]:
        assert each.keys() >= PERSON | NPC
        assert each["inventory"].keys() == GOODS
        assert each["profile"].keys() == {
            "title",
            "backstory",
            "personality",
            "goals",
            "speech_style",
            "relationships",
        }
        assert {type(each[key]) for key in ("is_processing", "active_tool", "active_rope")} == {bool}
        assert each["id"] in frame["tiles"][each["y"] * 20 + each["x"]]["n"]
    assert frame["player"].keys() >= PERSON | {"is_god_mode", "inbox"}
    nothing = {"total": 0, "prompt": 0, "completion": 0}
    assert frame["token_usage"] == {
        "total_tokens_used": 0, "prompt_tokens": 0, "completion_tokens": 0, "limit": 200000, "paused": False,
        "usage_pct": 0, "per_agent": {"npcs": nothing, "god": nothing},
    }  # fmt: skip
    assert frame["settings"]["npc_hearing_radius"] == 5
    assert frame["market"].keys() >= {"prices", "history", "last_update_tick"}


@pytest.mark.parametrize(
    ("start", "stop"),
    [("resume", "pause"), ("start_simulation", "stop_simulation"), ("toggle_sim", "toggle_sim")],
)
def test_the_clock_starts_sends_every_tick_and_stops(site, client, start, stop):
    post(site, "settings", BRISK)
    client.send("control", command=start)
    client.until(lambda frame: frame["tick"] >= 6)
    assert get(site, "settings")["simulation_running"] is True
    client.send("control", command=stop)
    stopped = client.until(lambda frame: not frame["simulation_running"])["tick"]
    assert sorted(set(client.ticks)) == list(range(stopped + 1))
    assert [event["tick"] for event in client.events if event["type"] == "market_updated"] == list(
        range(5, stopped + 1, 5)
    )
    with pytest.raises(TimeoutError):
        client.receive(0.3)


def test_the_token_limit_is_set_over_the_socket(site, client):
    usage = client.ask("control", command="set_limit", value=0)["token_usage"]
    assert (usage["limit"], usage["paused"], get(site, "settings")["token_limit"]) == (0, True, 0)


@pytest.mark.parametrize("type", ["god_command", "god_direct"])
def test_the_god_acts_at_once_while_paused_and_everyone_sees_it(client, connect, type):
    other = connect()
    frame = client.ask(type, command="set_weather", value="storm")
    assert (frame["tick"], frame["weather"]) == (0, "storm")
    assert other.receive() == frame
    frame = client.ask(type, command="spawn_resource", resource_type="herb", x=12, y=12, quantity=4)
    assert frame["tiles"][252] == {"x": 12, "y": 12, "t": "g", "r": "h", "q": 4, "mq": 5, "p": 1}
    assert [(event["type"], event["actor"], event["metadata"]) for event in client.events] == [
        ("weather_changed", None, {"weather": "storm"}),
        ("resource_spawned", None, {"resource_type": "herb", "x": 12, "y": 12, "qty": 4}),
    ]


def test_the_player_gathers_crafts_walks_sells_talks_and_eats(client):
    client.ask("god_command", command="spawn_resource", resource_type="wood", x=12, y=12, quantity=9)
    client.act("gather")
    client.act("craft", craft_item="rope")
    client.walk_to(10, 10)
    client.act("sell", sell_item="rope", sell_qty=1)
    client.act("talk", message="Good morning", target_id=None)
    player = client.act("eat")["player"]
    assert [event["type"] for event in client.events[1:]] == [
        "player_gathered", "npc_crafted", "player_moved", "player_moved", "npc_sold", "player_spoke", "npc_ate",
    ]  # fmt: skip
    assert (player["inventory"]["gold"], player["inventory"]["food"], player["energy"]) == (13, 2, 100)
    assert (player["last_action"], player["last_message"]) == ("eat", "Good morning")


def test_a_refused_action_is_explained_to_its_sender_alone(client, connect):
    other, before = connect(), client.frame
    assert client.act("gather") == {"type": "error", "error": "There is nothing to gather here."}
    assert client.receive() == other.receive() == before


def test_a_bad_frame_gets_an_error_and_the_socket_stays_open(client):
    frames_and_causes = [
        ("{not json", "JSON"),
        ("[1]", "JSON object"),
        (b"\xff\x00", ""),
        (json.dumps({"type": "control", "pad": "x" * 70_000}), "64 KB"),
        ({"type": "dance"}, "type must be"),
        ({"type": "control", "command": ["pause"]}, "command must be"),
        ({"type": "control", "command": "set_limit", "value": -1}, "token_limit"),
        ({"type": "control", "command": "set_speed", "value": {}}, "value must be"),
        ({"type": "god_command", "command": "set_weather", "value": "fog"}, "weather must be"),
        (
            {"type": "god_command", "command": "spawn_resource", "resource_type": "wood", "x": 20, "y": 0},
            "x must be",
        ),
        ({"type": "player_action", "action": "move", "dx": 10**40, "dy": 0}, "dx must be"),
        ({"type": "player_action"}, "no action"),
    ]
    for frame, cause in frames_and_causes:
        client.socket.send(json.dumps(frame) if isinstance(frame, dict) else frame)
        assert cause in client.receive()["error"]
    assert client.act("move", dx=1, dy=0)["player"]["x"] == 13


def test_deltas_add_up_to_what_other_viewers_are_sent(site, client, connect):
    lean = connect("?delta=1")
    held = lean.frame
    post(site, "settings", BRISK)
    client.send("control", command="resume")
    while held["tick"] < 12:
        delta = lean.receive()
        held = frames.patch(held, delta)
        assert delta["type"] == "world_delta"
        assert held == client.receive()


def test_if_live_messages_are_lost_viewers_still_get_every_event(site, client, monkeypatch):
    monkeypatch.setattr("world.step.pubsub", type("Deaf", (), {"publish": lambda topic, message: None}))
    client.send("player_action", action="move", dx=1, dy=1)
    client.skip(30)
    assert client.events == site.get("worlds/default/events")["events"]
    assert client.events[0]["type"] == "player_moved"


def test_a_viewer_that_stops_reading_holds_nobody_up_and_skips_to_the_present(site, client):
    world = runs.find("default")

    async def stall():
        async with feed.watch(world.pk) as updates:
            stalled = updates.follow("", deltas=True)
            await anext(stalled)
            for step in range(feed.UPDATES_KEPT + 6):
                await asyncio.to_thread(client.act, "think", note=str(step))
            await updates.reach(updates.timeline, feed.UPDATES_KEPT + 7)
            return len(updates.updates), json.loads(await anext(stalled))

    kept, frame = background.submit(stall()).result(120)
    assert kept <= feed.UPDATES_KEPT
    assert [event["metadata"] for event in frame["events"]] == [event["metadata"] for event in client.events]
    assert still(frame) == still(client.frame)


def test_an_operators_pause_or_cancel_stops_the_village_and_play_starts_it_again(site, client):
    post(site, "settings", BRISK)
    for verb in ("pause", "cancel"):
        client.play()
        site.post(f"runs/{site.get('worlds/default/timeline')['run']}/{verb}")
        stopped = client.until(lambda frame: not frame["simulation_running"])["tick"]
        client.send("control", command="toggle_sim")
        client.until(lambda frame, stopped=stopped: frame["tick"] > stopped + 2)
    assert client.ticks == sorted(client.ticks)
