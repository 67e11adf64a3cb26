"""An intention is a short list of actions. Code finds the way to wherever each can be done."""

from world.rules import land
from world.rules.definition import PLAYER, RESOURCES
from world.rules.state import Character, Json, State

AT_EXCHANGE = ("sale", "sell", "buy", "exchange", "buy_food")
PATIENCE = 40
ERRAND_QTY = 6
LOAD = 12


def intend(world: State, person: Character, text: str, steps: list[Json], by: str = "routine") -> None:
    until = world.tick + PATIENCE + (world.width + world.height) // 2
    person.intention = {"text": text, "steps": steps, "by": by, "until": until}


def is_fresh(person: Character) -> bool:
    """Whether the character has made a decision that it has not yet begun to carry out."""
    return bool(person.intention and person.intention["by"] != "routine" and "begun" not in person.intention)


def owes_reply(person: Character) -> bool:
    """Whether the character is on its way to say something to the player."""
    steps = person.intention["steps"] if person.intention else []
    return bool(steps) and steps[0].get("target_id") == PLAYER


def step_towards(person: Character, x: int, y: int) -> Json:
    """Every tile can be walked and diagonals cost the same, so the shortest path is the straight one."""
    return {"action": "move", "dx": (x > person.x) - (x < person.x), "dy": (y > person.y) - (y < person.y)}


def next_action(world: State, person: Character) -> Json | None:
    """What the intention calls for now. With nothing left to do, the intention ends."""
    intention = person.intention
    while intention and intention["steps"] and world.tick <= intention["until"]:
        step = intention["steps"][0]
        if decision := _work_on(world, person, step):
            return decision
        del intention["steps"][0]
        if step["action"] not in ("collect", "go") and (decision := _ready(person, step)):
            return decision
    person.intention = None
    return None


def _work_on(world: State, person: Character, step: Json) -> Json | None:
    """The action that brings the step closer, or None once it is in reach or over."""
    action = step["action"]
    if action == "collect":
        return _collect(world, person, step)
    if action == "go":
        x, y, reach = min(step["x"], world.width - 1), min(step["y"], world.height - 1), 0
    elif action in AT_EXCHANGE:
        (x, y), reach = world.exchange, 0
    elif isinstance(who := step.get("target_id"), str) and who in world.people:
        x, y, reach = world.people[who].x, world.people[who].y, _reach(world, action)
    else:
        return None
    return step_towards(person, x, y) if person.distance(x, y) > reach else None


def _reach(world: State, action: str) -> int:
    if action in ("talk", "interrupt"):
        return world.settings.npc_hearing_radius
    return world.rules.proposal_range if action == "propose_trade" else 1


def _ready(person: Character, step: Json) -> Json | None:
    """A `sale` is of what is held on arrival, up to `most`, and is skipped if that is nothing."""
    if step["action"] == "sale":
        qty = min(person.has(step["item"]), step["most"])
        return {"action": "sell", "sell_item": step["item"], "sell_qty": qty} if qty else None
    return step


def _collect(world: State, person: Character, step: Json) -> Json | None:
    """Gather from what is in sight, else from a remembered spot, else search."""
    item = step["item"]
    if person.has(item) >= step["total"]:
        return None
    here = world.index(person.x, person.y)
    if world.amounts[here] and world.kinds[here] == land.LETTERS[item]:
        return {"action": "gather"}
    sight = min(world.settings.npc_vision_radius, land.FARTHEST_LOOK)
    if (seen := land.nearest(world, person, item, sight)) is not None:
        person.spots[item] = seen
    elif item in person.spots and person.distance(*world.position(person.spots[item])) <= sight:
        del person.spots[item]
    if item in person.spots:
        return step_towards(person, *world.position(person.spots[item]))
    return _search(world, person, step)


def _search(world: State, person: Character, step: Json) -> Json | None:
    step["searched"] = step.get("searched", 0) + 1
    if step["searched"] > PATIENCE // 4:
        return None
    while "towards" not in step or not person.distance(*step["towards"]):
        step["towards"] = [world.random.randrange(world.width), world.random.randrange(world.height)]
    return step_towards(person, *step["towards"])


def collect(person: Character, item: str, qty: int) -> Json:
    return {"action": "collect", "item": item, "total": person.has(item) + qty}


def sale(item: str, most: int = LOAD) -> Json:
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
    action, item = step["action"], decision.get("item")
    if not isinstance(item, str):
        return [step]
    then = [sale(item)] if decision.get("then") == "sell" else []
    if action == "sell" and "sell_qty" not in step:
        return [sale(item)]
    if action == "gather" and item in RESOURCES:
        return [collect(person, item, ERRAND_QTY), *then]
    if action == "craft" and item in world.rules.recipes:
        return [*steps_to_make(world, person, item), *then]
    key = {"sell": "sell_item", "buy": "buy_item", "craft": "craft_item", "use_item": "use_item"}.get(action)
    return [{key: item} | step] if key else [step]
