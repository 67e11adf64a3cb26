"""Choices, options and suggestions: by their words, or by their place in the list."""

import functools
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from pydantic import JsonValue

from journeys.rules.fields.checks import coerce_one, is_free_text, options_of
from journeys.rules.fields.grammar import matches
from journeys.rules.fields.message import CARRYING, POLITE, Message, parse
from journeys.rules.fields.records import Slot, Span
from journeys.rules.language.files import Phrase
from journeys.rules.language.text import words

COMMON = CARRYING | {"small", "function", "yes", "no", "negation", "and", "or"}
Spelling = tuple[str, JsonValue]


def _spellings(slot: Slot) -> Sequence[Spelling]:
    """Each way to write each listed value."""
    if slot.options is not None:
        labels = [(option.label, option.value) for option in slot.options]
        return labels + [(str(value), value) for _, value in labels if isinstance(value, str | int | float)]
    return _typed(slot.field.type, slot.field.spellings)


@functools.lru_cache(maxsize=256)
def _typed(kind: str, spellings: tuple[tuple[str, str], ...]) -> Sequence[Spelling]:
    return [(spelling, coerce_one(kind, value)) for spelling, value in spellings]


class Listed(NamedTuple):
    positions: dict[Phrase, list[int]]  # among the spellings
    sizes: set[int]  # of the phrases, in words


@functools.lru_cache(maxsize=256)
def _index(spellings: tuple[str, ...]) -> Listed:
    index = defaultdict(list)
    for position, spelling in enumerate(spellings):
        for phrase in {words(spelling), words(re.sub(r"(?<=[^\W\d])['-](?=[^\W\d])", "", spelling))}:
            index[phrase].append(position)
    return Listed(dict(index), {len(phrase) for phrase in index} - {0})


def distinct(values: Iterable[JsonValue]) -> tuple[JsonValue, ...]:
    listed = list(values)  # not all can be put in a set
    return tuple(value for index, value in enumerate(listed) if value not in listed[:index])


def listed_spans(slot: Slot, message: Message, typed: list[Span]) -> Iterator[Span]:
    """`typed` has the message's numbers, dates and times: "nine" is the choice "9"."""
    spellings = _spellings(slot)
    if not spellings:
        return
    index, sizes = _index(tuple(map(itemgetter(0), spellings)))
    endings = []
    if not is_free_text(slot):
        endings = [ending for each in message.languages for ending in each.endings]
    for size in sizes:
        for start in range(len(message.words) - size + 1):
            written = message.words[start : start + size]
            phrase = written
            if endings and written not in index:
                phrase = _without_ending(written, endings, index)
            if phrase in index:
                hits = [spellings[position] for position in index[phrase]]
                yield from _listed_span(message, range(start, start + size), hits, phrase != written)
    if slot.field.type != "string":
        return
    for span in typed:
        values = [spellings[at][1] for value in span.values for at in index.get(words(str(value)), ())]
        if values and not span.unit:
            yield span._replace(values=distinct(values), sure=span.sure and len(span.values) == 1)


def _without_ending(phrase: Phrase, endings: list[str], listed: Container[Phrase]) -> Phrase:
    """The listed phrase of which this is a plural, or else the phrase itself."""
    last = phrase[-1]
    for ending in endings:
        if last.endswith(ending) and len(last) - len(ending) > 2:
            singular = (*phrase[:-1], last.removesuffix(ending))
            if singular in listed:
                return singular
    return phrase


def _listed_span(message: Message, part: range, hits: list[Spelling], is_inflected: bool) -> Iterator[Span]:
    written = message.written(part)
    hits = [hit for hit in hits if hit[0] == written] or hits
    is_other_name = is_inflected and written.istitle() and hits[0][0].istitle()  # Williams is not William
    is_common = len(part) == 1 and message.has(part.start, *COMMON)
    # The "a" of "a hoodie" is not the grade A.
    if not is_common or part.stop == len(message) or message.has(part.stop, "and", "or", *POLITE):
        yield Span(part, distinct([value for _, value in hits]), sure=not is_other_name, weak=is_common)


def position_spans(message: Message) -> Iterator[Span]:
    """ "The second one" is 2, and "the last one" is -1."""
    for part, parts in matches(message, "pick"):
        yield Span(part, (int(parts.get("position", -1)),))


def picked_spans(slot: Slot, message: Message) -> Iterator[Span]:
    """The ways to pick from a list that has just been offered: by place, or all at once."""
    options = options_of(slot)
    values = [option.value for option in options]
    places = {-1: len(values)} | {place: place for place in range(1, len(values) + 1)}
    for span in position_spans(message):
        if place := places.get(int(str(span.values[0]))):
            # Among "second class" and "first class", "the first" is not a place in the list.
            is_label = any(any(position_spans(parse(each.label, message.locale))) for each in options[:30])
            yield Span(span.tokens, (values[place - 1],), sure=not is_label, weak=True)
    for index in message.find("all", "both"):
        if slot.field.many and (message.has(index, "all") or len(values) == 2):
            yield Span(message.phrases[index], (values,), weak=True)


def mistyped_spans(slot: Slot, message: Message) -> Iterator[Span]:
    """A guess at the choice that is one slip of the finger away from a long word."""
    for index, word in enumerate(message.words):
        if len(word) > 4 and word.isalpha() and not message.kinds[index]:
            from rapidfuzz.distance import OSA

            near = [value for text, value in _spellings(slot) if OSA.distance(word, text.lower()) == 1]
            if near:
                yield Span(range(index, index + 1), distinct(near), sure=False, weak=True)
