"""What characters do unprompted: see to their needs, then to their work."""

import sys

from world.rules import clock, intentions, market, social
from world.rules.actions import body
from world.rules.character import Character
from world.rules.records import Json
from world.rules.schema import PLAYER, RESOURCES
from world.rules.state import State

WEARY_ENERGY = 14
MEAL_APPETITE = 0.7  # a character eats somewhat before it is hungry
TRIP_GOLD = 14  # wares worth less do not justify a walk to the exchange
FOOD_RESERVE = 2
SHORT_WALK = 5
KEEPS = {"food": FOOD_RESERVE + 1, "bread": 1, "potion": 1}  # never sold


def need(world: State, person: Character, night: bool) -> tuple[str, Json] | None:
    """What cannot wait, as a reason and an action. It interrupts an intention without ending it."""
    weary = person.energy < WEARY_ENERGY
    hungry = clock.appetite(world, person) >= MEAL_APPETITE
    if hungry or (weary and not night):
        reason = "hungry" if hungry else "weary"
        if person.has("bread") and (person.energy <= 50 or not person.has("food")):
            return reason, {"action": "use_item", "use_item": "bread"}
        if person.has("food") > 1 or (hungry and person.has("food")):  # the last is kept for hunger
            return reason, {"action": "eat"}
    if night:
        away = person.distance(*person.home)
        if 0 < away <= SHORT_WALK and person.energy >= body.move_cost(world, person):
            return "homeward", intentions.step_towards(person, *person.home)
        return "sleepy", {"action": "sleep"}
    if weary and person.has("potion"):
        return "weary", {"action": "use_item", "use_item": "potion"}
    if weary:
        return "weary", {"action": "rest"}
    return None


def choose(world: State, person: Character, phase: str) -> None:
    """Give an idle character its next intention."""
    key, item, steps = _errand(world, person, phase)
    text = sys.intern(world.say("intentions", key, item=world.word(item)))  # a crowd shares a few texts
    intentions.intend(world, person, text, steps)


def _errand(world: State, person: Character, phase: str) -> tuple[str, str, list[Json]]:
    """The key of its wording, the item that it is about, and its steps."""
    profile = world.profiles[person.id]
    random = world.random
    to_market = person.distance(*world.exchange)
    if not person.has("food") and not person.has("bread"):
        return _find_food(world, person, to_market)
    for item, uses in (("tool", person.tool), ("rope", person.rope)):
        if person.has(item) and not uses:
            return "use", item, [{"action": "use_item", "use_item": item}]
    wares = surplus(world, person)
    worth = sum(market.price(world, item) * qty for item, qty in wares.items())
    if worth >= TRIP_GOLD + to_market and world.market["purse"] >= TRIP_GOLD:
        return "sell", next(iter(wares)), _sales(world, wares)
    if to_market <= 2 and (wanted := _next_purchase(world, person)):
        return "buy", wanted, [{"action": "buy", "buy_item": wanted, "buy_qty": 1}]
    if phase == "dusk" and to_market <= SHORT_WALK and random.random() < 0.6:
        x, y = (middle + random.randint(-1, 1) for middle in world.exchange)
        return "square", "", [{"action": "go", "x": x, "y": y}]
    crafts = [item for item in profile.crafts if item in world.rules.recipes]
    if crafts and random.random() < 0.6:
        item = _most_rewarding(world, crafts)
        return "craft", item, intentions.steps_to_make(world, person, item, 2)
    item = _most_rewarding(world, list(profile.gathers or RESOURCES))
    return "gather", item, [intentions.collect(person, item, intentions.ERRAND_QTY)]


def _find_food(world: State, person: Character, to_market: int) -> tuple[str, str, list[Json]]:
    affordable = person.has("gold") >= world.settings.food_cost_gold * (FOOD_RESERVE + 1)
    if affordable and to_market <= 6 and world.market["goods"]["food"]["stock"] > FOOD_RESERVE:
        return "buy", "food", [{"action": "buy_food", "quantity": FOOD_RESERVE + 1}]
    return "gather", "food", [intentions.collect(person, "food", 2 * FOOD_RESERVE)]


def _most_rewarding(world: State, items: list[str]) -> str:
    """A random choice that favours what is dear just now."""
    odds = [(market.price(world, item) / world.rules.prices[item]) ** 3 for item in items]
    return world.random.choices(items, odds)[0]


def _next_purchase(world: State, person: Character) -> str | None:
    for item, uses in (("tool", person.tool), ("rope", person.rope), ("bread", 0), ("potion", 0)):
        wanted = not uses and not person.has(item) and world.market["goods"][item]["stock"]
        if wanted and person.has("gold") >= 15 + 3 * market.price(world, item):
            return item
    return None


def surplus(world: State, person: Character) -> dict[str, int]:
    """What a character can spare, the most valuable lot first."""
    spare = {}
    for item, held in person.inventory.items():
        qty = held - KEEPS.get(item, 0)
        if qty > 0 and item in world.rules.prices:
            spare[item] = qty
    if len(spare) < 2:
        return spare
    return dict(sorted(spare.items(), key=lambda lot: -market.price(world, lot[0]) * lot[1]))


def _sales(world: State, wares: dict[str, int]) -> list[Json]:
    steps: list[Json] = []
    for item, held in list(wares.items())[:2]:
        qty = max(
            1, min(held, intentions.LARGEST_SALE, int(world.market["purse"] / market.price(world, item)))
        )
        if getattr(world.settings, f"exchange_rate_{item}", 0) > market.price(world, item):
            steps.append({"action": "exchange", "exchange_item": item, "exchange_qty": qty})
        else:
            steps.append(intentions.sale(item, qty))
    return steps


def encounter(world: State, person: Character) -> tuple[str, Json] | None:
    """Now and then, a word or a trade with whoever is close by."""
    quiet_ticks = 3 if person.news else 7
    if world.tick - person.chatted < quiet_ticks or world.random.random() > 0.35:
        return None
    company = world.near(person, min(3, world.settings.npc_hearing_radius), resting=False)
    if not company:
        return None
    other = world.random.choice(company)
    if other.id == PLAYER and person.cue and person.cue["from"] == PLAYER:
        return None  # small talk would be taken for the answer that the player is waiting for
    person.chatted = world.tick
    if gossip := social.gossip(world, person, other):
        return "news", gossip
    if world.random.random() < 0.5 and (offer := social.offer(world, person, other, surplus(world, person))):
        return "offer", offer
    return "company", social.remark(world, person, other)
