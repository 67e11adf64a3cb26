"""Conversation without a model: authored remarks, passing on news, and haggling by market prices."""

from math import ceil

from world.rules import clock, market
from world.rules.actions import barter
from world.rules.actions.speech import SmallTalk, learn
from world.rules.character import Character
from world.rules.records import Json
from world.rules.schema import PLAYER
from world.rules.state import State

MOST_TOLD = 3  # a character stops repeating news once this many have it


def _line(world: State, topic: str, other: Character, **values: object) -> Json:
    message = world.random.choice(world.phrases["remarks"][topic]).format(name=world.name(other.id), **values)
    return SmallTalk(action="talk", target_id=other.id, message=message)


def remark(world: State, person: Character, other: Character) -> Json:
    roll = world.random.random()
    sayings = world.profiles[person.id].sayings
    if roll < 0.4 and sayings:
        return SmallTalk(action="talk", target_id=other.id, message=world.random.choice(sayings))
    if roll < 0.6 and (tips := [item for item in person.spots if item not in other.spots]):
        other.spots[tips[0]] = person.spots[tips[0]]
        x, y = world.position(person.spots[tips[0]])
        return _line(world, "tip", other, item=world.word(tips[0]), x=x, y=y)
    if roll < 0.8 and world.weather != "sunny":
        return _line(world, world.weather, other)
    return _line(world, clock.phase(world), other)


def gossip(world: State, person: Character, other: Character) -> Json | None:
    """Repeat something the character was told, word for word, to someone it has not told yet."""
    for news in reversed(person.news):
        if other.id not in (PLAYER, *news["told"]) and len(news["told"]) < MOST_TOLD:
            news["told"].append(other.id)
            learn(other, {"text": news["text"], "from": news["from"], "told": [person.id]})
            # As a plain decision it is no `SmallTalk`, so all who hear it remember it.
            return dict(_line(world, "news", other, source=world.name(news["from"]), text=news["text"]))
    return None


def acknowledge(world: State, person: Character, other: Character, message: str) -> Json:
    """An answer that makes no claim to have understood."""
    if any(news["text"] == message for news in person.news):
        return _line(world, "noted", other)
    return remark(world, person, other)


def offer(world: State, person: Character, other: Character, wares: dict[str, int]) -> Json | None:
    """Offer spare goods for gold: at their worth to a neighbour, at a mark-up to someone further off."""
    item = next((item for item in wares if not other.has(item)), None)
    if (
        not item
        or person.id in other.proposals
        or person.distance(other.x, other.y) > world.rules.proposal_range
    ):
        return None
    qty = min(wares[item], 2)
    adjacent = person.distance(other.x, other.y) <= 1
    markup = 1 if adjacent else world.random.uniform(0.9, 1.5)
    gold = int(market.price(world, item) * qty * markup)
    if not 0 < gold <= other.has("gold"):
        return None
    terms = {"offer_item": item, "offer_qty": qty, "request_item": "gold", "request_qty": gold}
    return {"action": "trade" if adjacent else "propose_trade", "target_id": other.id} | terms


def answer_proposal(world: State, person: Character) -> Json:
    """Accept what is fair (friends get some slack), counter what is close once, reject the rest."""
    proposer, terms = next(iter(person.proposals.items()))
    fairness = barter.fairness(world, terms)
    answer = {"proposal_from": proposer}
    can_pay = person.has(terms["request_item"]) >= terms["request_qty"]
    if not can_pay or world.people[proposer].has(terms["offer_item"]) < terms["offer_qty"] or fairness < 0.6:
        return answer | {"action": "reject_trade"}
    fair_enough = 0.85 if terms.get("counter") else 0.95
    if fairness >= fair_enough - person.bonds.get(proposer, 0) / 1000:
        return answer | {"action": "accept_trade"}
    if terms.get("counter"):
        return answer | {"action": "reject_trade"}
    gives = int(terms["request_qty"] * fairness)
    wants = terms["offer_qty"]
    if not gives:  # it cannot give less, so it asks for more
        gives = terms["request_qty"]
        wants = ceil(wants / fairness)
    counter = (terms["request_item"], gives, terms["offer_item"], wants)
    return answer | {"action": "counter_trade"} | dict(zip(barter.FIELDS, counter, strict=True))
