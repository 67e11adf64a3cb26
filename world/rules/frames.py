"""A world as the `world_state` message, and the difference between two such messages."""

from typing import Any

from world.rules import clock, land, market, minds
from world.rules.character import Character
from world.rules.records import Event, Json
from world.rules.schema import ITEMS
from world.rules.state import State

PROFILE_FIELDS = ("title", "backstory", "personality", "goals", "speech_style", "relationships")
STOPPED = {"simulation_running": False, "fast_forward": 0}
EMPTY_INVENTORY = dict.fromkeys(ITEMS, 0)


def frame(world: State, events: list[Event]) -> Json:
    """The frame shares nothing that the world later changes in place."""
    if not world.settings.show_npc_thoughts:
        events = [event for event in events if event["type"] != "npc_thought"]
    return {
        "type": "world_state",
        "tick": world.tick,
        "simulation_running": world.running,
        "weather": world.weather,
        "time": clock.time(world),
        "tiles": _tiles(world),
        "npcs": [_npc(world, person) for person in world.npcs],
        "player": _player(world),
        "god": {"commentary": world.god["commentary"]},
        "events": events,
        "token_usage": _usage(world),
        "settings": world.settings.model_dump(),
        "market": market.report(world),
        "mind": {"mode": minds.mode(world), "error": world.mind["error"]},
        "speed": world.speed,
        "fast_forward": world.hurry,
        "recipes": world.rules.recipes,
    }


def _tiles(world: State) -> list[Json]:
    tiles: list[Json] = []
    caps = {letter: land.cap(world, letter) for letter in land.NAMES}
    for index, (ground, kind) in enumerate(zip(world.terrain, world.kinds, strict=True)):
        tile: Json = {"x": index % world.width, "y": index // world.width, "t": ground}
        if kind != land.BARE:
            tile |= {"r": kind, "q": world.amounts[index], "mq": caps[kind]}
        tiles.append(tile)
    tiles[world.index(*world.exchange)]["e"] = 1
    for person in world.npcs:
        tiles[world.index(person.x, person.y)].setdefault("n", []).append(person.id)
    tiles[world.index(world.player.x, world.player.y)]["p"] = 1
    return tiles


def _person(world: State, person: Character) -> Json:
    return {
        "id": person.id,
        "name": world.name(person.id),
        "x": person.x,
        "y": person.y,
        "energy": person.energy,
        "inventory": EMPTY_INVENTORY | person.inventory,
        "last_action": person.action,
        "last_message": person.message,
        "last_message_tick": person.message_tick,
        "active_tool": person.tool > 0,
        "active_rope": person.rope > 0,
        "resting": person.busy.action if person.busy else None,
        "hungry": clock.appetite(world, person) >= 1,
    }


def _npc(world: State, person: Character) -> Json:
    profile = world.profiles[person.id]
    npc = _person(world, person) | {
        "color": profile.color,
        "is_processing": person.asked is not None,
        "pending_proposals": len(person.proposals),
        "profile": {key: getattr(profile, key) for key in PROFILE_FIELDS},
        "home": person.home,
        "look": profile.look,
        "choices": person.choices if profile.agent else [],
    }
    if world.settings.show_npc_thoughts:
        npc["thought"] = person.thought
    return npc


def _player(world: State) -> Json:
    proposals = [{"from": who, **terms} for who, terms in world.player.proposals.items()]
    return _person(world, world.player) | {"is_god_mode": False, "inbox": world.inbox, "proposals": proposals}


def _usage(world: State) -> Json:
    total = minds.tokens_used(world)
    limit = world.settings.token_limit
    return {
        "total_tokens_used": total,
        "prompt_tokens": sum(prompt for prompt, _ in world.usage.values()),
        "completion_tokens": sum(completion for _, completion in world.usage.values()),
        "limit": limit,
        "paused": total >= limit,
        "usage_pct": round(100 * total / limit, 1) if limit else 100.0,
        "per_agent": {
            who: {"total": prompt + completion, "prompt": prompt, "completion": completion}
            for who, (prompt, completion) in world.usage.items()
        },
    }


class KeyRemoved(Exception):
    """Something was taken away, which a delta cannot say."""


def delta(old: Json, new: Json) -> Json:
    """What changed, or the whole new frame if the map's size, the cast or a set of keys did."""
    same_cast = [npc["id"] for npc in old["npcs"]] == [npc["id"] for npc in new["npcs"]]
    corners = [(each["tiles"][-1]["x"], each["tiles"][-1]["y"]) for each in (old, new)]
    if not same_cast or corners[0] != corners[1]:
        return new
    try:
        changes = _changes(_without_lists(old), _without_lists(new))
        pairs = zip(old["npcs"], new["npcs"], strict=True)
        npcs = [{"id": now["id"]} | _changes(was, now) for was, now in pairs if was != now]
    except KeyRemoved:
        return new
    tiles = [now for was, now in zip(old["tiles"], new["tiles"], strict=True) if was != now]
    head = {"type": "world_delta", "tick": new["tick"]}
    return head | changes | {"tiles": tiles, "npcs": npcs, "events": new["events"]}


def _without_lists(frame: Json) -> Json:
    return {key: value for key, value in frame.items() if key not in ("tiles", "npcs")}


def _changes(old: Json, new: Json) -> Json:
    if old.keys() - new.keys():
        raise KeyRemoved
    changes = {}
    for key, value in new.items():
        if key in old and old[key] == value:
            continue
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            value = _changes(old[key], value)
        changes[key] = value
    return changes


def patch(old: Json, message: Json) -> Json:
    """The frame that a client holds after a message. The page does the same in `socket.js`."""
    if message["type"] == "world_state":
        return message
    tiles = {(tile["x"], tile["y"]): tile for tile in message["tiles"]}
    npcs = {npc["id"]: npc for npc in message["npcs"]}
    return _merge(old, message) | {
        "type": "world_state",
        "tiles": [tiles.get((tile["x"], tile["y"]), tile) for tile in old["tiles"]],
        "npcs": [_merge(npc, npcs.get(npc["id"], {})) for npc in old["npcs"]],
    }


def _merge(old: Any, changes: Any) -> Any:
    if isinstance(old, dict) and isinstance(changes, dict):
        return old | {key: _merge(old.get(key), value) for key, value in changes.items()}
    return changes
