"""Placeholders: making them, putting values back in, and taking echoes out again. Plain Python."""

import html
import json
import re
import secrets
from collections.abc import Callable, Collection, Mapping
from typing import Any
from urllib.parse import quote, quote_plus

from core.jsonutil import dumps

Values = Mapping[str, Any]  # by placeholder

DOTS = "••••"
MOST_DOTS = 12
NOT_KEPT = "[hidden:none]"
PLACEHOLDER = re.compile(
    rf"(?<!•)•{{4,{MOST_DOTS}}}(?:\d{{4}})?(?![•\d])|\[(?i:(?:card|iban|email|phone|hidden):(?:{DOTS})?[a-z\d]{{4}})\]"
)
DIGITS_BEFORE_A_TAIL = 9  # of a shorter value, the last four would give too much away
LONG = 8  # a value of this length is recognised even inside another word
SHORTEST_ECHO = 4
SPACING = r"[\s().+/-]"


def make(value: Any, kind: str, taken: Collection[str]) -> str:
    """`••••1111` or `••••` for a sensitive value, which has no `kind`; `[card:••••1111]` for a masked one."""
    text = str(value)
    digits = "".join(str(int(each)) for each in text if each.isdecimal())
    is_a_number = len(digits) >= DIGITS_BEFORE_A_TAIL and kind != "email" and text[-1].isdecimal()
    tail = digits[-4:] if is_a_number else ""
    wanted = []
    if not kind:
        wanted = ["•" * count + tail for count in range(len(DOTS), MOST_DOTS + 1)]
    elif tail:
        wanted = [f"[{kind}:{DOTS}{tail}]"]
    for placeholder in wanted:
        if placeholder not in taken:
            return placeholder
    # Not a count: one that is kept in a customer's variable must not mean another value in their next session.
    while True:
        name = "".join(secrets.choice("bcdfghjkmnpqrstvwxz") for _ in range(4))
        if (placeholder := f"[{kind or 'hidden'}:{name}]") not in taken:
            return placeholder


def found_in(data: Any) -> set[str]:
    return {each.lower() for each in PLACEHOLDER.findall(dumps(data))}


def _each_value(data: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(data, dict):
        return {str(change(key)): _each_value(item, change) for key, item in data.items()}
    if isinstance(data, list):
        return [_each_value(item, change) for item in data]
    return change(data)


def fill(data: Any, values: Values) -> Any:
    """With the values in place of their placeholders. One that stands alone keeps its type."""

    def change(item: Any) -> Any:
        if not isinstance(item, str):
            return item
        if item.lower() in values:
            return values[item.lower()]
        return PLACEHOLDER.sub(lambda found: str(values.get(found[0].lower(), found[0])), item)

    return _each_value(data, change)


def compact(value: Any) -> Any:
    """A number or a code without the spaces and dashes that it was typed with."""
    if isinstance(value, str) and "@" not in value:
        return re.sub(r"[\s.-]", "", value)
    return value


def _spellings(text: str) -> str:
    """A pattern for the ways in which a service may write a value back."""
    bare = re.sub(SPACING, "", text)
    if len(bare) >= LONG and bare.isalnum():
        spaced = rf"(?:{SPACING}|%20){{0,2}}".join(map(re.escape, bare))
        return rf"(?<!\d)(?:\+|%2B)?{spaced}(?!\d)"
    forms = {text, quote(text, safe=""), quote_plus(text), html.escape(text), json.dumps(text)[1:-1]}
    either = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    if len(text) >= LONG:
        return either
    # The PIN 2030 is neither in the order 120301 nor in the date 2030-01-31.
    return rf"(?<![a-z\d•])(?<!\d[-/.:,])(?:{either})(?![a-z\d]|[-/.:,]\d)"


def echoes(values: Values, given: Collection[str] = ()) -> list[tuple[str, re.Pattern[str]]]:
    """Each placeholder with the pattern of its value, the longest first.

    A very short value is in many an innocent reply, so it counts only if the other side was `given` it.
    """
    texts = {name: str(value) for name, value in values.items()}
    wanted = [name for name, text in texts.items() if len(text) >= SHORTEST_ECHO or name in given]
    wanted.sort(key=lambda name: (name not in given, -len(texts[name])))
    return [(name, re.compile(_spellings(texts[name]), re.IGNORECASE)) for name in wanted]


def scrub(data: Any, values: Values, given: Collection[str] = ()) -> Any:
    """With placeholders in place of the values, in texts, numbers and keys."""
    patterns = echoes(values, given)
    if not patterns:
        return data

    def change(item: Any) -> Any:
        if item is None or isinstance(item, bool):
            return item
        text = str(item)
        if isinstance(item, float) and item.is_integer():
            text = str(int(item))
        scrubbed = text
        for placeholder, pattern in patterns:
            scrubbed = pattern.sub(placeholder, scrubbed)
        return item if scrubbed == text else scrubbed

    return _each_value(data, change)
