"""The variables of a prompt: what a character or the god can see, and the choices that are open to it."""

from itertools import islice

from world.rules import clock, land, market, routine, social
from world.rules.actions import barter
from world.rules.character import Character
from world.rules.records import Json
from world.rules.schema import PLAYER, RESOURCES, WEATHERS
from world.rules.state import State

MOST_PEOPLE = 3
MOST_WARES = 2

Options = dict[str, Json]  # decisions, by the words that the model is offered


def of_character(world: State, person: Character, kind: str) -> Json:
    profile = world.profiles[person.id]
    seen = list(islice(world.near(person, world.settings.npc_vision_radius), MOST_PEOPLE))
    view = _surroundings(world) | {
        "profile": profile.model_dump(
            include={"name", "title", "backstory", "personality", "goals", "speech_style"}
        ),
        "energy": person.energy,
        "hungry": clock.appetite(world, person) >= 1,
        "goods": dict(person.inventory),
        "company": [_acquaintance(world, person, other.id) for other in seen],
        "plan": person.plan,
        "refusal": person.refusal,
    }
    if kind == "speak" and (cue := person.cue):
        view["heard"] = {"from": _acquaintance(world, person, cue["from"]), "message": cue["message"]}
    elif kind == "decide" and person.proposals:
        view |= _proposal(world, person)
    elif kind == "decide":
        view["options"] = _needs(world, person) | _work(world, person) | _company(world, person, seen)
    return view


def _surroundings(world: State) -> Json:
    return {
        "tick": world.tick,
        "day": clock.day(world),
        "phase": clock.phase(world),
        "weather": world.weather,
        "language": world.definition.language,
    }


def _acquaintance(world: State, person: Character, who: str) -> Json:
    note = world.profiles[person.id].relationships.get(who, "")
    return {"id": who, "name": world.name(who), "note": note, "bond": person.bonds.get(who, 0)}


def _proposal(world: State, person: Character) -> Json:
    who, terms = next(iter(person.proposals.items()))
    options: Options = {}
    if person.has(terms["request_item"]) >= terms["request_qty"]:
        options["accept"] = {"action": "accept_trade", "proposal_from": who}
    options["refuse"] = {"action": "reject_trade", "proposal_from": who}
    if (usual := social.answer_proposal(world, person))["action"] == "counter_trade":
        options["haggle"] = usual
    offer = {"from": _acquaintance(world, person, who), "fairness": barter.fairness(world, terms)}
    return {"options": options, "proposal": offer | barter.wording(world, terms)}


def _needs(world: State, person: Character) -> Options:
    options: Options = {}
    if clock.appetite(world, person) >= 0.5 or person.energy < 50:
        if person.has("food"):
            options["eat"] = {"action": "eat"}
        elif person.has("gold") >= 2 * world.settings.food_cost_gold:
            options["buy food"] = {"action": "buy_food", "quantity": 2}
    if person.energy < 30:
        options["rest"] = {"action": "rest"}
    for item in ("tool", "rope"):
        if person.has(item) and not getattr(person, item):
            options[f"use your {item}"] = {"action": "use_item", "use_item": item}
    return options


def _work(world: State, person: Character) -> Options:
    profile = world.profiles[person.id]
    options: Options = {}
    for item in dict.fromkeys([*profile.gathers, *person.spots] or RESOURCES):
        if item == "food":
            options["gather food"] = {"action": "gather", "item": item}
        else:
            options[f"gather {item} and sell it"] = {"action": "gather", "item": item, "then": "sell"}
    for item, parts in world.rules.recipes.items():
        if item in profile.crafts or all(person.has(part) >= qty for part, qty in parts.items()):
            options[f"make {item}"] = {"action": "craft", "item": item}
    for item in list(routine.surplus(world, person))[:MOST_WARES]:
        options[f"sell {item}"] = {"action": "sell", "item": item}
    return options


def _company(world: State, person: Character, seen: list[Character]) -> Options:
    friends = sorted((who for who in person.bonds if who != PLAYER), key=lambda who: -person.bonds[who])
    wares = routine.surplus(world, person)
    options: Options = {}
    asleep = {other.id for other in seen if other.asleep}
    for who in list(dict.fromkeys([*(other.id for other in seen), *friends]))[:MOST_PEOPLE]:
        name = world.name(who)
        if who in asleep:
            options[f"wake {name}"] = {"action": "interrupt", "target_id": who}
            continue
        options[f"talk to {name}"] = {"action": "talk", "target_id": who}
        if wares:
            item = next(iter(wares))
            qty = min(wares[item], 2)
            gold = max(1, int(market.price(world, item) * qty))
            terms = dict(zip(barter.FIELDS, (item, qty, "gold", gold), strict=True))
            options[f"offer {item} to {name}"] = {"action": "propose_trade", "target_id": who} | terms
            wares = {}  # only the first who is awake gets an offer
    return options


def of_god(world: State) -> Json:
    options: Options = {
        f"set_weather {weather}": {"action": "set_weather", "weather": weather}
        for weather in WEATHERS
        if weather != world.weather
    }
    left = dict.fromkeys(RESOURCES, 0)
    emptiest: dict[str, int] = {}
    for index, (letter, amount) in enumerate(zip(world.kinds, world.amounts, strict=True)):
        if item := land.NAMES.get(letter):
            left[item] += amount
            if amount <= world.amounts[emptiest.setdefault(item, index)]:
                emptiest[item] = index
    for item in sorted(left, key=left.__getitem__)[:3]:
        x, y = world.position(emptiest.get(item, world.random.randrange(len(world.kinds))))
        options[f"spawn_resource {item}"] = {
            "action": "spawn_resource",
            "resource_type": item,
            "x": x,
            "y": y,
            "quantity": 5,
        }
    npcs = world.npcs
    return _surroundings(world) | {
        "people": len(npcs),
        "hungry": sum(clock.appetite(world, person) >= 1 for person in npcs),
        "scarce": min(left, key=left.__getitem__),
        "options": options,
    }


def mind_of(world: State, person: Character) -> Json:
    """What an observer may learn of a character's mind. Hidden thoughts stay hidden here too."""
    why = person.why
    if why and not world.settings.show_npc_thoughts:
        why = why.copy()
        why.pop("thought", None)
    return {
        "last_action": person.action,
        "why": why,
        "intention": person.intention and person.intention.text,
        "plan": person.plan,
        "refusal": person.refusal,
        "bonds": person.bonds,
    }


def ties(world: State, around: str, most: int = 16) -> Json:
    """The people closest to someone, and how warm each pair of them is, from -100 to 100."""
    centre = world.people.get(around, world.player)
    ids = list(dict.fromkeys([centre.id, *centre.bonds, *world.people]))[:most]
    pairs = [(a, b) for position, a in enumerate(ids) for b in ids[position + 1 :]]
    strengths = [
        (a, b, (world.people[a].bonds.get(b, 0) + world.people[b].bonds.get(a, 0))) for a, b in pairs
    ]
    return {
        "people": [who for who in world.people if who in ids],
        "ties": [{"a": a, "b": b, "strength": round(both / 2)} for a, b, both in strengths if both],
    }
