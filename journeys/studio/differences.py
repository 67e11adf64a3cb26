"""What changed between two documents of a journey."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

Document = dict[str, Any]


@dataclass(frozen=True)
class Change:
    part: str  # journey, field, state or transition
    name: str  # of the field or state; for a transition, the state it leaves
    change: str  # added, removed or changed
    before: Document  # only the keys that differ
    after: Document
    to: str = ""  # where a transition leads


def _compare(
    part: str, name: str, old: Document | None, new: Document | None, to: str = ""
) -> Iterator[Change]:
    if old is None:
        yield Change(part, name, "added", {}, new or {}, to)
    elif new is None:
        yield Change(part, name, "removed", old, {}, to)
    elif keys := [key for key in old | new if repr(old.get(key)) != repr(new.get(key))]:
        before = {key: old[key] for key in keys if key in old}
        after = {key: new[key] for key in keys if key in new}
        yield Change(part, name, "changed", before, after, to)


def _without(document: Document | None, *keys: str) -> Document | None:
    if document is None:
        return None
    return {key: value for key, value in document.items() if key not in keys}


def _transitions(name: str, old: list[Document], new: list[Document]) -> Iterator[Change]:
    """Transitions have no names, so they are lined up as the lines of a text are. One that moved shows twice."""
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    for _, start, stop, new_start, new_stop in matcher.get_opcodes():
        for before, after in zip_longest(old[start:stop], new[new_start:new_stop]):
            yield from _compare("transition", name, before, after, (after or before)["to"])


def _settings(document: Document) -> Document:
    states = document.get("states", {})
    settings = _without(document, "slug", "fields", "states") or {}
    if states and "start" not in states:  # then the order of the states decides where it begins
        settings["first_state"] = next(iter(states))
    return settings


def between(old: Document, new: Document) -> Iterator[Change]:
    yield from _compare("journey", "", _settings(old), _settings(new))
    fields = old.get("fields", {})
    new_fields = new.get("fields", {})
    for name in new_fields | fields:
        yield from _compare("field", name, fields.get(name), new_fields.get(name))
    states = old.get("states", {})
    new_states = new.get("states", {})
    for name in new_states | states:
        before = states.get(name)
        after = new_states.get(name)
        yield from _compare("state", name, _without(before, "next"), _without(after, "next"))
        yield from _transitions(name, (before or {}).get("next", []), (after or {}).get("next", []))
