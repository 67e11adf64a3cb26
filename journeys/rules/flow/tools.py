"""What happens at a tool state."""

from typing import Any

from journeys.rules.commands import Source
from journeys.rules.context import Context
from journeys.rules.fields import coerce
from journeys.rules.flow import batches, consent, doubts, frames, replies, transitions
from journeys.rules.questions import missing_arguments
from journeys.rules.state import Batch, Frame, PlannedCall

MAX_DETOUR = 20


def enter(context: Context, frame: Frame) -> None:
    """Call the state's tool and leave, or wait for an argument or a confirmation."""
    graph = context.graph(frame)
    if frame.batch is None:
        _gather(context, frame)
    if lacking := missing_arguments(context, frame, frame.state):
        frame.needs = lacking[0]
        return replies.wait(context, frame)
    frame.needs = ""
    _serve_other_values(context, frame)
    calls = _arguments(context, frame)
    same = frame.arguments.get(frame.state) == _as_recorded(context, frame, calls)
    if same and frame.batch is None and (frame.here in context.turn.replay or frame.state in frame.redo):
        # A correction led back here without changing the arguments, so the earlier result stands.
        frame.keep_result(frame.results.get(frame.state), None, doubts.behind_arguments(context, frame))
    elif graph.changes_things(frame.state) and frame.here in context.turn.called:
        return frames.get_stuck(
            context, frame, "a loop would call this tool again without asking the customer"
        )
    elif not _call(context, frame, calls, repeats=same or frame.state in frame.redo):
        frame.confirming = True
        return replies.wait(context, frame)
    frame.redo = [name for name in frame.redo if name != frame.state]
    frame.anchor = frame.state
    frame.phase = "leave"
    if frame.confirming:
        frame.shown = {}
    frame.confirming = False
    if not frame.error:
        replies.say_state(context, frame)
    elif not graph.handles_errors(frame.state):
        frames.get_stuck(context, frame, f"{context.state(frame).tool} failed: {frame.error}")


def _arguments(context: Context, frame: Frame) -> list[dict[str, Any]]:
    """Those of each call: one, or one for each item."""
    state = context.state(frame)
    items: list[dict[str, Any]] = [{}]
    if state.for_each:
        items = [{"item": item} for item in context.items(state.for_each, frame)]
    if state.args is not None:
        return [context.fill(state.args, frame, **item) for item in items]
    supplied = context.graph(frame).supplied(frame.state)
    return [
        {name: value for name, value in (frame.fields | item).items() if name in supplied} for item in items
    ]


def _as_recorded(context: Context, frame: Frame, each: list[Any]) -> Any:
    return each if context.state(frame).for_each else each[0]


def _call(
    context: Context, frame: Frame, calls: list[dict[str, Any]], repeats: bool, suffix: str = ""
) -> bool:
    """Returns False if the customer must be asked first."""
    tool = context.state(frame).tool
    batch = frame.batch = frame.batch or Batch()
    # While a call waits for a person it stays as they were shown it; after a question, it is worked out again.
    if frame.confirming or not batch.calls:
        key = f"visit/{frame.visit}/{frame.length}{suffix}"
        del batch.calls[len(calls) :]
        for number in range(len(batch.calls), len(calls)):
            numbered = f"{key}/{number}" if number else key
            batch.calls.append(PlannedCall(key=numbered, tool=tool, arguments={}))
        for call, arguments in zip(batch.calls, calls, strict=True):
            if not call.done:
                call.arguments = arguments
        frame.confirming = False
    unverified = doubts.behind_arguments(context, frame)
    given = consent.consent_to(context, frame, calls, repeats)
    if not batches.run(context, batch, given, unverified):
        return False
    error = next((call.error for call in batch.calls if call.error), None)
    frame.keep_result(_as_recorded(context, frame, [call.result for call in batch.calls]), error, unverified)
    frame.arguments[frame.state] = _as_recorded(context, frame, [call.arguments for call in batch.calls])
    if all(call.error for call in batch.calls) and error:
        del frame.arguments[frame.state]
    frame.batch = None
    frame.given = []
    context.turn.called.append(frame.here)
    context.turn.progress += 1
    return True


def _gather(context: Context, frame: Frame) -> None:
    """Before a tool without `args`: drop arguments that it has used already, and find others in known data."""
    graph = context.graph(frame)
    supplied = graph.supplied(frame.state)
    again = frame.state in frame.arguments and frame.anchor != frame.state and frame.state not in frame.redo
    if again and not supplied.keys() & set(frame.given) and not context.turn.corrected:
        for name in supplied.keys() - graph.journey.fields.keys():
            frame.forget(name)
    results = {
        f"results.{state}": result
        for state, result in reversed(frame.results.items())
        if state != frame.state
    }
    for name in [each for each in supplied if each not in frame.fields]:
        known = {
            key: result[name]
            for key, result in results.items()
            if isinstance(result, dict) and name in result
        }
        known[f"variables.{name}"] = context.variables.get(name)
        reference, found = next(iter(known.items()))
        if isinstance(found, str | int | float):
            if supplied[name].type == "string":
                found = str(found)
            value = coerce(supplied[name], found)
            if value is not None:
                frame.set(name, value, Source.TOOL)
                doubts.record(frame.doubts, name, doubts.behind(context, frame, [reference]))


def _serve_other_values(context: Context, frame: Frame) -> None:
    """With "Beijing and Shanghai", each value but the last gets its call and its answer, off the path."""
    for name in sorted(context.graph(frame).arguments_use(frame.state) & frame.more.keys()):
        while frame.more[name]:
            other = frame.model_copy(deep=True)
            other.fields[name] = frame.more[name][0]
            if _call(context, other, _arguments(context, other), False, f"/{name}/{len(frame.more[name])}"):
                _say_the_result(context, other)
            frame.more[name].pop(0)
        del frame.more[name]


def _say_the_result(context: Context, frame: Frame) -> None:
    """Say what a result leads to, up to the next question or tool."""
    graph = context.graph(frame)
    if frame.error and not graph.handles_errors(frame.state):
        return context.tell("stuck")
    replies.say_state(context, frame)
    for _ in range(MAX_DETOUR):
        chosen = transitions.choose(context, frame)
        if not chosen or (name := context.state(frame).next[chosen.index].to) not in graph.states:
            return None
        frame.state = name
        state = graph.states[name]
        if state.kind == "chat" and (not state.waits or graph.uses(name) & {"result", "error"} or state.say):
            replies.say_state(context, frame)
        if state.waits or state.kind not in ("chat", "fork"):
            return None
