"""When the customer must be asked before a call, and what their yes covers."""

from typing import Any

from core.templating import TemplateError, as_text, render
from core.tools.gate import Consent
from journeys.rules.commands import Command, SmallTalk, Source, Understanding
from journeys.rules.context import Context
from journeys.rules.definition.confirmations import awaits_a_yes, guarded_by
from journeys.rules.definition.graph import references
from journeys.rules.definition.release import is_hidden_journey
from journeys.rules.flow import doubts
from journeys.rules.state import Agreement, Doubts, Frame


def is_a_yes(context: Context, reply: Command, understanding: Understanding) -> bool:
    """Whether an agreement is one by the agent's `consent`."""
    if reply.source.verified:
        return True
    alone = all(each == reply or isinstance(each, SmallTalk) for each in understanding.commands)
    trusted = context.release.agent.consent == "understood" and reply.source == Source.MODEL
    return trusted and alone and not understanding.refused


def came_before_the_question(context: Context, frame: Frame) -> bool:
    return context.turn.seen is not None and context.turn.seen <= frame.asked.reply


def question_has_changed(context: Context, frame: Frame) -> bool:
    """Another session may have changed a variable that the question showed."""
    asked = frame.asked
    template = context.release.words(context.state(frame).reply, asked.language)
    if (
        frame.confirming
        or not asked.text
        or not any(each.startswith("variables") for each in references(template))
    ):
        return False
    then = context.names(frame, today=asked.at[:10]) | {"now": frame.fields.get("now", asked.at)}
    try:
        return render(template, then).strip() != asked.text
    except TemplateError:
        return True


def accept_confirmation(context: Context, frame: Frame) -> None:
    """A yes to an author's question settles the way to it, and the values that it showed."""
    outstanding = doubts.outstanding(context)
    shown = {name: value for name, value in frame.shown.items() if name in outstanding}
    doubts.settle(context, shown)
    doubts.settle_the_way(context)
    frame.trail[-1].agreement = Agreement(
        fields=_fields_in_play(context), shown=frame.shown, text=frame.asked.shown
    )
    context.turn.affirmed = True


def _fields_in_play(context: Context) -> dict[str, Any]:
    return {name: value for frame in context.conversation.stack for name, value in frame.fields.items()}


def accept_read_back(context: Context, frame: Frame) -> None:
    """A yes to code's question, which showed all that was unverified."""
    doubts.settle(context, frame.shown)
    doubts.settle_the_way(context)
    context.turn.affirmed = True
    if frame.batch:
        for call in frame.batch.calls:
            call.agreed = call.proposal is not None


def to_read_back(context: Context, frame: Frame) -> Doubts:
    """The unverified values behind the call at this state, or behind the way to it."""
    found = doubts.behind_the_way(context) | doubts.behind_arguments(context, frame)
    for each in context.conversation.stack:
        asked = {context.graph(each).states[passed.state].ask for passed in each.trail if passed.guessed}
        found |= doubts.behind(context, each, asked)
    return found


def consent_to(context: Context, frame: Frame, arguments: list[dict[str, Any]], repeats: bool) -> Consent:
    """What the gate is told of the customer's consent to the calls of a tool state."""
    shown = _was_shown(context, frame, arguments)
    if not context.graph(frame).changes_things(frame.state):
        return Consent(shown=shown)
    guessed = any(each.guessed for each in context.conversation.stack) or doubts.took_a_guessed_turn(context)
    unverified = guessed or bool(to_read_back(context, frame))
    unasked = repeats or context.turn.amended or is_hidden_journey(frame.journey)
    wanted = (unverified and context.release.agent.read_back) or (unasked and not context.turn.affirmed)
    return Consent(wanted=wanted or _rests_on_silence(context), shown=shown)


def _rests_on_silence(context: Context) -> bool:
    """Whether a timer has led here past a question about this call, and no yes has come since."""
    for frame in context.conversation.stack:
        graph = context.graph(frame)
        if not any(passed.timed_out or passed.lacks_a_yes for passed in frame.trail):
            continue
        for passed in reversed(frame.trail):
            is_confirmation = frame.state in guarded_by(graph, passed.state)
            if is_confirmation and passed.agreement:
                break
            was_asked = passed.timed_out and awaits_a_yes(graph, passed.state, frame.state)
            if is_confirmation or was_asked or passed.lacks_a_yes:
                return True
    return False


def _was_shown(context: Context, frame: Frame, calls: list[dict[str, Any]]) -> bool:
    """Whether an author's confirmation of this call showed every argument that is not a constant."""
    templates = context.state(frame).args
    agreements = [
        passed.agreement
        for each in context.conversation.stack
        for passed in each.trail
        if passed.agreement and each.state in guarded_by(context.graph(each), passed.state)
    ]

    def showed(name: str, value: Any) -> bool:
        read = {name} if templates is None else references(templates.get(name))
        return any(read <= each.shown.keys() or doubts.appears(value, each.text) for each in agreements)

    return bool(agreements) and all(
        showed(*pair) for call in calls for pair in call.items() if pair[1] is not None
    )


def listed(context: Context, values: dict[str, Any]) -> str:
    """Values as a customer reads them, each after its name. An option is shown by its label."""
    slots = context.slots_in_play()

    def wording(name: str, value: Any) -> str:
        if isinstance(value, list) and value:
            return ", ".join(wording(name, item) for item in value)
        if isinstance(value, bool):
            return context.phrase("yes" if value else "no")
        options = slots[name].options if name in slots else None
        label = next((option.label for option in options or () if option.value == value), as_text(value))
        return label or context.phrase("nothing")

    return "; ".join(f"{name.replace('_', ' ')} {wording(name, value)}" for name, value in values.items())
