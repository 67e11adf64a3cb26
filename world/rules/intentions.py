"""An intention is a short list of actions. Code finds the way to wherever each can be done."""

from world.rules import land
from world.rules.character import Character
from world.rules.records import Intention, Json
from world.rules.schema import PLAYER, RESOURCES
from world.rules.state import State

AT_EXCHANGE = ("sale", "sell", "buy", "exchange", "buy_food")
ITEM_PARAMETERS = {"sell": "sell_item", "buy": "buy_item", "craft": "craft_item", "use_item": "use_item"}
PATIENCE_TICKS = 40  # an intention lasts this long, besides the time to cross the map
SEARCH_TICKS = 10
ERRAND_QTY = 6
LARGEST_SALE = 12


def intend(world: State, person: Character, text: str, steps: list[Json], by: str = "routine") -> None:
    until = world.tick + PATIENCE_TICKS + (world.width + world.height) // 2
    person.intention = Intention(text, steps, by, until)


def is_fresh(person: Character) -> bool:
    """Whether the character has made a decision that it has not yet begun to carry out."""
    return bool(person.intention and person.intention.by != "routine" and not person.intention.begun)


def owes_reply(person: Character) -> bool:
    """Whether the character is on its way to say something to the player."""
    if not (person.intention and person.intention.steps):
        return False
    return person.intention.steps[0].get("target_id") == PLAYER


def step_towards(person: Character, x: int, y: int) -> Json:
    """Every tile can be walked and diagonals cost the same, so the shortest path is the straight one."""
    return {"action": "move", "dx": (x > person.x) - (x < person.x), "dy": (y > person.y) - (y < person.y)}


def next_action(world: State, person: Character) -> Json | None:
    """What the intention calls for now. With nothing left to do, the intention ends."""
    intention = person.intention
    while intention and intention.steps and world.tick <= intention.until:
        step = intention.steps[0]
        if decision := _work_on(world, person, step):
            return decision
        del intention.steps[0]
        if step["action"] not in ("collect", "go") and (decision := _ready(person, step)):
            return decision
    person.intention = None
    return None


def _work_on(world: State, person: Character, step: Json) -> Json | None:
    """The action that brings the step closer, or None once it is in reach or over."""
    action = step["action"]
    if action == "collect":
        return _collect(world, person, step)
    reach = 0
    if action == "go":
        x = min(step["x"], world.width - 1)
        y = min(step["y"], world.height - 1)
    elif action in AT_EXCHANGE:
        x, y = world.exchange
    elif isinstance(who := step.get("target_id"), str) and who in world.people:
        x = world.people[who].x
        y = world.people[who].y
        reach = _reach(world, action)
    else:
        return None
    if person.distance(x, y) > reach:
        return step_towards(person, x, y)
    return None


def _reach(world: State, action: str) -> int:
    if action in ("talk", "interrupt"):
        return world.settings.npc_hearing_radius
    if action == "propose_trade":
        return world.rules.proposal_range
    return 1


def _ready(person: Character, step: Json) -> Json | None:
    """A `sale` is of what is held on arrival, up to `most`, and is skipped if that is nothing."""
    if step["action"] != "sale":
        return step
    if qty := min(person.has(step["item"]), step["most"]):
        return {"action": "sell", "sell_item": step["item"], "sell_qty": qty}
    return None


def _collect(world: State, person: Character, step: Json) -> Json | None:
    """Gather from what is in sight, else from a remembered spot, else search."""
    item = step["item"]
    if person.has(item) >= step["total"]:
        return None
    seen = world.supplies().nearest(land.LETTERS[item], person.x, person.y, world.sight)
    if seen is not None:
        if seen == world.index(person.x, person.y):
            return {"action": "gather"}
        person.spots[item] = seen
        x, y = world.position(seen)
        return step_towards(person, x, y)
    if item in person.spots:
        x, y = world.position(person.spots[item])
        if person.distance(x, y) > world.sight:
            return step_towards(person, x, y)
        del person.spots[item]  # it is in sight, and has nothing left
    return _search(world, person, step)


def _search(world: State, person: Character, step: Json) -> Json | None:
    searched = step["searched"] = step.get("searched", 0) + 1
    if searched > SEARCH_TICKS:
        return None
    x, y = step.get("towards", (person.x, person.y))
    while x == person.x and y == person.y:
        x = world.random.randrange(world.width)
        y = world.random.randrange(world.height)
        step["towards"] = [x, y]
    return step_towards(person, x, y)


def collect(person: Character, item: str, qty: int) -> Json:
    return {"action": "collect", "item": item, "total": person.has(item) + qty}


def sale(item: str, most: int = LARGEST_SALE) -> Json:
    return {"action": "sale", "item": item, "most": most}


def steps_to_make(world: State, person: Character, item: str, count: int = 1) -> list[Json]:
    """Gather whatever the recipe lacks, then craft."""
    lacking = {
        part: qty * count - person.has(part) for part, qty in sorted(world.rules.recipes[item].items())
    }
    errands = [collect(person, part, qty) for part, qty in lacking.items() if qty > 0 and part in RESOURCES]
    return errands + [{"action": "craft", "craft_item": item} for _ in range(count)]


def from_decision(world: State, person: Character, decision: Json) -> list[Json]:
    """A model's decision as steps. It may be any action, or an errand that names an `item`."""
    step = {key: value for key, value in decision.items() if key not in ("thought", "item", "then")}
    action = step["action"]
    item = decision.get("item")
    if not isinstance(item, str):
        return [step]
    then = [sale(item)] if decision.get("then") == "sell" else []
    if action == "sell" and "sell_qty" not in step:
        return [sale(item)]
    if action == "gather" and item in RESOURCES:
        return [collect(person, item, ERRAND_QTY), *then]
    if action == "craft" and item in world.rules.recipes:
        return [*steps_to_make(world, person, item), *then]
    if action in ITEM_PARAMETERS:
        return [{ITEM_PARAMETERS[action]: item} | step]
    return [step]
