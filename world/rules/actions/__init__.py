"""The nineteen actions. Each checks everything before it changes anything, whoever asked for it."""

from collections.abc import Callable

from world.rules.actions import barter, body, shop, speech, work
from world.rules.definition import PLAYER
from world.rules.state import Character, Json, Refused, State

ACTIONS: dict[str, Callable[[State, Character, Json], None]] = {
    "move": body.move,
    "rest": body.rest,
    "sleep": body.sleep,
    "eat": body.eat,
    "use_item": body.use_item,
    "gather": work.gather,
    "craft": work.craft,
    "talk": speech.talk,
    "interrupt": speech.interrupt,
    "think": speech.think,
    "exchange": shop.exchange,
    "buy_food": shop.buy_food,
    "sell": shop.sell,
    "buy": shop.buy,
    "trade": barter.trade,
    "propose_trade": barter.propose_trade,
    "accept_trade": barter.accept_trade,
    "reject_trade": barter.reject_trade,
    "counter_trade": barter.counter_trade,
}


def perform(world: State, person: Character, decision: Json) -> None:
    """Carry out a decision, or raise `Refused` and change nothing."""
    action = decision.get("action")
    if not isinstance(action, str) or action not in ACTIONS:
        raise world.refuse("unknown_action", action=str(action)[:40])
    before = person.busy, person.energy, person.action
    if person.busy and person.id == PLAYER:
        body.wake(world, person)
    try:
        ACTIONS[action](world, person, decision)
    except Refused:
        person.busy, person.energy, person.action = before
        raise
    person.action = action
