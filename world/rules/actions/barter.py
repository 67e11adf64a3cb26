"""Trades between two people. A proposal waits with its target, under the id of whoever made it."""

from world.rules import market
from world.rules.actions import checks
from world.rules.definition import PLAYER
from world.rules.state import Character, Json, State

FIELDS = ("offer_item", "offer_qty", "request_item", "request_qty")
WITNESSES = 2


def _terms(world: State, person: Character, decision: Json) -> Json:
    goods = [*world.rules.prices, "gold"]
    terms: Json = {}
    for side in ("offer", "request"):
        terms[f"{side}_item"] = checks.choice(world, decision, f"{side}_item", goods)
        terms[f"{side}_qty"] = checks.quantity(world, decision, f"{side}_qty")
    checks.holds(world, person, terms["offer_item"], terms["offer_qty"])
    return terms


def fairness(world: State, terms: Json) -> float:
    """What the target gets over what it gives, at market prices."""
    gets = market.price(world, terms["offer_item"]) * terms["offer_qty"]
    return round(gets / (market.price(world, terms["request_item"]) * terms["request_qty"]), 6)


def wording(world: State, terms: Json) -> dict[str, str]:
    return {
        side: world.say("words", "lot", qty=terms[f"{side}_qty"], item=world.word(terms[f"{side}_item"]))
        for side in ("offer", "request")
    }


def _lots(terms: Json, prefix: str = "") -> Json:
    return {
        prefix + side: {"item": terms[f"{side}_item"], "qty": terms[f"{side}_qty"]}
        for side in ("offer", "request")
    }


def _swap(world: State, giver: Character, taker: Character, terms: Json) -> None:
    checks.holds(world, giver, terms["offer_item"], terms["offer_qty"])
    checks.holds(world, taker, terms["request_item"], terms["request_qty"])
    for source, sink, side in ((giver, taker, "offer"), (taker, giver, "request")):
        source.add(terms[f"{side}_item"], -terms[f"{side}_qty"])
        sink.add(terms[f"{side}_item"], terms[f"{side}_qty"])
    giver.warm_to(taker.id, 3)
    taker.warm_to(giver.id, 8 if fairness(world, terms) >= 1.5 else 3)


def _tell(world: State, kind: str, person: Character, other: Character, metadata: Json, terms: Json) -> None:
    summary = world.emit(kind, person, metadata, other=world.name(other.id), **wording(world, terms))
    with_player, closed = PLAYER in (person.id, other.id), kind in ("npc_traded", "trade_accepted")
    if with_player or closed or kind == "trade_rejected":
        for party in (person, other):
            world.remember(party, "trade", summary, 6 if with_player else 4)
    if closed:
        for witness in world.near(person, world.settings.npc_vision_radius)[:WITNESSES]:
            if witness is not other and not witness.busy:
                world.remember(witness, "saw", summary, 2)


def _leave_proposal(world: State, person: Character, target: Character, terms: Json) -> None:
    target.proposals[person.id] = terms | {"tick": world.tick}
    if target.id != PLAYER and not target.cue:
        target.cue = {"kind": "proposal", "from": person.id, "tick": world.tick}


def _propose(world: State, person: Character, target: Character, terms: Json) -> None:
    _leave_proposal(world, person, target, terms)
    _tell(world, "trade_proposed", person, target, {"from": person.id, "to": target.id} | _lots(terms), terms)


def _pending(world: State, person: Character, decision: Json) -> tuple[Character, Json]:
    proposer = checks.other(world, person, decision, "proposal_from", None)
    if proposer.id not in person.proposals:
        raise world.refuse("no_proposal", name=world.name(proposer.id))
    return proposer, person.proposals[proposer.id]


def trade(world: State, person: Character, decision: Json) -> None:
    target = checks.other(world, person, decision, "target_id", 1)
    terms = _terms(world, person, decision)
    if target.id == PLAYER or fairness(world, terms) < 1:
        _propose(world, person, target, terms)
        return
    _swap(world, person, target, terms)
    _tell(world, "npc_traded", person, target, terms | {"partner": target.id}, terms)


def propose_trade(world: State, person: Character, decision: Json) -> None:
    target = checks.other(world, person, decision, "target_id", world.rules.proposal_range)
    _propose(world, person, target, _terms(world, person, decision))


def accept_trade(world: State, person: Character, decision: Json) -> None:
    proposer, terms = _pending(world, person, decision)
    _swap(world, proposer, person, terms)
    del person.proposals[proposer.id]
    metadata = {"from": proposer.id, "to": person.id} | _lots(terms)
    _tell(world, "trade_accepted", person, proposer, metadata, terms)


def reject_trade(world: State, person: Character, decision: Json) -> None:
    proposer, terms = _pending(world, person, decision)
    del person.proposals[proposer.id]
    proposer.warm_to(person.id, -2)
    if fairness(world, terms) < 0.5:
        person.warm_to(proposer.id, -3)
    _tell(world, "trade_rejected", person, proposer, {"from": proposer.id, "to": person.id}, terms)


def counter_trade(world: State, person: Character, decision: Json) -> None:
    proposer, _ = _pending(world, person, decision)
    terms = _terms(world, person, decision)
    del person.proposals[proposer.id]
    _leave_proposal(world, person, proposer, terms | {"counter": True})
    metadata = {"from": person.id, "to": proposer.id} | _lots(terms, "new_")
    _tell(world, "trade_countered", person, proposer, metadata, terms)
