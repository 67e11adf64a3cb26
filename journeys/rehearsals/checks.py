"""How what was seen differs from what a turn expects."""

import unicodedata
from collections.abc import Iterator
from typing import Any

from core.jsonutil import dumps, shorten
from journeys.rehearsals.observations import ObservedTurn
from journeys.rehearsals.replies import RehearsedCall
from journeys.rehearsals.schema import ExpectedTurn, ToolCall
from journeys.rules.rehearsal import HELD_BACK


def flat(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _quoted(text: str) -> str:
    return f'"{shorten(" ".join(text.split()), 300)}"'


def _listed(names: list[str], between: str = ", ") -> str:
    return between.join(names) or "none"


def _differences(what: str, expected: dict[str, Any], found: dict[str, Any]) -> Iterator[str]:
    for name, value in expected.items():
        if found.get(name) != value:
            yield f"expected {what} '{name}' to be {dumps(value)}, but it was {dumps(found.get(name))}"


def _tool_problems(what: str, expected: list[ToolCall], called: list[RehearsedCall]) -> Iterator[str]:
    wanted = [call.name for call in expected]
    names = [call["name"] for call in called]
    if wanted != names:
        yield f"expected {what} {_listed(wanted)}, but they were {_listed(names)}"
        return
    for call, seen in zip(expected, called, strict=True):
        if call.refused and not seen.get("refused"):
            yield f"expected a rule to refuse {call.name}, but none did"
        elif seen.get("refused") and not call.refused:
            yield f"a rule refused {call.name}: {seen['error']}"
        yield from _differences(f"{call.name}'s argument", call.args, seen["args"])


def _change_problems(expected: list[ToolCall], seen: ObservedTurn) -> Iterator[str]:
    """A model's attempt that a rule refused changed nothing, so it counts only if it is expected."""
    awaited = {call.name for call in expected if call.refused}
    counted = [
        call
        for call in seen.tools
        if call in seen.changes or (call.get("refused") and call["name"] in awaited)
    ]
    yield from _tool_problems("the changes", expected, counted)


def _source_problems(expected: list[str], seen: ObservedTurn) -> Iterator[str]:
    """A source is named by its document's id, its title or its address."""
    names = {flat(str(name)) for source in seen.sources for name in source.values() if name}
    cited = _listed([source["document"] for source in seen.sources])
    if seen.sources and not expected:
        yield f"expected no sources, but they were {cited}"
    for name in expected:
        if flat(name) not in names:
            yield f"expected the source {_quoted(name)}, but the sources were {cited}"


def problems(turn: ExpectedTurn, seen: ObservedTurn) -> Iterator[str]:
    if seen.held_back:
        yield f"{seen.held_back[0]} {HELD_BACK}: give it a result, or list it under 'real_tools'"
        return
    if seen.errors and not turn.error:
        yield from (f"something went wrong: {error}" for error in seen.errors)
    elif turn.error and not seen.errors:
        yield "expected an error, but there was none"
    if turn.journey and turn.journey not in seen.journeys:
        yield f"expected the journey {turn.journey}, but it was {_listed(seen.journeys)}"
    if turn.path is not None and turn.path != seen.path:
        yield f"expected the path {_listed(turn.path, ' → ')}, but it was {_listed(seen.path, ' → ')}"
    yield from _differences("the field", turn.fields, seen.fields)
    if turn.tools is not None:
        yield from _tool_problems("the tool calls", turn.tools, seen.tools)
    if turn.changes is not None:
        yield from _change_problems(turn.changes, seen)
    if turn.sources is not None:
        yield from _source_problems(turn.sources, seen)
    yield from _reply_problems(turn, seen)
    if turn.handoff and not seen.handoff:
        yield "expected a handoff, but there was none"
    if seen.handoff and not turn.handoff:
        yield "a person was called unexpectedly"
    if turn.max_llm_calls is not None and seen.llm_calls > turn.max_llm_calls:
        yield f"expected at most {turn.max_llm_calls} model calls, but there were {seen.llm_calls}"


def _reply_problems(turn: ExpectedTurn, seen: ObservedTurn) -> Iterator[str]:
    for words in turn.contains:
        if flat(words) not in flat(seen.reply):
            yield f"expected the reply to contain {_quoted(words)}, but it was {_quoted(seen.reply)}"
    for words in turn.lacks:
        if flat(words) in flat(seen.reply):
            yield f"expected the reply to lack {_quoted(words)}, but it was {_quoted(seen.reply)}"
    for label in turn.choices:
        if flat(label) not in map(flat, seen.choices):
            yield f"expected the button {_quoted(label)}, but the buttons were {_listed(seen.choices)}"
