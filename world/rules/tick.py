"""One tick of the world."""

from random import Random

from world.rules import clock, god, intentions, land, market, minds, routine, social
from world.rules.actions import body, perform
from world.rules.definition import PLAYER
from world.rules.state import Character, Json, Refused, State

# How long the player is owed an answer, and how long any other cue stays fresh.
COURTESY_SECONDS = 180
CUE_TICKS = 6
# How long someone stands still: searching for the words, and then in case the player has more to say.
PONDER_TICKS = 12
LINGER_TICKS = 5


def advance(world: State) -> None:
    world.tick += 1
    world.random = Random(f"{world.definition.seed}:{world.tick}")
    rules, phase = world.rules, clock.phase(world)
    if world.tick % rules.regrow_ticks == 0:
        land.regrow(world)
    market.refill_purse(world)
    if minds.mode(world) != "model" or world.hurry:
        god.follow_routine(world)
    drain = rules.day_drain if phase == "day" else rules.night_drain
    drain += rules.storm_drain if world.weather == "storm" else 0
    people, thinking = list(world.people.values()), minds.available(world)
    for person in people:
        _age(world, person, drain)
    for person in people:
        if person.id != PLAYER:
            _take_turn(world, person, phase, thinking)
    if world.tick % rules.market_ticks == 0:
        market.update(world)
    minds.ask_those_due(world)
    world.hurry = max(0, world.hurry - 1)


def _age(world: State, person: Character, drain: int) -> None:
    person.energy = person.energy - drain if person.energy > drain else 0
    if person.busy and world.tick >= person.busy[2]:
        person.busy = None
    if person.proposals:
        oldest = world.tick - world.rules.proposal_ticks
        person.proposals = {who: terms for who, terms in person.proposals.items() if terms["tick"] > oldest}
    if cue := person.cue:
        patience = clock.ticks(world, COURTESY_SECONDS) if cue["from"] == PLAYER else CUE_TICKS
        if world.tick - cue["tick"] > patience:
            person.cue = None
    elif person.id != PLAYER and world.tick - person.ate == int(
        world.rules.hungry_hours / world.rules.hours_per_tick
    ):
        person.cue = {"kind": "hunger", "from": person.id, "tick": world.tick}


def _take_turn(world: State, person: Character, phase: str, thinking: bool) -> None:
    if person.busy and person.busy[0] == "rest" and person.cue and person.cue["from"] == PLAYER:
        body.wake(world, person)
    if person.busy or not (turn := _choose(world, person, phase, thinking)):
        return
    reason, decision = turn
    intention = person.intention
    try:
        perform(world, person, decision)
    except Refused as refusal:
        person.action = "idle"
        if not reason:
            person.intention = None
        if not reason and intention and intention["by"] == "model":
            person.refusal = str(refusal)
            world.remember(person, "refused", str(refusal), 3)
        return
    person.credit = min(person.credit + 1, world.rules.actions_per_thought)
    if reason or not intention:
        person.why = {"by": "routine", "text": world.phrases["reasons"][reason]}
    else:
        person.why = {
            key: intention[key] for key in ("by", "text", "thought", "memories") if key in intention
        }
    if person.action == "talk" and decision.get("target_id") == PLAYER and reason in ("", "spoken"):
        person.lingers = world.tick + LINGER_TICKS
    if person.action == "sleep" and phase == "night":
        _close_day(world, person)


def _choose(world: State, person: Character, phase: str, thinking: bool) -> tuple[str, Json] | None:
    """A reason and an action; the reason is empty when the action comes from the intention."""
    cue, intention = person.cue, person.intention
    # A fresh decision always gets its first action, and a reply to the player goes before any need.
    owing = intentions.owes_reply(person) and person.energy >= body.move_cost(world, person)
    if intention and (owing or intentions.is_fresh(person)):
        intention["begun"] = True
        if decision := intentions.next_action(world, person):
            return "", decision
    if cue and cue["from"] == PLAYER:
        if cue["kind"] != "chat" and not (thinking and (person.asked is not None or not cue.get("asked"))):
            person.cue = None
            if cue["kind"] == "spoken":
                return "spoken", social.acknowledge(world, person, world.player, cue["message"])
        elif cue["kind"] != "proposal" and world.tick - cue["tick"] <= PONDER_TICKS:
            person.action = "idle"
            return None
    if person.proposals and not (thinking and _considering(world, person)):
        return "proposal", social.answer_proposal(world, person)
    if (
        world.tick <= person.lingers
        and person.distance(world.player.x, world.player.y) <= world.settings.npc_hearing_radius
    ):
        person.action = "idle"
        return None
    if turn := routine.need(world, person, phase == "night") or routine.encounter(world, person):
        return turn
    for _ in range(3):
        if decision := intentions.next_action(world, person):
            return "", decision
        routine.choose(world, person, phase)
    return "idle", {"action": "rest"}


def _considering(world: State, person: Character) -> bool:
    """The model gets most of a proposal's life to answer it; then the routine does."""
    age = world.tick - min(terms["tick"] for terms in person.proposals.values())
    return age < (world.rules.proposal_ticks - 2 if person.asked is not None else 2)


def _close_day(world: State, person: Character) -> None:
    """Sum up the day's work at bedtime, and plan tomorrow unless the model has."""
    gathered, earned = person.today
    if not gathered and not earned:
        return
    person.today = [0, 0]
    world.remember(person, "reflection", world.say("diary", "day", gathered=gathered, earned=earned), 4)
    if minds.mode(world) != "model":
        wares = routine.surplus(world, person)
        person.plan = world.say("diary", "sell" if wares else "work", item=world.word(next(iter(wares), "")))
