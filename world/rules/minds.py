"""When the model is asked, and what becomes of its answers. The step makes the calls that are requested here."""

from contextlib import suppress
from dataclasses import dataclass

from world.rules import clock, god, intentions, perception
from world.rules.actions import ACTIONS
from world.rules.character import Character
from world.rules.records import Json, ThoughtKind, ThoughtRequest
from world.rules.schema import GOD, PLAYER
from world.rules.state import Refused, State

MOST_LANES = 16  # calls in flight at once
SLOW_SECONDS = 8
LONGEST_BACKOFF = 120  # seconds
REFLECT_HOURS = 2  # before nightfall
THOUGHT_TOKENS = 500  # roughly; near the limit fewer think at once, so it is overshot by one call at most


@dataclass(frozen=True)
class Timing:
    """What the clock says about who may think, worked out once for the whole village."""

    day: int
    evening: bool
    least_wait: int  # ticks between two thoughts
    tick_seconds: float


def tokens_used(world: State) -> int:
    return sum(map(sum, world.usage.values()))


def mode(world: State) -> str:
    """`model`, or why characters are on their routines: `no_model`, `limit` or `failing`."""
    if tokens_used(world) >= world.settings.token_limit:
        return "limit"
    if not world.mind["model"]:
        return "no_model"
    return "failing" if world.mind["failures"] else "model"


def available(world: State) -> bool:
    return not world.hurry and mode(world) in ("model", "failing") and world.tick >= world.mind["retry"]


def ask_those_due(world: State) -> None:
    """The player is always answered. Other calls are limited to a number that grows while the model is quick."""
    if not available(world):
        return
    npcs = world.npcs
    affordable = 1 + (world.settings.token_limit - tokens_used(world)) // THOUGHT_TOKENS
    free = min(world.mind["lanes"], affordable) - sum(person.asked is not None for person in npcs)
    free -= world.god["asked"] is not None
    free -= _ask_god(world, free)
    timing = Timing(
        day=clock.day(world),
        evening=0 < world.rules.night_hour - clock.hour(world) <= REFLECT_HOURS,
        least_wait=clock.ticks(world, world.settings.npc_min_think),
        tick_seconds=clock.tick_seconds(world),
    )
    due = [(kind, person) for person in npcs if (kind := _occasion(world, person, timing))]
    due.sort(key=lambda entry: (entry[0] != "answer", entry[1].cue is None, -entry[1].credit))
    for kind, person in due:
        if kind == "answer" or free > 0:
            free -= 1
            _ask(world, person, kind)


def _occasion(world: State, person: Character, timing: Timing) -> str | None:
    """Why a character should think now, if it should: `answer`, `react`, `reflect` or `decide`."""
    if person.asked is not None or person.asleep:
        return None
    settings = world.settings
    cue = person.cue
    waited = world.tick - (person.last_asked or 0)
    if person.last_asked is not None and waited < timing.least_wait:
        return None
    if cue and cue["kind"] == "chat":
        return None
    # A routine's intention is never fresh, and owes nobody a reply.
    deliberate = person.intention is not None and person.intention.by != "routine"
    if deliberate and intentions.is_fresh(person):
        return None
    if cue and cue["from"] == PLAYER:
        return "answer"
    if deliberate and intentions.owes_reply(person):
        return None
    # Each action earns a credit and each thought costs several, which bounds calls per action.
    least_credit = -world.rules.actions_per_thought if cue or timing.evening else 0
    if person.credit < least_credit:
        return None
    if cue:
        return "react"
    if timing.evening and person.reflected < timing.day:
        return "reflect"
    if person.intention and person.intention.by == "model":
        return None
    pause = world.random.uniform(settings.npc_min_think, settings.npc_max_think)
    if waited > 0 and waited >= pause / timing.tick_seconds:
        return "decide"
    return None


def _serial(world: State) -> int:
    world.mind["serial"] += 1
    return world.mind["serial"]


def _ask(world: State, person: Character, occasion: str) -> None:
    person.asked = serial = _serial(world)
    person.last_asked = world.tick
    if occasion != "answer":
        person.credit -= world.rules.actions_per_thought
    if person.cue:
        person.cue["asked"] = True
    kind: ThoughtKind = "decide"
    if occasion == "reflect":
        kind = "reflect"
        person.reflected = clock.day(world)
    elif person.cue and person.cue["kind"] == "spoken":
        kind = "speak"
    view = perception.of_character(world, person, kind)
    world.out.requests.append(ThoughtRequest(kind=kind, who=person.id, serial=serial, view=view))


def _ask_god(world: State, free: int) -> bool:
    """The god's wait is counted against today's settings, so that changing them applies at once."""
    state = world.god
    settings = world.settings
    wait = state["next"] or [world.tick, world.random.random()]
    state["next"] = wait
    since, share = wait
    pause = settings.god_min_think + share * max(0, settings.god_max_think - settings.god_min_think)
    if state["asked"] is not None or free <= 0 or world.tick - since < clock.ticks(world, pause):
        return False
    state["asked"] = serial = _serial(world)
    state["next"] = None
    view = perception.of_god(world)
    world.out.requests.append(ThoughtRequest(kind="god", who=GOD, serial=serial, view=view))
    return True


def receive(world: State, answer: Json) -> None:
    """Take in a finished thought. One that is no longer awaited only counts towards the tokens."""
    who = answer["who"]
    used = world.usage["god" if who == GOD else "npcs"]
    used[:] = [total + more for total, more in zip(used, answer.get("tokens", (0, 0)), strict=True)]
    if who == GOD and world.god["asked"] == answer["serial"]:
        world.god["asked"] = None
        _note_health(world, answer)
        with suppress(Refused):
            god.decide(world, answer.get("decision") or {})
    elif (person := world.people.get(who)) and person.asked == -answer["serial"]:
        person.asked = None  # its memories were deleted while it thought
    elif person and person.asked == answer["serial"]:
        person.asked = None
        _note_health(world, answer)
        if "reflection" in answer:
            world.remember(person, "reflection", answer["reflection"], 7)
            person.plan = answer["plan"]
        elif "decision" in answer:
            _adopt(world, person, answer)


def _note_health(world: State, answer: Json) -> None:
    mind = world.mind
    if error := answer.get("error"):
        failures = mind["failures"] + 1
        wait = clock.ticks(world, min(LONGEST_BACKOFF, 2 ** min(failures, 10) / 4))
        mind |= {"error": error[:300], "failures": failures, "retry": world.tick + wait, "lanes": 1}
    else:
        if answer.get("seconds", 0) > SLOW_SECONDS:
            lanes = max(1, mind["lanes"] // 2)
        else:
            lanes = min(MOST_LANES, mind["lanes"] + 2)
        mind |= {"error": "", "failures": 0, "lanes": lanes}


def _adopt(world: State, person: Character, answer: Json) -> None:
    decision = answer["decision"]
    person.refusal = ""
    if not isinstance(action := decision.get("action"), str) or action not in ACTIONS:
        person.refusal = str(world.refuse("unknown_action", action=str(action)[:40]))
        return
    if person.cue and person.cue.get("asked"):
        person.cue = None
    person.thought = str(decision.get("thought") or "")[:500]
    intentions.intend(
        world, person, describe(world, decision), intentions.from_decision(world, person, decision), "model"
    )
    if person.intention:
        person.intention.thought = person.thought
        person.intention.memories = answer.get("memories", [])


def describe(world: State, decision: Json) -> str:
    item = decision.get("item")
    target = decision.get("target_id")
    if isinstance(item, str) and decision["action"] in ("gather", "craft", "sell", "buy"):
        text = world.say("intentions", decision["action"], item=world.word(item[:30]))
        if decision.get("then") == "sell":
            text += world.say("intentions", "then_sell")
        return text
    if isinstance(target, str) and target in world.people:
        return world.say("intentions", "find", name=world.name(target))
    return world.say("intentions", "act", action=world.word(decision["action"]))


def forget_requests(world: State) -> None:
    """Stop waiting for thoughts that will never arrive, as after a restore."""
    world.god["asked"] = None
    for person in world.people.values():
        person.asked = None
