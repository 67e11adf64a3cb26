"""Storing the values that a message gives, and going back when one of them is a correction."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from journeys.rules.commands import ClearField, Command, SetField, Source, UnclearValue
from journeys.rules.context import Context
from journeys.rules.definition.graph import Graph
from journeys.rules.fields import Slot
from journeys.rules.flow import doubts, frames
from journeys.rules.state import Frame, PassedState


@dataclass
class Given:
    """A message's values, one for each field."""

    values: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)
    more: dict[str, list[Any]] = field(default_factory=dict)  # further values, each owed a call
    unclear: dict[str, list[Any]] = field(default_factory=dict)


def gather(commands: Iterable[Command], slots: Mapping[str, Slot], graphs: list[Graph]) -> Given:
    given = Given()
    by_name: dict[str, list[Any]] = defaultdict(list)
    for command in commands:
        if isinstance(command, UnclearValue):
            given.unclear[command.name] = list(command.values)
        elif isinstance(command, SetField):
            items = command.value if slots[command.name].field.many else [command.value]
            by_name[command.name] += [
                item for item in items if item not in by_name[command.name] or len(items) > 1
            ]
            if given.sources.get(command.name, command.source).verified or command.name not in given.sources:
                given.sources[command.name] = command.source
    for name, values in by_name.items():
        if slots[name].field.many:
            given.values[name] = values
        elif len(values) == 1 or any(name in graph.fields and graph.takes_several(name) for graph in graphs):
            given.values[name] = values[-1]
            given.more[name] = values[:-1]
        else:
            given.unclear[name] = values
    given.values = {name: value for name, value in given.values.items() if name not in given.unclear}
    given.sources = {name: given.sources[name] for name in given.values}
    given.more = {name: values for name, values in given.more.items() if values}
    return given


def store(context: Context, given: Given, asked: str) -> list[str]:
    """Give each frame its values. Returns the fields that were corrected."""
    corrected = set()
    for name, value in given.values.items():
        source = given.sources[name]
        if source.verified:
            doubts.settle(context, {name: value})
        for frame in context.conversation.stack:
            if name not in context.graph(frame).fields:
                continue
            before = frame.fields.get(name)
            if before == value and name not in given.more and name != asked:
                continue
            agreed = [passed.agreement.fields.get(name) for passed in frame.trail if passed.agreement]
            if (before is not None and name != asked) or any(each not in (None, value) for each in agreed):
                corrected.add(name)
            frame.forget(name)
            frame.set(name, value, source)
            frame.given = sorted({*frame.given, name})
            if name in given.more:
                frame.more[name] = given.more[name]
    return sorted(corrected)


def clear(context: Context, commands: list[ClearField]) -> list[str]:
    """Returns the fields that had a value. One that is not asked for again stays unverified, with none."""
    cleared = []
    if commands:
        frames.keep_for_undo(context)
    for command in commands:
        for frame in context.conversation.stack:
            if command.name in frame.fields:
                frame.forget(command.name)
                frame.sources[command.name] = command.source
                cleared.append(command.name)
    return cleared


def doubt(context: Context, names: list[str]) -> None:
    """Code saw another value for these fields where the model saw none, so they are read back before a call."""
    for frame in context.conversation.stack:
        for name in frame.fields.keys() & set(names):
            frame.sources[name] = Source.PARTIAL


def _depends_on(frame: Frame, graph: Graph, passed: PassedState) -> set[str]:
    """What a state used, what a yes to it covered, and the fields of a sub-journey that it has finished."""
    names = set(graph.uses(passed.state))
    if passed.agreement:
        names |= passed.agreement.fields.keys()
    inner = graph.others.get(graph.states[passed.state].journey)
    if inner and passed.state != frame.state:
        names |= inner.fields.keys()
    return names


def go_back(context: Context, corrected: list[str]) -> bool:
    """Return to the first state that used a corrected value. Those after it are passed again."""
    for frame in context.conversation.stack:
        for position, passed in enumerate(frame.trail):
            if set(corrected) & _depends_on(frame, context.graph(frame), passed):
                context.turn.corrected = corrected
                rewind(context, frame, position, f"a correction of {', '.join(corrected)}")
                return True
    return False


def rewind(context: Context, frame: Frame, position: int, reason: str) -> None:
    turn = context.turn
    stack = context.conversation.stack
    if context.has_acted(frame):
        context.tell("done_before")
    while stack[-1] is not frame:
        inner = stack.pop()
        frame.results[frame.state] = None
        frame.carried = inner.fields | frame.carried
        frame.sources = inner.sources | frame.sources
        frames.close(context, inner, "cancelled")
    again = frame.trail[position:]
    edges = {}
    for passed in again:
        edge = None if passed.timed_out else passed.edge
        edges[f"{frame.visit}/{passed.state}"] = edge
    turn.replay = edges | {frame.here: None}
    turn.guesses = [f"{frame.visit}/{passed.state}" for passed in again if passed.guessed]
    graph = context.graph(frame)
    done = {
        passed.state
        for passed in again
        if passed.state in frame.results and graph.changes_things(passed.state)
    }
    frame.redo = sorted(done.union(frame.redo))
    frame.shown = {}
    frame.asked.shown = ""
    frames.move(context, frame, again[0].state, turn.rung, reason, correction=True)
