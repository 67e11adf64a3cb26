"""Keeping track of what is unverified, from a value to everything that is worked out from it."""

import re
from collections.abc import Iterable
from typing import Any

from core.templating import as_text
from journeys.rules.commands import UNVERIFIED, Source
from journeys.rules.context import Context
from journeys.rules.fields import fold
from journeys.rules.state import Doubts, Frame


def unverified_fields(frame: Frame) -> Doubts:
    """A field that the model cleared is among them, with no value."""
    return {name: frame.fields.get(name) for name, source in frame.sources.items() if source in UNVERIFIED}


def behind(context: Context, frame: Frame, read: Iterable[str]) -> Doubts:
    """The unverified values behind the fields, results and variables that some code reads."""
    read = set(read)
    if not (frame.doubts or context.conversation.doubts) and read.isdisjoint(frame.sources):
        return {}
    if "error" in read:
        read.add("result")
    found = {name: value for name, value in unverified_fields(frame).items() if name in read}
    for reference, doubts in (frame.doubts | context.conversation.doubts).items():
        if reference in read or reference.partition(".")[0] in read:
            found |= doubts
    return found


def behind_arguments(context: Context, frame: Frame) -> Doubts:
    graph = context.graph(frame)
    tool = graph.tools.get(context.state(frame).tool)
    bound = tool.bound_references if tool else set()
    return behind(context, frame, graph.arguments_use(frame.state) | bound)


def behind_the_way(context: Context) -> Doubts:
    """Those that the conditions on the way here tested."""
    found: Doubts = {}
    for frame in context.conversation.stack:
        for passed in frame.trail:
            found |= passed.doubts
    return found


def took_a_guessed_turn(context: Context) -> bool:
    return any(passed.guessed for frame in context.conversation.stack for passed in frame.trail)


def took_a_guessed_branch(context: Context) -> bool:
    """Whether a guess chose between transitions, rather than answering a question that had one way on."""
    return any(
        passed.guessed and context.graph(frame).states[passed.state].spoken
        for frame in context.conversation.stack
        for passed in frame.trail
    )


def record(doubts: dict[str, Doubts], reference: str, found: Doubts) -> None:
    if found:
        doubts[reference] = dict(found)
    else:
        doubts.pop(reference, None)


def settle(context: Context, verified: Doubts) -> None:
    """These values are verified now, wherever they have been used."""
    for frame in context.conversation.stack:
        for name, value in unverified_fields(frame).items():
            if name in verified and verified[name] == value:
                frame.sources[name] = Source.AGREED
    for doubts in _every(context):
        for name in verified.keys() & doubts.keys():
            if doubts[name] == verified[name]:
                del doubts[name]


def _every(context: Context) -> list[Doubts]:
    every = list(context.conversation.doubts.values())
    for frame in context.conversation.stack:
        every += frame.doubts.values()
        every += [passed.doubts for passed in frame.trail]
    return every


def outstanding(context: Context) -> Doubts:
    """Everything unverified in the journey in hand."""
    found: Doubts = {}
    for doubts in [*_every(context), *map(unverified_fields, context.conversation.stack)]:
        found |= doubts
    return found


def settle_the_journey(context: Context) -> None:
    for frame in context.conversation.stack:
        frame.guessed = False


def settle_the_way(context: Context) -> None:
    """The customer has agreed to where the conversation has got to."""
    settle_the_journey(context)
    for frame in context.conversation.stack:
        for passed in frame.trail:
            passed.guessed = False


def appears(value: Any, text: str) -> bool:
    """Whether a text holds a value as words of its own. 20 is in "$20.00", but not in "120" or "20.50"."""
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return all(appears(item, text) for item in items)
    if value is None or isinstance(value, bool):
        return False
    wanted = re.escape(fold(as_text(value)))
    zeros = ""
    if isinstance(value, int | float):
        zeros = "0*" if "." in as_text(value) else r"(\.0+)?"
    return bool(re.search(rf"(?<![a-z\d])(?<!\d[.,]){wanted}{zeros}(?![a-z\d]|[.,]\d)", fold(text)))
