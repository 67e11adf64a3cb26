"""The buttons under a reply."""

from collections.abc import Iterable
from typing import Any

from core.jsonutil import digest, shorten
from core.templating import as_text
from journeys.rules.context import Context
from journeys.rules.definition.release import SUBJECT
from journeys.rules.fields import Slot, coerce
from journeys.rules.flow import handoffs
from journeys.rules.flow.replies import PATIENCE
from journeys.rules.questions import open_question
from journeys.rules.state import ButtonAction, Choice, Frame

MAX_BUTTONS = 12
MAX_OPTIONS = 50  # shown; any of them can still be named


def for_values(context: Context, slot: Slot, values: Iterable[Any]) -> list[Choice]:
    def label(value: Any) -> str:
        if isinstance(value, bool):
            return context.phrase("yes" if value else "no")
        return next((each.label for each in slot.options or () if each.value == value), as_text(value))

    return [Choice(label=label(value), action={"field": slot.name, "value": value}) for value in values]


def for_journeys(context: Context, slugs: Iterable[str], text: str = "") -> list[Choice]:
    """`text` is the message that they are offered for, whose values the chosen journey gets."""
    graphs = context.release.graphs
    return [Choice(label=graphs[slug].title, action={"journey": slug, "text": text[:2000]}) for slug in slugs]


def for_person(context: Context) -> list[Choice]:
    if not context.release.agent.handoff:
        return []
    return [Choice(label=context.phrase("person"), action={"person": True})]


def yes_and_no(context: Context) -> list[Choice]:
    return [Choice(label=context.phrase(word), action={"proceed": word == "yes"}) for word in ("yes", "no")]


def ask_which(context: Context, choices: list[Choice]) -> None:
    context.turn.choices = choices[:MAX_BUTTONS]
    context.tell("which", items=[choice.label for choice in context.turn.choices])


def _for_field(context: Context, frame: Frame) -> list[Choice]:
    name = frame.needs or context.state(frame).ask
    slot = context.slots_in_play().get(name) if name else None
    if not slot:
        return []
    field = slot.field
    if slot.options is not None:
        values = [option.value for option in slot.options[:MAX_OPTIONS]]
    elif field.type == "boolean":
        values = [True, False]
    else:
        listed = list(field.choices) if len(field.choices) <= MAX_BUTTONS else []
        if frame.tries >= PATIENCE:
            listed = context.graph(frame).public(field.choices or field.suggestions)[:MAX_BUTTONS]
        values = [coerce(field.single, value) for value in listed]
    choices = for_values(context, slot, values)
    for choice in choices:
        choice.many = field.many
    return choices


def _for_transitions(context: Context, frame: Frame) -> list[Choice]:
    state = context.state(frame)
    if frame.needs or state.kind == "tool" or (state.kind != "chat" and not state.spoken):
        return []
    has_model = context.services.has_model
    wordless = not (state.reply or state.ask or has_model)
    every = not has_model or frame.tries >= PATIENCE or state.kind == "fork"
    choices = []
    for index, edge in state.untimed.items():
        if (state.ask or state.kind == "open") and index not in state.spoken:
            continue
        label = context.words(edge.label, frame)
        if not label and every and index in state.spoken:
            examples = context.graph(frame).public(edge.examples)
            wording = examples[0] if examples else SUBJECT.sub("", edge.when)
            label = shorten(wording, 80)
            label = label[:1].upper() + label[1:]
        elif not label and index == state.default and (wordless or (every and state.spoken)):
            label = context.phrase("continue")
        if label and context.allows(edge.if_, frame):
            choices.append(Choice(label=label, action={"edge": index}))
    return choices


def current(context: Context) -> list[Choice]:
    """An id stays the same for as long as its question is open, and no longer."""
    conversation = context.conversation
    frame = context.frame
    choices = list(context.turn.choices)
    if handoffs.is_waiting(conversation):
        action: ButtonAction = {"withdraw": True}
        return [Choice(id=digest(action)[:10], label=context.phrase("withdraw"), action=action)]
    if conversation.handoff or (conversation.pending and not choices):
        return []
    if frame and not choices:
        if frame.confirming:
            choices = yes_and_no(context)
        elif open_question(context).is_open:
            choices = _for_field(context, frame) + _for_transitions(context, frame)
        if frame.tries >= PATIENCE or frame.phase == "stuck":
            choices += [*for_person(context), Choice(label=context.phrase("cancel"), action={"cancel": True})]
    choices += [each for each in context.turn.more_choices if each not in choices]
    for choice in choices:
        question = None
        if frame and not choice.action.keys() & {"journey", "person", "passage"}:
            question = (
                frame.visit,
                frame.length,
                frame.asked.reply,
                [each.id for each in conversation.relays[:1]],
            )
        choice.id = digest([choice.action, question])[:10]
    return choices
