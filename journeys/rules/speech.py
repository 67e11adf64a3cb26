"""What a state says, and the buttons that go with it."""

from typing import Any

from core.jsonutil import digest, shorten
from core.templating import as_text
from journeys.rules.conversation import Choice, Frame, Saying
from journeys.rules.definition.release import SUBJECT
from journeys.rules.definition.schema import Field
from journeys.rules.scene import Scene
from journeys.rules.values import typed

PATIENCE = 3  # tries before choices or a person are offered
MAX_BUTTONS = 12


def describe(name: str, field: Field) -> str:
    return field.description or name.replace("_", " ")


def facts_of(frame: Frame) -> dict[str, Any]:
    facts = {**frame.fields, "result": frame.result, "error": frame.error}
    return {name: value for name, value in facts.items() if value is not None}


def fallback_line(scene: Scene, otherwise: str) -> str:
    return scene.words(scene.script.agent.fallback, scene.talk.frame) or scene.phrase(otherwise)


def say_state(scene: Scene, frame: Frame) -> None:
    state = scene.state(frame)
    if not (state.say or state.reply or state.ask):
        return
    saying = Saying(
        text=scene.words(state.reply, frame), say=scene.words(state.say, frame), facts=facts_of(frame)
    )
    if state.ask and not saying.text:
        what = describe(state.ask, scene.graph(frame).fields[state.ask])
        saying.text, saying.say = scene.phrase("ask", what=what), saying.say or f"Ask for: {what}"
    elif not saying.text and (state.say or not state.reply):
        has_buttons = state.waits and state.spoken
        saying.text, saying.stand_in = fallback_line(scene, "choose" if has_buttons else "no_words"), True
    scene.turn.sayings.append(saying)


def repeat_question(scene: Scene, frame: Frame) -> None:
    """Ask what a waiting frame wants to know."""
    graph = scene.graph(frame)
    if frame.needs:
        scene.tell("ask", what=describe(frame.needs, graph.fields[frame.needs]))
    elif frame.confirming:
        used = {name: frame.fields.get(name) for name in sorted(graph.arguments_use(frame.state))}
        what = ", ".join(
            f"{name.replace('_', ' ')} {as_text(value)}" for name, value in used.items() if value is not None
        )
        done_before = frame.state in frame.arguments or frame.state in frame.redo
        scene.tell("again" if done_before else "go_ahead", what=what or graph.title.replace("_", " "))
    elif scene.state(frame).kind == "chat":
        say_state(scene, frame)
    else:
        scene.tell("choose")


def value_choices(scene: Scene, name: str, options: list[Any]) -> list[Choice]:
    def label(value: Any) -> str:
        return scene.phrase("yes" if value else "no") if isinstance(value, bool) else as_text(value)

    return [
        Choice(label=label(value), action={"field": name, "value": value}) for value in options[:MAX_BUTTONS]
    ]


def journey_choices(scene: Scene, slugs: list[str], text: str = "") -> list[Choice]:
    """`text` is the message that they were offered for, whose values the chosen journey gets."""
    return [
        Choice(label=scene.script.graphs[slug].title, action={"journey": slug, "text": text[:2000]})
        for slug in slugs
    ]


def person_choice(scene: Scene) -> list[Choice]:
    return (
        [Choice(label=scene.phrase("person"), action={"person": True})] if scene.script.agent.handoff else []
    )


def asked_field(scene: Scene, frame: Frame) -> str:
    return frame.needs or (scene.state(frame).ask if frame.phase == "wait" else "")


def _field_choices(scene: Scene, frame: Frame) -> list[Choice]:
    if not (name := asked_field(scene, frame)):
        return []
    field = scene.graph(frame).fields[name]
    if field.type == "boolean":
        return value_choices(scene, name, [True, False])
    listed = list(field.choices) if len(field.choices) <= MAX_BUTTONS else []
    if frame.tries >= PATIENCE:
        listed = list(field.choices or field.suggestions)
    return value_choices(scene, name, [typed(field, value) for value in listed])


def _edge_choices(scene: Scene, frame: Frame) -> list[Choice]:
    state = scene.state(frame)
    if frame.needs or (state.kind != "chat" and not state.spoken) or state.kind == "tool":
        return []
    wordless = not (state.reply or state.ask or scene.world.has_model)
    every = not scene.world.has_model or frame.tries >= PATIENCE or state.kind != "chat"
    choices = []
    for index, edge in enumerate(state.next):
        label = scene.words(edge.label, frame)
        if not label and every and index in state.spoken:
            label = shorten(edge.examples[0] if edge.examples else SUBJECT.sub("", edge.when), 80)
            label = label[:1].upper() + label[1:]
        elif (
            not label and index == state.default and not state.ask and (wordless or (every and state.spoken))
        ):
            label = scene.phrase("continue")
        if label and scene.holds(edge.if_, frame) and not (state.ask and index not in state.spoken):
            choices.append(Choice(label=label, action={"edge": index}))
    return choices


def choices_now(scene: Scene) -> list[Choice]:
    """The buttons under this turn's reply. An id stays the same for as long as its question is open."""
    frame, choices = scene.talk.frame, list(scene.turn.choices)
    if scene.talk.handoff or scene.talk.pending:
        return []
    if frame and not choices:
        if frame.confirming:
            choices = [
                Choice(label=scene.phrase(word), action={"proceed": word == "yes"}) for word in ("yes", "no")
            ]
        elif frame.phase == "wait":
            choices = _field_choices(scene, frame) + _edge_choices(scene, frame)
        if frame.tries >= PATIENCE or frame.phase == "stuck":
            choices += [*person_choice(scene), Choice(label=scene.phrase("cancel"), action={"cancel": True})]
    for choice in choices:
        is_general = choice.action.keys() & {"journey", "person"}
        choice.id = digest([choice.action, frame and not is_general and (frame.visit, frame.length)])[:10]
    return choices
