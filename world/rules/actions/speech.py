"""Talking, interrupting and thinking. Only those awake and in earshot learn what was said."""

from collections.abc import Iterable, Iterator
from itertools import islice

from world.rules.actions import body, checks
from world.rules.character import Character
from world.rules.records import ChatRequest, Json, News
from world.rules.schema import PLAYER
from world.rules.state import State

NEWS_KEPT = 3
CROWD = 20  # in a larger one, only the nearest make out what a character says to someone else
NEWSWORTHY_LENGTH = {"en": 20, "zh": 8}


class SmallTalk(dict):
    """A routine's remark. It asks for no answer, and only the one addressed remembers it."""


def talk(world: State, person: Character, decision: Json) -> None:
    message = checks.text(world, decision, "message")
    target = None
    if decision.get("target_id") not in (None, ""):
        # Speaking to someone out of earshot is allowed: they just do not hear it.
        target = checks.other(world, person, decision, "target_id", None)
    _speak(world, person, target, message, isinstance(decision, SmallTalk))


def interrupt(world: State, person: Character, decision: Json) -> None:
    message = checks.text(world, decision, "message")
    target = checks.other(world, person, decision, "target_id", world.settings.npc_hearing_radius)
    if target.asleep:
        target.change_bond(person.id, -4)
    body.wake(world, target)
    target.intention = None
    _speak(world, person, target, message, small=False)


def think(world: State, person: Character, decision: Json) -> None:
    note = checks.text(world, decision, "note")
    world.emit("npc_thought", person, {"note": note})
    world.remember(person, "note", note, 5)


def _speak(world: State, speaker: Character, target: Character | None, message: str, small: bool) -> None:
    speaker.message = message
    speaker.message_tick = world.tick
    speaker.chatted = world.tick
    to = world.say("words", "to", name=world.name(target.id)) if target else ""
    line = world.emit("npc_spoke", speaker, {"message": message}, to=to)
    hearers = _hearers(world, speaker, target, small)
    overheard = _importance(speaker, target, small, addressed=False)
    for hearer in hearers:
        if hearer is target:
            world.remember(hearer, "heard", line, _importance(speaker, target, small, addressed=True))
            hearer.change_bond(speaker.id, 1)
            speaker.change_bond(hearer.id, 1)
        else:
            world.remember(hearer, "heard", line, overheard)
    if small:
        return
    if speaker.id != PLAYER:
        world.remember(speaker, "said", line, 3)
    elif not target and hearers:
        target = min(hearers, key=lambda hearer: hearer.distance(speaker.x, speaker.y))
    if target and target.id != PLAYER and any(hearer is target for hearer in hearers):
        _prompt_answer(world, speaker, target, message)


def _importance(speaker: Character, target: Character | None, small: bool, addressed: bool) -> int:
    """The player's words matter more than a character's, and words meant for the hearer more than others."""
    if small:
        return 2
    if speaker.id == PLAYER:
        return 8 if addressed or not target else 6
    return 6 if addressed else 4


def _hearers(world: State, speaker: Character, target: Character | None, small: bool) -> list[Character]:
    around: Iterable[Character]
    if small:
        around = _attentive(world, speaker, target)
    else:
        around = world.near(speaker, world.settings.npc_hearing_radius)
        if len(around) > CROWD and speaker.id != PLAYER:
            around = islice(_nearest_first(world, speaker, target), CROWD)
    return [person for person in around if not person.asleep]


def _attentive(world: State, speaker: Character, target: Character | None) -> list[Character]:
    """The player and the one addressed, who miss nothing that is said in earshot."""
    few = [world.player]
    if target and target.id != PLAYER:
        few.append(target)
    radius = world.settings.npc_hearing_radius
    return [person for person in few if speaker.distance(person.x, person.y) <= radius]


def _nearest_first(world: State, speaker: Character, target: Character | None) -> Iterator[Character]:
    """Everyone in earshot: the attentive, then the others, ring by ring."""
    attentive = _attentive(world, speaker, target)
    yield from sorted(attentive, key=lambda person: (speaker.distance(person.x, person.y), person.id))
    for distance in range(world.settings.npc_hearing_radius + 1):
        ring = world.near(speaker, distance)
        if distance:
            ring -= world.near(speaker, distance - 1)
        for person in ring:
            if person is not target and person.id != PLAYER:
                yield person


def _prompt_answer(world: State, speaker: Character, target: Character, message: str) -> None:
    if speaker.id == PLAYER and world.profiles[target.id].agent:
        world.out.requests.append(ChatRequest(kind="chat", who=target.id, message=message))
        target.cue = {"kind": "chat", "from": PLAYER, "tick": world.tick}
        target.choices = []
        return
    if speaker.id == PLAYER or not target.cue or target.cue["from"] != PLAYER:
        target.cue = {"kind": "spoken", "from": speaker.id, "message": message, "tick": world.tick}
    stated = len(message) >= NEWSWORTHY_LENGTH[world.definition.language] and message[-1] not in "?？"
    if speaker.id == PLAYER and stated:
        learn(target, {"text": message[:300], "from": PLAYER, "told": []})


def learn(person: Character, news: News) -> None:
    if all(known["text"] != news["text"] for known in person.news):
        person.news = [*person.news[1 - NEWS_KEPT :], news]
