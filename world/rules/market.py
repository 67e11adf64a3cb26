"""The exchange: a finite stock, a daily purse, and prices that follow supply, need and weather."""

from math import ceil, floor

from world.rules import clock
from world.rules.records import Json, Stall
from world.rules.state import State

HISTORY = 30
LARGEST_LOT = 20
# The exchange is sized for a village this large, and grows in proportion beyond it.
VILLAGE = 10
# At each update, the share of the gap that a price closes to its target, and a stock to its usual size.
PULL = 0.3
RESTOCK = 0.06
WEATHER: dict[str, dict[str, float]] = {
    "sunny": {},
    "rainy": {"herb": 0.88, "food": 0.92, "wood": 1.08},
    "storm": {"food": 1.3, "bread": 1.25, "wood": 1.2, "rope": 1.25, "potion": 1.15},
}


def scale(world: State) -> float:
    return max(1.0, len(world.people) / VILLAGE)


def usual_stock(world: State) -> int:
    return round(world.rules.exchange_stock * scale(world))


def daily_purse(world: State) -> int:
    return round(world.rules.daily_purse * scale(world))


def open_stalls(world: State) -> None:
    """Give every priced good a stall, keeping those that exist within their bounds."""
    if not world.market["goods"]:  # a new world
        world.market["purse"] = daily_purse(world)
    stalls = {}
    for item, base in world.rules.prices.items():
        new = Stall(price=base, stock=usual_stock(world), sold=0, history=[base])
        stall = stalls[item] = world.market["goods"].get(item, new)
        stall["price"] = _bounded(world, item, stall["price"])
    world.market["goods"] = stalls


def bounds(world: State, item: str) -> tuple[float, float]:
    rules = world.rules
    base = rules.prices[item]
    return max(0.01, round(base * rules.price_floor, 2)), round(base * rules.price_ceiling, 2)


def _bounded(world: State, item: str, value: float) -> float:
    low, high = bounds(world, item)
    return max(low, min(high, round(value, 2)))


def price(world: State, item: str) -> float:
    if item == "gold":
        return 1.0
    return world.market["goods"][item]["price"]


def _lot(world: State, item: str, first: int, qty: int) -> float:
    """The worth of `qty` units, each moved by the net number sold before it since the last update."""
    impact = world.rules.price_impact / scale(world)
    return price(world, item) * sum(max(0.2, 1 - impact * sold) for sold in range(first, first + qty))


def proceeds(world: State, item: str, qty: int) -> int:
    worth = _lot(world, item, world.market["goods"][item]["sold"], qty)
    return floor(round(worth * (1 - world.rules.spread), 6))


def cost(world: State, item: str, qty: int) -> int:
    worth = _lot(world, item, world.market["goods"][item]["sold"] - qty + 1, qty)
    return ceil(round(worth * (1 + world.rules.spread), 6))


def settle(world: State, item: str, qty: int, gold: int) -> None:
    """The exchange takes `qty` and pays `gold`; both are negative when it is the seller."""
    stall = world.market["goods"][item]
    stall["stock"] += qty
    stall["sold"] += qty
    world.market["purse"] -= gold


def refill_purse(world: State) -> None:
    if world.market["day"] != clock.day(world):
        world.market |= {"day": clock.day(world), "purse": daily_purse(world)}


def update(world: State) -> None:
    usual = usual_stock(world)
    need = _need(world)
    changes = {}
    for item, stall in world.market["goods"].items():
        scarcity = (2 * usual / (usual + stall["stock"])) ** 0.8
        target = world.rules.prices[item] * scarcity * need.get(item, 1) * WEATHER[world.weather].get(item, 1)
        trades = max(0.7, min(1.3, 1 - world.rules.price_impact * stall["sold"] / scale(world)))
        drifted = stall["price"] * trades + PULL * (target - stall["price"])
        new = _bounded(world, item, drifted * world.random.uniform(0.98, 1.02))
        if new != stall["price"]:
            changes[item] = {"old": stall["price"], "new": new}
        gap = usual - stall["stock"]
        stall["stock"] += ceil(gap * RESTOCK) if gap > 0 else floor(gap * RESTOCK)
        stall["price"] = new
        stall["sold"] = 0
        stall["history"] = [*stall["history"][1 - HISTORY :], new]
    world.market["updated"] = world.tick
    world.emit("market_updated", None, {"changes": changes})


def _need(world: State) -> dict[str, float]:
    """How much hunger and tiredness multiply the prices of what relieves them."""
    people = world.people.values()
    unfed = sum("food" not in person.inventory for person in people) / len(people)
    tired = sum(person.energy < 35 for person in people) / len(people)
    return {"food": 0.9 + 0.4 * unfed, "bread": 0.95 + 0.3 * unfed, "potion": 0.95 + 0.25 * tired}


def report(world: State) -> Json:
    goods = world.market["goods"]
    return {
        "prices": {item: _quote(world, item) for item in goods},
        "history": {item: stall["history"] for item, stall in goods.items()},
        "last_update_tick": world.market["updated"],
        "stock": {item: stall["stock"] for item, stall in goods.items()},
        "purse": world.market["purse"],
        "offers": {item: _offer(world, item) for item in goods},
    }


def _offer(world: State, item: str) -> Json:
    """The gold that would change hands now: for buying one, and for selling the fewest that are worth a coin."""
    lot = next((qty for qty in range(1, LARGEST_LOT) if proceeds(world, item, qty)), LARGEST_LOT)
    return {"buy": cost(world, item, 1), "sell_qty": lot, "sell": proceeds(world, item, lot)}


def _quote(world: State, item: str) -> Json:
    base = world.rules.prices[item]
    current = price(world, item)
    low, high = bounds(world, item)
    change = round((current - base) / base * 100, 1)
    trend = "stable"
    if change > 2:
        trend = "up"
    elif change < -2:
        trend = "down"
    return {"base": base, "current": current, "min": low, "max": high, "trend": trend, "change_pct": change}
