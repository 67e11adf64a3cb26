"""Trades between two people. A proposal waits with its target, under the id of whoever made it."""

from itertools import islice

from world.rules import market
from world.rules.actions import checks
from world.rules.character import Character
from world.rules.records import Json, Proposal, Terms
from world.rules.schema import PLAYER
from world.rules.state import State

FIELDS = ("offer_item", "offer_qty", "request_item", "request_qty")
WITNESSES = 2  # the most bystanders who remember a trade


def _terms(world: State, person: Character, decision: Json) -> Terms:
    goods = [*world.rules.prices, "gold"]
    terms = Terms(
        offer_item=checks.choice(world, decision, "offer_item", goods),
        offer_qty=checks.quantity(world, decision, "offer_qty"),
        request_item=checks.choice(world, decision, "request_item", goods),
        request_qty=checks.quantity(world, decision, "request_qty"),
    )
    checks.holds(world, person, terms["offer_item"], terms["offer_qty"])
    return terms


def fairness(world: State, terms: Terms) -> float:
    """What the target gets over what it gives, at market prices."""
    gets = market.price(world, terms["offer_item"]) * terms["offer_qty"]
    return round(gets / (market.price(world, terms["request_item"]) * terms["request_qty"]), 6)


def wording(world: State, terms: Terms) -> dict[str, str]:
    return {
        "offer": world.say("words", "lot", qty=terms["offer_qty"], item=world.word(terms["offer_item"])),
        "request": world.say(
            "words", "lot", qty=terms["request_qty"], item=world.word(terms["request_item"])
        ),
    }


def _lots(terms: Terms, prefix: str = "") -> Json:
    """The terms as an event's metadata has them."""
    return {
        f"{prefix}offer": {"item": terms["offer_item"], "qty": terms["offer_qty"]},
        f"{prefix}request": {"item": terms["request_item"], "qty": terms["request_qty"]},
    }


def _swap(world: State, giver: Character, taker: Character, terms: Terms) -> None:
    checks.holds(world, giver, terms["offer_item"], terms["offer_qty"])
    checks.holds(world, taker, terms["request_item"], terms["request_qty"])
    giver.add(terms["offer_item"], -terms["offer_qty"])
    taker.add(terms["offer_item"], terms["offer_qty"])
    taker.add(terms["request_item"], -terms["request_qty"])
    giver.add(terms["request_item"], terms["request_qty"])
    giver.change_bond(taker.id, 3)
    taker.change_bond(giver.id, 8 if fairness(world, terms) >= 1.5 else 3)


def _record(
    world: State, kind: str, person: Character, other: Character, metadata: Json, terms: Terms
) -> None:
    """Emit the event, and give memories of it to those who would keep them."""
    summary = world.emit(kind, person, metadata, other=world.name(other.id), **wording(world, terms))
    with_player = PLAYER in (person.id, other.id)
    closed = kind in ("npc_traded", "trade_accepted")
    if with_player or closed or kind == "trade_rejected":
        for party in (person, other):
            world.remember(party, "trade", summary, 6 if with_player else 4)
    if closed:
        for witness in islice(world.near(person, world.settings.npc_vision_radius), WITNESSES):
            if witness is not other and not witness.busy:
                world.remember(witness, "saw", summary, 2)


def _leave_proposal(world: State, person: Character, target: Character, proposal: Proposal) -> None:
    target.proposals[person.id] = proposal
    if target.id != PLAYER and not target.cue:
        target.cue = {"kind": "proposal", "from": person.id, "tick": world.tick}


def _propose(world: State, person: Character, target: Character, terms: Terms) -> None:
    _leave_proposal(world, person, target, {**terms, "tick": world.tick})
    _record(
        world, "trade_proposed", person, target, {"from": person.id, "to": target.id} | _lots(terms), terms
    )


def _pending(world: State, person: Character, decision: Json) -> tuple[Character, Proposal]:
    proposer = checks.other(world, person, decision, "proposal_from", None)
    if proposer.id not in person.proposals:
        raise world.refuse("no_proposal", name=world.name(proposer.id))
    return proposer, person.proposals[proposer.id]


def trade(world: State, person: Character, decision: Json) -> None:
    """Swap at once if a character gets at least its goods' worth. Anything else becomes a proposal."""
    target = checks.other(world, person, decision, "target_id", 1)
    terms = _terms(world, person, decision)
    if target.id == PLAYER or fairness(world, terms) < 1:
        _propose(world, person, target, terms)
        return
    _swap(world, person, target, terms)
    _record(world, "npc_traded", person, target, {**terms, "partner": target.id}, terms)


def propose_trade(world: State, person: Character, decision: Json) -> None:
    target = checks.other(world, person, decision, "target_id", world.rules.proposal_range)
    _propose(world, person, target, _terms(world, person, decision))


def accept_trade(world: State, person: Character, decision: Json) -> None:
    proposer, terms = _pending(world, person, decision)
    _swap(world, proposer, person, terms)
    del person.proposals[proposer.id]
    metadata = {"from": proposer.id, "to": person.id} | _lots(terms)
    _record(world, "trade_accepted", person, proposer, metadata, terms)


def reject_trade(world: State, person: Character, decision: Json) -> None:
    proposer, terms = _pending(world, person, decision)
    del person.proposals[proposer.id]
    proposer.change_bond(person.id, -2)
    if fairness(world, terms) < 0.5:
        person.change_bond(proposer.id, -3)
    _record(world, "trade_rejected", person, proposer, {"from": proposer.id, "to": person.id}, terms)


def counter_trade(world: State, person: Character, decision: Json) -> None:
    proposer, _ = _pending(world, person, decision)
    terms = _terms(world, person, decision)
    del person.proposals[proposer.id]
    _leave_proposal(world, person, proposer, {**terms, "counter": True, "tick": world.tick})
    metadata = {"from": person.id, "to": proposer.id} | _lots(terms, "new_")
    _record(world, "trade_countered", person, proposer, metadata, terms)
