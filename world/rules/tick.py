"""One tick of the world."""

from functools import lru_cache
from random import Random

from world.rules import clock, god, intentions, land, market, minds, routine, social
from world.rules.actions import body, perform
from world.rules.character import Character
from world.rules.records import Intention, Json, Reason
from world.rules.schema import PLAYER
from world.rules.state import Refused, State

# How long the player is owed an answer, and how long any other cue stays fresh.
PLAYER_CUE_SECONDS = 180
CUE_TICKS = 6
# How long someone stands still: waiting for the model's answer, and then in case the player has more to say.
PONDER_TICKS = 12
LINGER_TICKS = 5


def advance(world: State) -> None:
    world.tick += 1
    # Seeded afresh for each tick, so that the generator's state need not be saved.
    world.random = Random(f"{world.definition.seed}:{world.tick}")
    phase = clock.phase(world)
    if world.tick % world.rules.regrow_ticks == 0:
        land.regrow(world)
    market.refill_purse(world)
    if minds.mode(world) != "model" or world.hurry:
        god.follow_routine(world)
    _pass_time(world, phase)
    thinking = minds.available(world)
    for person in world.npcs:
        _take_turn(world, person, phase, thinking)
    if world.tick % world.rules.market_ticks == 0:
        market.update(world)
    minds.ask_those_due(world)
    world.hurry = max(0, world.hurry - 1)


def _pass_time(world: State, phase: str) -> None:
    """Everyone tires and grows hungry, and rests, proposals and cues run out."""
    rules = world.rules
    drain = rules.day_drain if phase == "day" else rules.night_drain
    if world.weather == "storm":
        drain += rules.storm_drain
    oldest_proposal = world.tick - rules.proposal_ticks
    hungry_if_ate_at = world.tick - int(rules.hungry_hours / rules.hours_per_tick)
    player_cue_ticks = clock.ticks(world, PLAYER_CUE_SECONDS)
    for person in world.people.values():
        person.energy -= drain
        if person.energy < 0:
            person.energy = 0
        if person.busy and world.tick >= person.busy.end:
            world.set_rest(person, None)
        if person.proposals:
            person.proposals = {
                who: terms for who, terms in person.proposals.items() if terms["tick"] > oldest_proposal
            }
        if cue := person.cue:
            lasts = player_cue_ticks if cue["from"] == PLAYER else CUE_TICKS
            if world.tick - cue["tick"] > lasts:
                person.cue = None
        elif person.ate == hungry_if_ate_at and person.id != PLAYER:
            person.cue = {"kind": "hunger", "from": person.id, "tick": world.tick}


def _take_turn(world: State, person: Character, phase: str, thinking: bool) -> None:
    if person.busy:
        if person.asleep or not (person.cue and person.cue["from"] == PLAYER):
            return
        body.wake(world, person)  # the player may cut a rest short, but not a sleep
    if not (turn := _choose(world, person, phase, thinking)):
        return
    reason, decision = turn
    intention = person.intention
    try:
        perform(world, person, decision)
    except Refused as refusal:
        person.action = "idle"
        if not reason:
            person.intention = None
        if not reason and intention and intention.by == "model":
            person.refusal = str(refusal)
            world.remember(person, "refused", str(refusal), 3)
        return
    if person.credit != world.rules.actions_per_thought:
        person.credit = min(person.credit + 1, world.rules.actions_per_thought)
    if reason or not intention:
        person.why = _plain_reason("routine", world.phrases["reasons"][reason])
    else:
        person.why = _reason_in(intention)
    if person.action == "talk" and decision.get("target_id") == PLAYER and reason in ("", "spoken"):
        person.lingers = world.tick + LINGER_TICKS
    if person.action == "sleep" and phase == "night":
        _close_day(world, person)


@lru_cache(maxsize=256)
def _plain_reason(by: str, text: str) -> Reason:
    """Thousands of characters have a few dozen reasons between them, and shared ones are quicker to save."""
    return {"by": by, "text": text}


def _reason_in(intention: Intention) -> Reason:
    if intention.thought is None:
        return _plain_reason(intention.by, intention.text)
    return {
        "by": intention.by,
        "text": intention.text,
        "thought": intention.thought,
        "memories": intention.memories or [],
    }


def _choose(world: State, person: Character, phase: str, thinking: bool) -> tuple[str, Json] | None:
    """A reason and an action; the reason is empty when the action comes from the intention."""
    intention = person.intention
    # The routine never plans to speak, and its plans can wait.
    if intention and intention.by != "routine" and _goes_before_needs(world, person):
        intention.begun = True
        if decision := intentions.next_action(world, person):
            return "", decision
    if (cue := person.cue) and cue["from"] == PLAYER:
        model_will_answer = thinking and (person.asked is not None or not cue.get("asked"))
        if cue["kind"] != "chat" and not model_will_answer:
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
    for _ in range(3):  # a new intention may turn out to have nothing to do
        if decision := intentions.next_action(world, person):
            return "", decision
        routine.choose(world, person, phase)
    return "idle", {"action": "rest"}


def _goes_before_needs(world: State, person: Character) -> bool:
    """A fresh decision always gets its first action, and a reply to the player goes before any need."""
    if intentions.is_fresh(person):
        return True
    return intentions.owes_reply(person) and person.energy >= body.move_cost(world, person)


def _considering(world: State, person: Character) -> bool:
    """The model gets most of a proposal's life to answer it; then the routine does."""
    age = world.tick - min(terms["tick"] for terms in person.proposals.values())
    if person.asked is None:
        return age < 2
    return age < world.rules.proposal_ticks - 2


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
