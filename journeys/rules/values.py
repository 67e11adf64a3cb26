"""A field's values: their type, their limits, and where a message holds one."""

import contextlib
import functools
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

import regex

from core.matching.lexical import UNSPACED
from journeys.rules.dates import Calendar
from journeys.rules.definition.schema import Field
from journeys.rules.numbers import Span, find_numbers

EMAIL = re.compile(
    r"(?<![a-z0-9._%+'-])[a-z0-9._%+'-]{1,64}@(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}(?![a-z0-9@-])"
)
LETTER = rf"(?![{UNSPACED}])[^\W_]"
PATTERN_SECONDS = 0.05
Complaint = tuple[str, Any]  # a phrase's name, and the limit that it mentions


@functools.lru_cache(maxsize=8192)
def _fold_letter(letter: str) -> str:
    base = unicodedata.normalize("NFD", letter)[0] if letter < "\u0530" else letter
    return {"’": "'", "\n": " "}.get(letter, base.lower()[0])


def fold(text: str) -> str:
    """Without case or accents, and of the same length, so that a place in it is a place in the text."""
    return "".join(map(_fold_letter, text))


@dataclass(frozen=True)
class Message:
    original: str
    today: date
    language: str = ""
    familiar: frozenset[str] = frozenset()  # the content words of the journey and its open question

    @functools.cached_property
    def text(self) -> str:
        return unicodedata.normalize("NFKC", self.original[:4000]).strip()

    @functools.cached_property
    def folded(self) -> str:
        return fold(self.text)


def typed(field: Field, value: Any) -> Any:
    """An author's or a tool's value as the field's type, or None."""
    with contextlib.suppress(ValueError, TypeError, OverflowError):
        if field.type in ("integer", "number"):
            number = float(value)
            whole = math.isfinite(number) and number == int(number)
            return (
                int(number) if whole else number if field.type == "number" and math.isfinite(number) else None
            )
        if field.type == "boolean":
            return {"true": True, "yes": True, "false": False, "no": False}.get(str(value).lower())
        return date.fromisoformat(value).isoformat() if field.type == "date" else value
    return None


def bound(field: Field, limit: Any, today: date = date.min) -> Any:
    if field.type == "date":
        return today.isoformat() if limit == "today" else typed(field, limit)
    return typed(Field(type="number"), limit)


def fits_pattern(field: Field, value: Any) -> bool:
    try:
        return not field.pattern or bool(regex.fullmatch(field.pattern, str(value), timeout=PATTERN_SECONDS))
    except (TimeoutError, regex.error):
        return False


def complaint(field: Field, value: Any, today: date) -> Complaint | None:
    """Why a value cannot be the field's, if it cannot."""
    if typed(field, value) is None or not fits_pattern(field, value):
        return "invalid", None
    if field.choices and value not in [typed(field, each) for each in field.choices]:
        return "not_listed", list(field.choices)[:20]
    is_text = field.type in ("string", "email")
    size = len(value) if is_text else value
    low, high = (
        ("too_short", "too_long")
        if is_text
        else ("too_early", "too_late")
        if field.type == "date"
        else ("too_low", "too_high")
    )
    if (least := bound(field, field.min, today)) is not None and size < least:
        return low, least
    if (most := bound(field, field.max, today)) is not None and size > most:
        return high, most
    return None


def bounded(phrase: str) -> str:
    """A pattern for a folded phrase as whole words, in scripts that have them."""
    before = f"(?<!{LETTER})" if re.match(LETTER, phrase[:1]) else ""
    after = f"(?!{LETTER})" if re.match(LETTER, phrase[-1:]) else ""
    return before + r"[\s_-]+".join(map(re.escape, re.split(r"[\s_-]+", phrase))) + after


@functools.lru_cache(maxsize=1024)
def _spellings(listed: tuple[tuple[str, str], ...]) -> list[tuple[str, str, str]]:
    """Each way to write a listed value, the longest first: its first word, its folded form, and the value."""
    folded = {
        fold(unicodedata.normalize("NFKC", spelling)).strip(): value for spelling, value in reversed(listed)
    }
    return [
        (re.split(r"[\s_-]", each)[0], each, folded[each])
        for each in sorted(folded, key=len, reverse=True)
        if each
    ]


def listed_spans(field: Field, folded: str) -> Iterator[Span]:
    pairs = [
        (spelling, value)
        for listing in (field.choices, field.suggestions)
        for value in listing
        for spelling in [value, *(listing[value] if isinstance(listing, dict) else ())]
    ]
    for first, spelling, value in _spellings(tuple(pairs)):
        if first in folded and not (
            field.type in ("integer", "number") and typed(field, spelling) is not None
        ):
            plural = f"|{bounded(spelling + 's')}" if len(spelling) > 2 and spelling.isascii() else ""
            for match in list(re.finditer(bounded(spelling) + plural, folded)):
                contraction = folded[max(0, match.start() - 1) : match.start()] == "'"  # the m of I'm
                if not (contraction and len(spelling) < 3):
                    yield Span(
                        *match.span(),
                        (typed(field, value),),
                        weak=spelling in ("a", "i", "it", "no", "in", "us", "me"),
                    )
                    folded = blank(folded, *match.span())


def pattern_spans(field: Field, text: str) -> Iterator[Span]:
    inner = field.pattern.removeprefix("^").removesuffix("$")
    with contextlib.suppress(TimeoutError, regex.error):
        for match in regex.finditer(
            rf"(?<![A-Za-z0-9])(?:{inner})(?![A-Za-z0-9])", text, regex.I, timeout=PATTERN_SECONDS
        ):
            forms = [
                form
                for form in (match[0], match[0].upper(), match[0].lower())
                if form and fits_pattern(field, form)
            ]
            if forms:  # a pattern without digits matches too much ordinary text to be trusted unasked
                yield Span(*match.span(), (forms[0].strip(),), weak=not re.search(r"\d", match[0]))


def typed_spans(field: Field, message: Message, folded: str, comma_decimals: bool) -> list[Span]:
    """Where `folded`, a message with parts blanked out, holds something of the field's type."""
    if field.type == "email":
        return [
            Span(*m.span(), (message.text[m.start() : m.end()].lstrip("'"),)) for m in EMAIL.finditer(folded)
        ]
    if field.type == "date":
        latest = bound(field, field.max, message.today)
        return Calendar(message.today, past=bool(latest) and latest <= message.today.isoformat()).find(folded)
    return find_numbers(folded, comma_decimals) if field.type in ("integer", "number") else []


def blank(text: str, start: int, end: int) -> str:
    return text[:start] + "\x1f" * (end - start) + text[end:]
