"""Walking the graph until a state waits. It can be stopped at a tool and taken up again."""

from typing import Any

from journeys.rules.commands import Source
from journeys.rules.context import AuthorsError, Context
from journeys.rules.definition.confirmations import confirming_fields, guarded_by
from journeys.rules.definition.graph import ABOUT_RESULTS, references, roots
from journeys.rules.fields import coerce, problem_with
from journeys.rules.flow import doubts, frames, open_states, replies, tools, transitions
from journeys.rules.state import Frame

MAX_NESTING = 10


def walk(context: Context) -> None:
    while (frame := context.frame) and frame.phase in ("enter", "leave") and not context.conversation.handoff:
        try:
            if frame.phase == "enter":
                _enter(context, frame)
            else:
                _leave(context, frame)
        except AuthorsError as error:
            frames.get_stuck(context, frame, error)


def _enter(context: Context, frame: Frame) -> None:
    state = context.state(frame)
    replayed = frame.here in context.turn.replay
    if state.kind == "tool":
        tools.enter(context, frame)
    elif state.kind == "open":
        _open(context, frame, replayed)
    elif state.kind == "journey":
        _descend(context, frame, replayed)
    elif state.kind == "handoff" and not replayed:
        _hand_off(context, frame)
    elif state.kind == "chat" and state.waits:
        _ask(context, frame, replayed)
    else:
        if state.kind == "chat" and (not replayed or _is_outdated(context, frame)):
            replies.say_state(context, frame)
        frame.phase = "leave"


def _leave(context: Context, frame: Frame) -> None:
    state = context.state(frame)
    transitions.assign(context, frame)
    chosen = transitions.choose(context, frame)
    if chosen or not state.untimed:
        transitions.follow(context, frame, chosen)
    elif state.spoken and state.kind in ("fork", "chat") and not context.services.has_model:
        frame.phase = "wait"  # only the customer can say which `when` holds
        context.tell("choose")
    else:
        cause = f" after the error: {frame.error}" if frame.error else ""
        frames.get_stuck(context, frame, f"no transition fits{cause}")


def _open(context: Context, frame: Frame, replayed: bool) -> None:
    """After a correction, what an open state settled still holds unless its goal read the corrected value."""
    state = context.state(frame)
    if replayed and roots(references([state.goal, state.instructions])) & set(context.turn.corrected):
        for name in set(state.fills) - set(context.turn.corrected):
            frame.forget(name)
    elif replayed and not state.fills and (index := context.turn.replay[frame.here]) is not None:
        earlier = transitions.Chosen(index, "rules", "the earlier answer still holds", verified=False)
        return transitions.follow(context, frame, earlier)
    context.turn.replay.pop(frame.here, None)
    return open_states.enter(context, frame)


def _hand_off(context: Context, frame: Frame) -> None:
    state = context.state(frame)
    if state.say or state.reply:
        replies.say_state(context, frame)
    else:
        context.tell("handoff")
    frame.phase = "leave"  # once the operator hands back
    reason = context.graph(frame).title
    if isinstance(state.handoff, str):
        reason = state.handoff
    context.services.hand_off(reason)


def _is_outdated(context: Context, frame: Frame) -> bool:
    """Whether what a state said before a correction no longer holds."""
    state = context.state(frame)
    shown = roots(references([state.say, state.reply]))
    called = context.turn.has_called_in(frame)
    return bool(shown & set(context.turn.corrected) or (called and (shown & ABOUT_RESULTS or state.say)))


def _ask(context: Context, frame: Frame, replayed: bool) -> None:
    """Skip a question whose answer is known, or ask it and wait."""
    state = context.state(frame)
    graph = context.graph(frame)
    confirms = bool(guarded_by(graph, frame.state))
    if state.ask:
        slot = context.slot(graph, state.ask, frame)
        if slot.options == ():
            return _without_options(context, frame)
        if slot.options and slot.value is not None and problem_with(slot, slot.value, context.today):
            frame.forget(state.ask)  # it was chosen from other options
        outdated_yes = graph.is_boolean(state.ask) and _is_outdated(context, frame) and context.turn.corrected
        if confirms or outdated_yes or (not replayed and _leads_back(context, frame)):
            frame.forget(state.ask)
    was_answered = context.turn.replay.get(frame.here) is not None
    still_holds = was_answered and not confirms and (state.ask or not _is_outdated(context, frame))
    if frame.fields.get(state.ask) is not None or still_holds:
        earlier = None
        if state.ask not in context.turn.corrected:
            earlier = transitions.earlier_choice(context, frame)
        chosen = transitions.choose(context, frame, earlier)
        if chosen or not state.untimed:
            frame.trail[-1].guessed = not state.ask and frame.here in context.turn.guesses
            transitions.assign(context, frame)
            return transitions.follow(context, frame, chosen)
    replies.wait(context, frame)


def _without_options(context: Context, frame: Frame) -> None:
    """Take a transition whose `if` holds, or say that there is nothing to choose from."""
    state = context.state(frame)
    frame.forget(state.ask)
    for index, edge in state.untimed.items():
        if edge.if_ and not edge.when and context.holds(edge.if_, frame):
            return transitions.follow(context, frame, transitions.Chosen(index, "rules", f"if {edge.if_}"))
    context.tell("no_options")
    frames.cancel(context)


def _leads_back(context: Context, frame: Frame) -> bool:
    """Whether skipping would only return to where the conversation just was: then a new answer is wanted."""
    graph = context.graph(frame)
    state = context.state(frame)

    def skipped(name: str) -> bool:
        other = graph.states[name]
        return other.kind == "fork" or (
            frame.fields.get(other.ask) is not None and other.ask not in other.forget
        )

    if state.ask in frame.given and graph.states.get(frame.anchor, state).kind == "tool":
        return False
    ahead = graph.reachable([edge.to for edge in state.untimed.values() if not edge.when], skipped)
    stops = [name for name in ahead if not skipped(name)]
    return frame.anchor in stops and not any(graph.states[name].ask for name in stops if name != frame.anchor)


def _descend(context: Context, frame: Frame, replayed: bool) -> None:
    state = context.state(frame)
    inner = context.release.graphs.get(state.journey)
    if inner is None:
        return frames.get_stuck(context, frame, f"'{state.journey}' is not published")
    if len(context.conversation.stack) >= MAX_NESTING:
        return frames.get_stuck(context, frame, f"sub-journeys may go {MAX_NESTING} deep")
    uses = inner.fields.keys() | context.graph(frame).uses(frame.state)
    earlier = None
    if replayed and frame.looped is None:
        earlier = frame.results.get(frame.state)
    if earlier is not None and not uses & set(context.turn.corrected):
        frame.keep_result(earlier, None, frame.doubts.get(f"results.{frame.state}", {}))
        frame.trail[-1].guessed = frame.here in context.turn.guesses
        frame.phase = "leave"
        return None
    if not frame.looped:
        replies.say_state(context, frame)
    if not state.for_each:
        return _start_inner(context, frame, earlier, {})
    items = context.items(state.for_each, frame)
    frame.looped = frame.looped or []
    if len(frame.looped) < len(items):
        context.turn.progress += 1
        return _start_inner(context, frame, None, {"item": items[len(frame.looped)]})
    frame.keep_result(frame.looped, None, frame.doubts.get(f"results.{frame.state}", {}))
    frame.phase = "leave"


def _start_inner(
    context: Context, frame: Frame, earlier: dict[str, Any] | None, item: dict[str, Any]
) -> None:
    """Fields of the same name pass down, with where they came from."""
    state = context.state(frame)
    inner = context.release.graphs[state.journey]
    arguments = context.fill(state.args or {}, frame, **item)
    offered = (earlier or {}) | item | frame.carried | frame.fields | arguments
    fields = {}
    sources = {}
    unverified = {}
    for name, field in inner.fields.items():
        value = offered.get(name)
        if not field.options:
            value = coerce(field, value)
        if value is None or name in confirming_fields(inner):
            continue
        fields[name] = value
        sources[name] = frame.sources.get(name, Source.AUTHOR)
        unverified[name] = frame.doubts.get(name, {})
        if name in arguments or name in item:
            sources[name] = Source.AUTHOR
            unverified[name] = doubts.behind(
                context, frame, references((state.args or {}).get(name), [state.for_each])
            )
        elif name not in frame.fields and name in frame.doubts.get(f"results.{frame.state}", {}):
            sources[name] = Source.PARTIAL
    frame.phase = "inside"
    frame.carried = {name: value for name, value in frame.carried.items() if name not in inner.fields}
    child = frames.begin(context, inner.slug, fields, sources, inside=True)
    child.doubts = {name: dict(found) for name, found in unverified.items() if found}
    if earlier is not None:
        child.redo = [name for name in inner.states if inner.changes_things(name)]
