"""The nineteen actions. Each checks everything before it changes anything, whoever asked for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from world.rules.actions import barter, body, shop, speech, work
from world.rules.character import Character
from world.rules.records import Json
from world.rules.schema import PLAYER
from world.rules.state import Refused, State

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
    if person.busy and person.id == PLAYER:
        with _woken(world, person):
            ACTIONS[action](world, person, decision)
    else:
        ACTIONS[action](world, person, decision)
    person.action = action


@contextmanager
def _woken(world: State, person: Character) -> Iterator[None]:
    """An action ends the player's rest, unless it is refused."""
    rest = person.busy
    energy = person.energy
    action = person.action
    body.wake(world, person)
    try:
        yield
    except Refused:
        world.set_rest(person, rest)
        person.energy = energy
        person.action = action
        raise
