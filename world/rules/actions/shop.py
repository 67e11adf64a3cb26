"""Dealing with the exchange, at market prices or at fixed ones. Both draw on one stock and one purse."""

from world.rules import market
from world.rules.actions import checks
from world.rules.character import Character
from world.rules.records import Json
from world.rules.state import State

FIXED = ("wood", "stone", "ore")


def _require_at_exchange(world: State, person: Character) -> None:
    if (person.x, person.y) != world.exchange:
        raise world.refuse("not_at_exchange", x=world.exchange[0], y=world.exchange[1])


def _require_price_shown(world: State, decision: Json, gold: int) -> None:
    """Prices move between the look and the click."""
    if decision.get("gold_shown") not in (None, gold):
        raise world.refuse("price_moved", gold=gold)


def _sell_for(world: State, person: Character, item: str, qty: int, gold: int) -> None:
    if gold < 1:
        raise world.refuse("worthless")
    if gold > world.market["purse"]:
        raise world.refuse("purse", gold=world.market["purse"])
    _settle(world, person, item, qty, gold)
    person.today[1] += gold


def _require_stock(world: State, item: str, qty: int) -> None:
    if (stock := world.market["goods"][item]["stock"]) < qty:
        raise world.refuse("stock", qty=stock, item=world.word(item))


def _buy_for(world: State, person: Character, item: str, qty: int, gold: int) -> None:
    checks.holds(world, person, "gold", gold)
    _settle(world, person, item, -qty, -gold)


def _settle(world: State, person: Character, item: str, qty: int, gold: int) -> None:
    person.add(item, -qty)
    person.add("gold", gold)
    market.settle(world, item, qty, gold)


def _announce(world: State, kind: str, person: Character, item: str, qty: int, gold: int) -> None:
    metadata = {"item": item, "qty": qty, "gold": gold, "price": market.price(world, item)}
    world.remember(person, "did", world.emit(kind, person, metadata, item=world.word(item)), 2)


def exchange(world: State, person: Character, decision: Json) -> None:
    item = checks.choice(world, decision, "exchange_item", FIXED)
    qty = checks.quantity(world, decision, "exchange_qty", max(1, person.has(item)))
    _require_at_exchange(world, person)
    checks.holds(world, person, item, qty)
    gold = qty * getattr(world.settings, f"exchange_rate_{item}")
    _sell_for(world, person, item, qty, gold)
    world.emit("npc_exchanged", person, {"item": item, "qty": qty, "gold": gold}, item=world.word(item))


def buy_food(world: State, person: Character, decision: Json) -> None:
    qty = checks.quantity(world, decision, "quantity", 1)
    _require_at_exchange(world, person)
    _require_stock(world, "food", qty)
    gold = qty * world.settings.food_cost_gold
    _buy_for(world, person, "food", qty, gold)
    world.emit("npc_bought_food", person, {"qty": qty, "gold_spent": gold})


def sell(world: State, person: Character, decision: Json) -> None:
    item = checks.choice(world, decision, "sell_item", world.rules.prices)
    qty = checks.quantity(world, decision, "sell_qty", 1)
    _require_at_exchange(world, person)
    checks.holds(world, person, item, qty)
    gold = market.proceeds(world, item, qty)
    _require_price_shown(world, decision, gold)
    _sell_for(world, person, item, qty, gold)
    _announce(world, "npc_sold", person, item, qty, gold)


def buy(world: State, person: Character, decision: Json) -> None:
    item = checks.choice(world, decision, "buy_item", world.rules.prices)
    qty = checks.quantity(world, decision, "buy_qty", 1)
    _require_at_exchange(world, person)
    _require_stock(world, item, qty)
    gold = market.cost(world, item, qty)
    _require_price_shown(world, decision, gold)
    _buy_for(world, person, item, qty, gold)
    _announce(world, "npc_bought", person, item, qty, gold)
