"""Showing a large value by its shape and a sample."""

import re
from typing import Any

from core.jsonutil import JsonObject, dumps, shorten

ITEMS_SHOWN = 5
KEYS_SHOWN = 30
LEAST_ROOM = 40
MAX_RECORDED = 50_000  # characters of one argument in events and rows; the journal has the rest
# A sample may be sampled again, and must then still tell the size of the whole.
MORE_ITEMS = re.compile(r"… \(([\d,]+) items in all\)")
MORE_TEXT = re.compile(r"… \(([\d,]+) characters in all\)\Z")
MORE_KEYS = "…"


def size_of(value: Any, limit: int) -> int:
    """About how long a value's JSON is. Counting stops past the limit."""
    size = 0
    stack = [value]
    while stack and size <= limit:
        item = stack.pop()
        if isinstance(item, str):
            size += 2 + len(item)
        elif isinstance(item, dict | list):
            size += 2 + len(item)
            if size <= limit:
                stack += item
                if isinstance(item, dict):
                    stack += item.values()
        else:
            size += len(str(item))
    return size


def sample(value: Any, room: int) -> Any:
    """The value itself if it fits in so many characters."""
    if not isinstance(value, str | list | dict) or size_of(value, room) <= max(room, LEAST_ROOM):
        return value
    if isinstance(value, str):
        return _text(value, room)
    if room < LEAST_ROOM:
        return "[…]" if isinstance(value, list) else "{…}"
    if isinstance(value, list):
        return _list(value, room)
    return _map(value, room)


def _text(text: str, room: int) -> str:
    total = f"{len(text):,}"
    if earlier := MORE_TEXT.search(text[-60:]):
        total = earlier[1]
        text = text[: -len(earlier[0])]
    return f"{text[: max(room, LEAST_ROOM)]}… ({total} characters in all)"


def _list(items: list[Any], room: int) -> list[Any]:
    note = f"… ({len(items):,} items in all)"
    was_cut = isinstance(items[-1], str) and MORE_ITEMS.fullmatch(items[-1]) is not None
    if was_cut:
        *items, note = items
    count = max(1, min(ITEMS_SHOWN, room // max(1, size_of(items[0], room))))
    shown = [sample(item, room // count) for item in items[:count]]
    if was_cut or count < len(items):
        shown.append(note)
    return shown


def _map(values: JsonObject, room: int) -> JsonObject:
    keys = [key for key in values if key != MORE_KEYS]
    keys = keys[: min(KEYS_SHOWN, room // 15)]
    large = sum(size_of(values[key], room) > room // len(keys) for key in keys)
    shown = {shorten(key, 100): sample(values[key], room // max(1, large)) for key in keys}
    if len(keys) < len(values):
        shown[MORE_KEYS] = values.get(MORE_KEYS, f"{len(values):,} keys in all")
    return shown


def refuse_samples(written: Any) -> None:
    """A model that copies a sample into an argument would have a tool work on part of the data."""
    if re.search(r"… \([\d,]+ (items|characters) in all\)", dumps(written)):
        raise ValueError(
            "that is a sample, not the whole value; write a reference such as {{ steps.ID.KEY }}"
        )


def clip(value: Any, characters: int) -> Any:
    """The value if it is short enough, else the start of its JSON."""
    if size_of(value, characters) <= characters:
        return value
    return shorten(dumps(sample(value, characters)), characters)


def for_the_record(arguments: JsonObject) -> JsonObject:
    """Arguments as events and rows show them, so that a file is not copied into each."""
    return {
        name: sample(value, 1000) if size_of(value, MAX_RECORDED) > MAX_RECORDED else value
        for name, value in arguments.items()
    }
