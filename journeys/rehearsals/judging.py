"""Between what a turn expects and what was seen: finding the differences, and writing one from the other."""

import unicodedata
from collections.abc import Iterator
from typing import Any

from core.jsonutil import dumps, shorten
from journeys.rehearsals.observing import Seen
from journeys.rehearsals.schema import ToolCall, Turn
from journeys.rules.stage import HELD_BACK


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


def _tool_problems(expected: list[ToolCall], called: list[dict[str, Any]]) -> Iterator[str]:
    wanted, names = [call.name for call in expected], [call["name"] for call in called]
    if wanted != names:
        yield f"expected the tool calls {_listed(wanted)}, but they were {_listed(names)}"
        return
    for call, seen in zip(expected, called, strict=True):
        yield from _differences(f"{call.name}'s argument", call.args, seen["args"])


def problems(turn: Turn, seen: Seen) -> Iterator[str]:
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
        yield from _tool_problems(turn.tools, seen.tools)
    yield from _reply_problems(turn, seen)
    if turn.handoff != seen.handoff:
        yield "expected a handoff, but there was none" if turn.handoff else "a person was called unexpectedly"
    if turn.max_llm_calls is not None and seen.llm_calls > turn.max_llm_calls:
        yield f"expected at most {turn.max_llm_calls} model calls, but there were {seen.llm_calls}"


def _reply_problems(turn: Turn, seen: Seen) -> Iterator[str]:
    for words in turn.contains:
        if flat(words) not in flat(seen.reply):
            yield f"expected the reply to contain {_quoted(words)}, but it was {_quoted(seen.reply)}"
    for words in turn.lacks:
        if flat(words) in flat(seen.reply):
            yield f"expected the reply to lack {_quoted(words)}, but it was {_quoted(seen.reply)}"
    for label in turn.choices:
        if flat(label) not in map(flat, seen.choices):
            yield f"expected the button {_quoted(label)}, but the buttons were {_listed(seen.choices)}"


def _stubbed(call: dict[str, Any]) -> ToolCall:
    if HELD_BACK in call.get("error", ""):
        return ToolCall(name=call["name"], args=call["args"])
    return ToolCall(**call, stub=call["result"] is None and "error" not in call)


def expecting(seen: Seen, authored: bool) -> Turn:
    """A turn that expects what was seen. A model's wording varies, so only `authored` words are kept."""
    return Turn(
        say="" if seen.pressed else seen.say,
        press=seen.say if seen.pressed else "",
        hand_back=seen.hand_back,
        journey=seen.journeys[-1] if seen.journeys else "",
        path=seen.path,
        fields=seen.fields,
        tools=[_stubbed(call) for call in seen.tools],
        contains=[seen.reply] if authored and seen.reply else [],
        handoff=seen.handoff,
        error=bool(seen.errors),
    )


def accepting(turn: Turn, seen: Seen, authored: bool) -> Turn:
    """The turn, changed only where it no longer holds."""
    fresh, kept = expecting(seen, authored).plain(), turn.plain()
    action = {key: kept[key] for key in ("say", "press", "hand_back") if key in kept}
    allowed = {"handoff": seen.handoff, "error": bool(seen.errors)}
    for key in kept.keys() - action.keys() - allowed.keys():
        if any(problems(Turn.model_validate({**action, **allowed, key: kept[key]}), seen)):
            kept[key] = fresh.get(key, Turn.model_fields[key].default)
    return Turn.model_validate(kept | allowed)
