"""Which of a state's `when` transitions a message, or a tool's result, means."""

from core.jsonutil import digest
from journeys.rules.commands import Source, TakeTransition
from journeys.rules.context import Context
from journeys.rules.definition.confirmations import sayings_of
from journeys.rules.definition.release import matching_texts
from journeys.rules.definition.schema import State, Transition
from journeys.rules.fields import flat, negates
from journeys.rules.language import pick
from journeys.rules.state import Frame


def names_of(state: State) -> dict[str, int]:
    """What the model calls each spoken transition: its button or where it leads, numbered if need be."""
    names: dict[str, int] = {}
    for index in state.spoken:
        edge = state.next[index]
        name = (flat(pick(edge.label))[:30] or edge.to).replace(" ", "_")
        if name in names or name == "none":
            name = f"{name}_{index + 1}"
        names[name] = index
    return names


def meaning_of(edge: Transition) -> str:
    return edge.when or f"they say: {', '.join(sayings_of(edge)[:3])}"


def by_example(context: Context, frame: Frame) -> TakeTransition | None:
    """The transition that has the message among its examples. "Yes?" is not the example "Yes"."""
    state = context.state(frame)
    text = context.turn.text
    said = flat(text)
    for index, edge in state.untimed.items():
        if state.ask and index not in state.spoken:
            continue
        for example in [*sayings_of(edge), edge.when]:
            only_wonders = has_question_mark(text) and not has_question_mark(example)
            if said and flat(example) == said and not only_wonders:
                return TakeTransition(Source.EXAMPLE, frame.journey, frame.state, index)
    return None


def has_question_mark(text: str) -> bool:
    return any(mark in text for mark in "?？¿")


def by_similarity(context: Context, frame: Frame) -> TakeTransition | None:
    state = context.state(frame)
    text = context.turn.text
    groups = {str(n): matching_texts([state.next[n].when], sayings_of(state.next[n])) for n in state.spoken}
    ranking = context.services.rank(f"edges/{frame.journey}/{frame.state}", groups, text)
    best = ranking.sure or ranking.sure_by_words
    if best is None:
        return None
    if negates(text, context.locale) and not any(negates(each, context.locale) for each in groups[best.key]):
        return None
    return TakeTransition(Source.SIMILARITY, frame.journey, frame.state, int(best.key))


def judge(context: Context, frame: Frame, after_a_call: bool) -> TakeTransition | None:
    """At a state that does not wait for the customer."""
    state = context.state(frame)
    turn = context.turn
    about_a_result = after_a_call or state.kind in ("tool", "journey")
    place = f"{frame.journey}/{frame.state}"
    if place in turn.holds:
        return TakeTransition(Source.MODEL, frame.journey, frame.state, turn.holds[place])
    if not about_a_result and (example := by_example(context, frame)):
        return example
    if not context.services.has_model:
        return None if about_a_result else by_similarity(context, frame)
    names = names_of(state)
    answer = context.services.choose(
        "judge",
        f"judge/{frame.visit}/{frame.length}/{digest(frame.facts)[:8]}",
        options={name: meaning_of(state.next[index]) for name, index in names.items()},
        facts=frame.facts,
        message=turn.text,
        tokens=context.history_tokens,
    )
    return TakeTransition(Source.MODEL, frame.journey, frame.state, names.get(answer or ""))
