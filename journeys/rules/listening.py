"""The first two rungs of understanding: rules, then local matching."""

import re
from typing import Any

from journeys.rules import activation, amending, calling, cues, edges, guidance, speech, values
from journeys.rules.conversation import Choice, Frame
from journeys.rules.decision import Decision
from journeys.rules.definition.graph import names_tested
from journeys.rules.definition.schema import Field
from journeys.rules.scene import Scene
from journeys.rules.spotting import Reading, free_text, is_open_text, spot, unexplained

ORDINALS = {
    "first": 0,
    "second": 1,
    "third": 2,
    "fourth": 3,
    "last": -1,
    "第一个": 0,
    "第二个": 1,
    "第三个": 2,
}
FOLLOW_UP = re.compile(
    r"(?i:and|what about|how about)(?: in| for)? ([A-Z][\w-]*(?: [A-Z][\w-]*){0,2})\W*|那(\w{2,6})呢\W*"
)
PROSE = cues.vocabulary(
    "question message issue problem comment description query note feedback topic text request details reason"
)


def wants_prose(name: str, field: Field) -> bool:
    return bool(PROSE & cues.vocabulary(name, field.description))


def fields_in_play(scene: Scene) -> tuple[dict[str, Field], dict[str, Any]]:
    """The fields of the journey in hand and of those that it runs inside, and their values."""
    stack = scene.talk.stack
    return (
        {name: field for frame in stack for name, field in scene.graph(frame).fields.items()},
        {name: value for frame in stack for name, value in frame.fields.items()},
    )


def expected_field(scene: Scene, frame: Frame) -> str:
    """The field that a reply gives. A question that leads straight to a tool asks for its missing argument."""
    state = scene.state(frame)
    if (asked := speech.asked_field(scene, frame)) or frame.phase != "wait" or state.kind != "chat":
        return asked
    tools = [edge.to for edge in state.next if scene.graph(frame).supplied(edge.to)]
    lacking = calling.missing(scene, frame, tools[0]) if len(tools) == 1 else []
    is_yes_or_no = edges.by_polarity(state, True) is not None
    return lacking[0] if len(lacking) == 1 and not is_yes_or_no else ""


def pressed(scene: Scene, choice: Choice | None) -> Decision:
    decision, action = Decision(), choice.action if choice else {}
    if not choice:
        return decision.by("rules", "a button that is no longer on offer", stale=True)
    decision.by("rules", "a button", edge=action.get("edge"), proceed=action.get("proceed"))
    decision.cancel, decision.person = "cancel" in action, "person" in action
    decision.affirmed = "edge" in action or action.get("proceed") is True or action.get("value") is True
    if "field" in action:
        decision.reading.values[action["field"]] = action["value"]
    if "journey" in action:
        decision.start, decision.text = action["journey"], action["text"]
        _starting(scene, decision)
    return decision


def typed_choice(scene: Scene) -> Choice | None:
    """A button's label that was typed, or "the second one"."""
    said, choices = cues.flat(scene.turn.text), scene.talk.choices
    if named := [choice for choice in choices if said and cues.flat(choice.label) == said]:
        return None if "?" in scene.turn.text else named[0]
    ordinal = ORDINALS.get(re.sub(r"^the | (one|option)( please)?$", "", said))
    listing = [choice for choice in choices if choice.action.keys() & {"journey", "field"}]
    if (
        listing
        and said.isdecimal()
        and len(said) < 2
        and all("journey" in choice.action for choice in listing)
    ):
        ordinal = int(said) - 1 if int(said) else None
    if ordinal is not None and len(listing) > max(ordinal, 1):
        return listing[ordinal]
    offers = [choice for choice in choices if choice.action.keys() & {"journey", "person"}]
    heard, frame = cues.sense(scene.turn.text), scene.talk.frame
    is_open = not frame or frame.phase == "stuck"
    return offers[0] if is_open and len(offers) == 1 and heard.polarity and not heard.rest else None


def _starting(scene: Scene, decision: Decision) -> Decision:
    """Read the values for a journey that starts, and say whether a model could find more."""
    graph = scene.script.graphs[decision.start]
    decision.reading = spot(scene.message(decision.text, graph.slug), graph.fields, {})
    left = unexplained(decision.reading.rest, graph.fields, decision.reading.names)
    left -= cues.vocabulary(*scene.script.journey_texts[graph.slug])
    # A word of an example may itself be a value, as "Paris" is in "the weather in Paris".
    named = re.search(
        r"(?<=[a-z] )(?!I\b)[A-Z\d]",
        "".join(
            c
            for c, r in zip(scene.message(decision.text).text, decision.reading.rest, strict=True)
            if r != "\x1f"
        ),
    )
    unfilled = graph.fields.keys() - decision.reading.names
    decision.sure = not (unfilled and (left or named)) and not graph.forks_ahead([graph.root])
    decision.left = left
    is_example = cues.flat(scene.turn.text) in map(cues.flat, scene.script.journey_texts[graph.slug])
    decision.shaky = decision.text is None and not is_example and _is_shaky(scene, decision)
    return decision


def _is_shaky(scene: Scene, decision: Decision) -> bool:
    """Values in a doubting message, or a number among words that nothing explains."""
    found = decision.reading.values.values()
    counts = any(isinstance(value, int | float) and not isinstance(value, bool) for value in found)
    strange = decision.left - scene.message(journey=decision.start).familiar
    return bool(found) and (cues.is_shaky(scene.turn.text) or (counts and bool(strange)))


def listen(scene: Scene) -> Decision:
    """What a typed message means as far as code can tell."""
    if choice := typed_choice(scene):
        return pressed(scene, choice)
    frame, text, decision = scene.talk.frame, scene.turn.text, Decision()
    decision.left = set(cues.sense(text).rest)
    if frame and _answers_plainly(scene, frame, decision):
        return decision
    found = activation.activate(scene, text)
    decision.candidates = {match.key: round(match.score, 3) for match in found.ranking.matches}
    decision.semantic = found.ranking.semantic
    in_hand = [each.journey for each in scene.talk.stack]
    if frame and _stops(scene, frame, found):
        return decision.by("rules", "the customer said to stop", cancel=True)
    if (
        found.likely
        and not set(found.likely) & set(in_hand)
        and not (frame and _is_answer(scene, frame, found))
    ):
        if found.sure:
            return _starting(scene, decision.by("matching", found.reason, start=found.sure))
        return decision.by("matching", "more than one journey is likely", sure=False, which=found.likely)
    if cues.wants_person(text) and scene.script.agent.handoff:
        return decision.by("rules", "the customer asked for a person", person=True)
    if frame:
        _within(scene, frame, decision)
        afresh = scene.has_acted(frame) and not cues.is_correcting(text) and not expected_field(scene, frame)
        if afresh and decision.left - scene.message().familiar - {"another"}:
            decision.reading = Reading()  # "say hi to Bob" is no new payee
        wants_it_again = found.sure in in_hand[:1] and (afresh or not decision.moves)
        if wants_it_again and decision.edge is None and _may_restart(scene, frame):
            return _starting(scene, decision.by("matching", found.reason, start=found.sure))
    return decision


def _answers_plainly(scene: Scene, frame: Frame, decision: Decision) -> bool:
    """An example word for word, or a bare yes or no."""
    state, heard = scene.state(frame), cues.sense(scene.turn.text)
    asked = speech.asked_field(scene, frame)
    bare = None if heard.rest else heard.polarity
    if frame.phase != "wait":
        return False
    if frame.confirming:
        return bare is not None and bool(
            decision.by("rules", "a plain yes or no", proceed=bare, affirmed=bare)
        )
    if not frame.needs and (edge := edges.exact(state, scene.turn.text)) is not None:
        decision.by(
            "rules",
            "the message is one of the transition's examples",
            edge=edge,
            affirmed=not heard.doubt or "?" not in scene.turn.text,
        )
    elif cues.beside_stopping(scene.turn.text) is not None:
        return False
    elif asked and scene.graph(frame).fields[asked].type == "boolean" and bare is not None:
        decision.by("rules", "a plain yes or no", reading=Reading(values={asked: bare}), affirmed=bare)
    elif not frame.needs and (edge := edges.by_polarity(state, bare)) is not None:
        decision.by("rules", "a plain yes or no", edge=edge, affirmed=bool(bare))
    return decision.sure


def _stops(scene: Scene, frame: Frame, found: activation.Activation) -> bool:
    """ "Cancel that" stops the journey; "cancel my order" may be another one, and "yes, cancel it" an answer."""
    others = cues.beside_stopping(scene.turn.text)
    graph, state = scene.graph(frame), scene.state(frame)
    asked = expected_field(scene, frame)
    is_a_reason = (
        asked and is_open_text(graph.fields[asked]) and re.search("my mind|want|longer", scene.turn.text)
    )
    if others is None or (others and found.sure) or is_a_reason:
        return False
    own = [text for edge in state.next for text in [edge.when, *edges.sayings_of(edge)]]
    about_stopping = any(cues.STOPPING.search(cues.flat(text)) for text in [*own, graph.title])
    if about_stopping and "cancel" in cues.flat(scene.turn.text) and state.spoken:
        return False
    return others <= cues.vocabulary(
        graph.title, *scene.script.journey_texts.get(graph.slug, []), "whole thing everything"
    )


def _is_answer(scene: Scene, frame: Frame, found: activation.Activation) -> bool:
    """Whether a message that is like another journey is better read as an answer to this one."""
    fields, known = fields_in_play(scene)
    asked = expected_field(scene, frame)
    reading = spot(scene.message(), fields, known, asked)
    if reading.names and not unexplained(reading.rest, fields, reading.names):
        return True
    if (
        frame.phase == "wait"
        and edges.by_similarity(scene, frame.journey, frame.state, scene.turn.text) is not None
    ):
        return True
    short = len(cues.sense(scene.turn.text).rest) < 2
    return bool(asked) and is_open_text(fields[asked]) and short and not found.ranking.certain


def _may_restart(scene: Scene, frame: Frame) -> bool:
    state, graph = scene.state(frame), scene.graph(frame)
    confirms = frame.confirming or any(graph.change_ahead(edge.to, frame.fields) for edge in state.next)
    return frame.phase == "stuck" or bool(frame.results and not expected_field(scene, frame) and not confirms)


def _within(scene: Scene, frame: Frame, decision: Decision) -> None:
    """Values, and the transition that is meant."""
    fields, known = fields_in_play(scene)
    asked, message, heard = expected_field(scene, frame), scene.message(), cues.sense(scene.turn.text)
    reading = spot(message, fields, known, asked)
    left = unexplained(reading.rest, fields, reading.names)
    wants_words = (
        asked not in ("", *reading.names) and is_open_text(fields[asked]) and not fields[asked].pattern
    )
    is_one_answer = wants_words and left and free_text(message, reading, fields) == message.original.strip()
    if is_one_answer and not cues.is_correcting(message.text):  # the 12 of "12 Orchard Road" is no quantity
        reading, left = Reading(rest=message.folded), set(heard.rest)
    amending.amend(message, reading, {name: each for name, each in fields.items() if name != asked}, known)
    if (
        asked
        and fields[asked].type == "boolean"
        and heard.polarity is not None
        and not _opens_with_neither(message.text)
    ):
        reading.values[asked] = heard.polarity
    edge = (
        edges.match(scene, frame.journey, frame.state, message.text)
        if frame.phase == "wait" and not frame.needs and not frame.confirming
        else None
    )
    if edge is not None:
        chosen = scene.state(frame).next[edge]
        left -= cues.vocabulary(chosen.when, *edges.sayings_of(chosen))
    decision.left, decision.reading, decision.edge = left, reading, edge
    if decision.moves:
        reason = (
            "the message holds values" if reading.names else "the message is like the transition's examples"
        )
        decision.by("matching", reason, sure=not left, shaky=_is_shaky(scene, decision))


def _opens_with_neither(text: str) -> bool:
    return cues.sense(" ".join(cues.flat(text).split()[:3])).polarity is None


def settle(scene: Scene, decision: Decision) -> None:
    """With no model's help: take a reply that matches nothing else as the answer, where that can be right."""
    frame, message = scene.talk.frame, scene.message()
    if decision.start or decision.which or decision.cancel or decision.person or decision.edge is not None:
        return None
    if not decision.moves and not decision.guidelines and (answer := guidance.known_answer(scene)):
        decision.by("matching", "the message is about a term or a capability", answer=answer)
    if not frame or decision.answer or decision.reading.reopened or cues.is_stalling(message.text):
        return None
    if not (asked := expected_field(scene, frame)):
        return _take_follow_up(scene, frame, decision)
    fields, _ = fields_in_play(scene)
    if asked in decision.reading.names or (decision.guidelines and _speaks(scene, decision)):
        return None
    field, text = fields[asked], free_text(message, decision.reading, fields)
    if decision.reading.names and text == message.original.strip():
        return None
    beside = cues.is_question(message.text) and not wants_prose(asked, field)
    if beside and decision.moves:
        return None
    if beside and text not in [line.text for line in scene.talk.history[-2:]]:
        decision.by("matching", "the message is a question", aside=True)
    elif text and is_open_text(field) and not (problem := values.complaint(field, text, scene.today)):
        decision.reading.values[asked] = text
        decision.by("rules", "the reply is taken whole as the answer")
    elif not decision.moves:
        problem = values.complaint(field, text, scene.today) if field.type == "string" else None
        decision.reading.invalid[asked] = problem or ("invalid", None)
        decision.by("rules", "the reply is not a value that the field takes")


def _take_follow_up(scene: Scene, frame: Frame, decision: Decision) -> None:
    """Read "And Oslo?" as a value, where a transition is waiting for one open field."""
    fields, found = scene.graph(frame).fields, FOLLOW_UP.fullmatch(scene.message().text)
    tested = names_tested(scene.state(frame).next) & fields.keys() - frame.fields.keys()
    if found and len(tested) == 1 and not decision.understood and frame.phase == "wait":
        name, value = min(tested), found[1] or found[2]
        if is_open_text(fields[name]) and not values.complaint(fields[name], value, scene.today):
            decision.reading.values[name] = value
            decision.by("rules", "the message names another value")


def _speaks(scene: Scene, decision: Decision) -> bool:
    return any(
        scene.script.guidelines[n].reply or scene.script.guidelines[n].tools for n in decision.guidelines
    )
