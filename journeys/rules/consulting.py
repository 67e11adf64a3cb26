"""The third rung: one model call that is offered only what is legal, and whose answer code checks."""

from dataclasses import dataclass, field
from typing import Any

from core.jsonutil import shorten
from journeys.rules import cues, edges, grounding, guidance, listening, speech
from journeys.rules.conversation import Frame
from journeys.rules.decision import Decision
from journeys.rules.definition.graph import Graph
from journeys.rules.definition.release import aside_slug
from journeys.rules.definition.schema import Field
from journeys.rules.scene import Scene
from journeys.rules.spotting import Reading, is_open_text, spot

FLOOR, FLOOR_IN_JOURNEY, BAND = 0.15, 0.3, 0.25  # which journeys are worth offering
DETAILED = 3  # journeys whose fields and forks are offered too
MAX_FIELDS = 16


@dataclass
class Offer:
    moves: dict[str, str] = field(default_factory=dict)  # by name: what each means
    journeys: dict[str, str] = field(default_factory=dict)
    edges: dict[str, int] = field(default_factory=dict)
    fields: dict[str, Field] = field(default_factory=dict)
    forks: dict[str, tuple[Graph, str]] = field(default_factory=dict)
    rules: dict[str, int] = field(default_factory=dict)

    def key(self, name: str) -> str:
        """A key for the answer that no field has taken."""
        return self.key(f"{name}_") if name in self.fields else name


def _journeys(scene: Scene, decision: Decision) -> list[str]:
    if decision.start:
        return [decision.start]
    scores, in_hand = (
        decision.candidates,
        {frame.journey for frame in scene.talk.stack if frame.phase != "stuck"},
    )
    floor = max(FLOOR_IN_JOURNEY if in_hand else FLOOR, max(scores.values(), default=0) - BAND)
    return [
        slug
        for slug, score in scores.items()
        if slug not in in_hand and (score >= floor or not decision.semantic)
    ]


def _offer_within(scene: Scene, frame: Frame, offer: Offer) -> None:
    graph, state = scene.graph(frame), scene.state(frame)
    asked, fields = listening.expected_field(scene, frame), listening.fields_in_play(scene)[0]
    offer.fields = {
        name: fields[name]
        for name in [asked, *fields]
        if name and (name == asked or name not in graph.confirmations)
    }
    if frame.phase == "wait" and not frame.needs and not frame.confirming:
        offer.edges = {
            name: n for name, n in edges.names_of(state).items() if scene.holds(state.next[n].if_, frame)
        }
        offer.moves = {name: edges.meaning_of(state.next[index]) for name, index in offer.edges.items()}
        offer.forks = {name: (graph, name) for name in graph.forks_ahead(edge.to for edge in state.next)}
    if offer.fields or state.default is not None:
        offer.moves["answer"] = "they answer the question, or give or change a detail"
    # Weak models reach for these two, so they are offered only where the words leave room for them.
    foreign = scene.talk.language not in ("", "en")
    if (
        foreign
        or cues.beside_stopping(scene.turn.text) is not None
        or cues.UNWANTED.search(cues.flat(scene.turn.text))
    ):
        offer.moves["cancel"] = f'they want to drop "{graph.title}"'
    if foreign and scene.script.agent.handoff:
        offer.moves["person"] = "they ask for a human"


def tool_fields(scene: Scene, guidelines: list[int]) -> dict[str, Field]:
    """The arguments of these guidelines' tools."""
    graphs = (scene.script.graphs.get(aside_slug(number)) for number in guidelines)
    return {name: each for graph in graphs if graph for name, each in graph.fields.items()}


def _offered_text(scene: Scene) -> str:
    """The agent's last message, if this one accepts it."""
    last = scene.talk.history[-1:]
    return last[0].text if last and last[0].role == "agent" and cues.sense(scene.turn.text).polarity else ""


def _worth_asking(scene: Scene, decision: Decision, fields: dict[str, Field]) -> dict[str, Field]:
    """Leave out fields whose value code has read, or could not accept because the words show no sign of it."""
    frame, message = scene.talk.frame, scene.message(decision.text)
    asked = listening.expected_field(scene, frame) if frame and not decision.start else ""
    unread = [scene.message(decision.reading.rest or message.text), scene.message(_offered_text(scene))]

    def has_a_sign(name: str, field: Field) -> bool:
        if field.type == "boolean":
            others = cues.vocabulary(
                *(f"{key} {each.description}" for key, each in fields.items() if key != name)
            )
            return bool((cues.vocabulary(name) - others) & cues.vocabulary(message.text))
        return any(spot(each, {name: field}, {}, name).names for each in unread)

    free = {name: each for name, each in fields.items() if is_open_text(each) and not each.pattern}
    rest = {name: each for name, each in fields.items() if name not in decision.reading.names}
    wanted = {name: each for name, each in rest.items() if name == asked or has_a_sign(name, each)}
    return dict(list((free | wanted).items())[-MAX_FIELDS:])


def make_offer(scene: Scene, decision: Decision) -> Offer:
    offer, frame = Offer(), scene.talk.frame
    if frame and not decision.start:
        _offer_within(scene, frame, offer)
    for rank, slug in enumerate(_journeys(scene, decision)):
        graph, name = (
            scene.script.graphs[slug],
            f"{slug}_journey" if slug in (*offer.moves, "other", "unclear") else slug,
        )
        offer.journeys[name], offer.moves[name] = (
            slug,
            shorten("; ".join(graph.journey.when[:2]) or graph.journey.description or graph.title, 160),
        )
        if rank < DETAILED:
            offer.fields |= {
                key: each
                for key, each in graph.fields.items()
                if key not in (*offer.fields, *graph.confirmations)
            }
            offer.forks |= {f"{slug}_{state}": (graph, state) for state in graph.forks_ahead([graph.root])}
    if len(decision.which) > 1:
        offer.moves["unclear"] = "it could equally be more than one of these"
    offer.moves = (
        {}
        if decision.start or not offer.moves
        else {**offer.moves, "other": "they ask or say something else"}
    )
    offer.fields = (
        offer.fields | tool_fields(scene, [*decision.guidelines, *decision.doubtful]) | offer.fields
    )
    offer.fields = _worth_asking(scene, decision, offer.fields)
    offer.rules = {
        scene.script.guidelines[n].slug or f"rule{rank}": n for rank, n in enumerate(decision.doubtful, 1)
    }
    return offer


def _hint(name: str, field: Field) -> str:
    listed = list(field.choices)[:12] or (["yes", "no"] if field.type == "boolean" else [])
    return shorten(speech.describe(name, field), 120) + (f": {' or '.join(listed)}" if listed else "")


def consult(scene: Scene, decision: Decision) -> bool:
    """Improve the decision with the model's answer. Returns False if the model gave none."""
    offer = make_offer(scene, decision)
    forks = {
        offer.key(key): {
            name: edges.meaning_of(graph.states[state].next[n])
            for name, n in edges.names_of(graph.states[state]).items()
        }
        for key, (graph, state) in offer.forks.items()
    }
    schema: dict[str, Any] = {name: {"type": ["string", "null"]} for name in offer.fields}
    schema |= {offer.key("intent"): {"type": "string", "enum": list(offer.moves)}} if offer.moves else {}
    schema |= {key: {"type": "string", "enum": [*options, "none"]} for key, options in forks.items()}
    schema |= (
        {offer.key("rules"): {"type": "array", "items": {"type": "string", "enum": list(offer.rules)}}}
        if offer.rules
        else {}
    )
    if not schema:
        return False
    history, text = scene.talk.history, scene.turn.text if decision.text is None else decision.text
    answer = scene.world.ask(
        "understand",
        "understand",
        schema,
        fields={name: _hint(name, each) for name, each in offer.fields.items()},
        moves=offer.moves,
        forks=forks,
        rules={name: shorten(_condition(scene, number), 160) for name, number in offer.rules.items()},
        keys={name: offer.key(name) for name in ("intent", "rules")},
        terms=guidance.terms_in(scene, text),
        question=shorten(history[-1].text[-300:], 300) if history and history[-1].role == "agent" else "",
        message=text,
    )
    if answer is not None:
        _accept(scene, decision, offer, answer)
    return answer is not None


def _condition(scene: Scene, number: int) -> str:
    guideline = scene.script.guidelines[number]
    return guideline.condition or f"they say something like: {guideline.examples[0]}"


def _accept(scene: Scene, decision: Decision, offer: Offer, answer: dict[str, Any]) -> None:
    move, rules = str(answer.get(offer.key("intent"))), answer.get(offer.key("rules"))
    decision.guidelines += (
        [offer.rules[str(name)] for name in rules if str(name) in offer.rules]
        if isinstance(rules, list)
        else []
    )
    for name, each in tool_fields(scene, decision.guidelines).items():
        decision.arguments |= grounding.ground(name, each, answer.get(name), scene.message(), False).values
    for key, (graph, state) in offer.forks.items():
        decision.holds[f"{graph.slug}/{state}"] = edges.names_of(graph.states[state]).get(
            str(answer.get(offer.key(key)))
        )
    if offer.moves and move not in offer.moves:
        decision.reason += "; the model's answer was outside the offer"
        return listening.settle(scene, decision)
    decision.by(
        "model",
        f"the model chose '{move}'" if offer.moves else f"{decision.reason}; the model read its details",
    )
    if move in offer.journeys:
        graph = scene.script.graphs[offer.journeys[move]]
        decision.start, decision.edge, decision.reading = (
            graph.slug,
            None,
            spot(scene.message(), graph.fields, {}),
        )
    decision.which = decision.which if move == "unclear" else []
    decision.cancel, decision.person = move == "cancel", move == "person"
    if decision.start:
        _take_values(scene, decision, answer, scene.script.graphs[decision.start].fields, {}, "")
    elif (frame := scene.talk.frame) and not (decision.cancel or decision.person or decision.which):
        _accept_within(scene, frame, decision, offer, answer, move)


def _accept_within(
    scene: Scene, frame: Frame, decision: Decision, offer: Offer, answer: dict[str, Any], move: str
) -> None:
    fields, known = listening.fields_in_play(scene)
    asked, text = listening.expected_field(scene, frame), scene.turn.text
    is_question = cues.is_question(text)
    if move == "other" and is_question:  # "is Tokyo cold?" gives no city
        decision.reading, decision.edge = Reading(), None
        if not ((asked and "," in text) or ". " in text):
            decision.aside = True
            return
        decision.reading = spot(scene.message(), fields, known, asked)
    _take_values(
        scene, decision, answer, {name: fields[name] for name in offer.fields if name in fields}, known, asked
    )
    answered = asked in decision.reading.values
    decision.edge = (
        offer.edges.get(move)
        if not answered and move in offer.edges
        else None
        if move == "other"
        else decision.edge
    )
    decision.aside = move == "other" and (is_question or not decision.moves)
    if (
        asked
        and not decision.moves
        and not is_question
        and _is_the_answer(text, frame, asked, fields[asked], move)
    ):
        decision.aside = False
        listening.settle(scene, decision)


def _is_the_answer(text: str, frame: Frame, name: str, field: Field, move: str) -> bool:
    """Whether a reply in which the model found no value is the value as a whole, or a failed try at one."""
    if not is_open_text(field):
        return move == "answer"
    return len(text.split()) < 4 or (
        move == "answer" and (frame.tries > 0 or listening.wants_prose(name, field))
    )


def _take_values(
    scene: Scene,
    decision: Decision,
    answer: dict[str, Any],
    fields: dict[str, Field],
    known: dict[str, Any],
    asked: str,
) -> None:
    message, accepted = scene.message(decision.text), _offered_text(scene)
    claimed = {}
    for name, each in fields.items():
        found = grounding.ground(name, each, answer.get(name), message, name == asked)
        if not found.names and accepted and known.get(name) is None and each.type != "boolean":
            found = grounding.ground(name, each, answer.get(name), scene.message(accepted), False)
        claimed[name] = found
    decision.reading = grounding.merge(decision.reading, claimed, asked)
    around = message.text  # a "not" inside a value, as in a complaint, casts no doubt on it
    for value in decision.reading.values.values():
        around = around.replace(value, "") if isinstance(value, str) else around
    decision.shaky = bool(decision.reading.values) and cues.is_shaky(around)
