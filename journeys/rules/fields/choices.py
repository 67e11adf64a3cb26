"""Choices, options and suggestions: by their words, or by their place in the list."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pydantic import JsonValue

from journeys.rules.fields.checks import coerce_one, is_free_text, options_of
from journeys.rules.fields.grammar import matches
from journeys.rules.fields.message import CARRYING, POLITE, Message, parse
from journeys.rules.fields.records import Slot, Span
from journeys.rules.language.files import Phrase
from journeys.rules.language.text import words

COMMON = CARRYING | {"small", "function", "yes", "no", "negation", "and", "or"}
Spelling = tuple[str, JsonValue]


def _spellings(slot: Slot) -> list[Spelling]:
    """Each way to write each listed value."""
    if slot.options is not None:
        plain = [option for option in slot.options if isinstance(option.value, str | int | float)]
        return [(each.label, each.value) for each in slot.options] + [
            (str(each.value), each.value) for each in plain
        ]
    return [
        (spelling, coerce_one(slot.field.type, value))
        for listing in (slot.field.choices, slot.field.suggestions)
        for value in listing
        for spelling in [value, *(listing[value] if isinstance(listing, dict) else ())]
    ]


@functools.lru_cache(maxsize=256)
def _index(spellings: tuple[str, ...]) -> dict[Phrase, list[int]]:
    index = defaultdict(list)
    for position, spelling in enumerate(spellings):
        for phrase in {words(spelling), words(re.sub(r"(?<=[^\W\d])['-](?=[^\W\d])", "", spelling))}:
            index[phrase].append(position)
    return dict(index)


def distinct(values: list[JsonValue]) -> tuple[JsonValue, ...]:
    return tuple(value for index, value in enumerate(values) if value not in values[:index])


def listed_spans(slot: Slot, message: Message, typed: list[Span]) -> Iterator[Span]:
    """`typed` has the message's numbers, dates and times: "nine" is the choice "9"."""
    spellings = _spellings(slot)
    index = _index(tuple(spelling for spelling, _ in spellings))
    endings = [ending for each in message.languages for ending in each.endings if not is_free_text(slot)]
    for size in {len(phrase) for phrase in index} - {0}:
        for start in range(len(message) - size + 1):
            *head, last = message.words[start : start + size]
            for stem in [last, *(last.removesuffix(each) for each in endings if len(last) - len(each) > 2)]:
                if hits := [spellings[position] for position in index.get((*head, stem), ())]:
                    yield from _listed_span(
                        message, range(start, start + size), hits, is_inflected=stem != last
                    )
                    break
    for span in typed if index and slot.field.type == "string" else ():
        values = [spellings[at][1] for value in span.values for at in index.get(words(str(value)), ())]
        if values and not span.unit:
            yield replace(span, values=distinct(values), sure=span.sure and len(span.values) == 1)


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
    """The ways to pick from a list that has just been offered: by place, all at once, or with a slip of the finger."""
    options = options_of(slot)
    values = [option.value for option in options]
    for span in position_spans(message):
        place = int(str(span.values[0]))
        # Among "second class" and "first class", "the first" is not a place in the list.
        is_label = any(any(position_spans(parse(each.label, message.locale))) for each in options[:30])
        if values and place <= len(values):
            yield replace(
                span, values=(values[place - 1 if place > 0 else -1],), sure=not is_label, weak=True
            )
    for index in message.find("all", "both") if slot.field.many and values else ():
        if message.has(index, "all") or len(values) == 2:
            yield Span(message.phrases[index], (values,), weak=True)
    unknown = [
        index for index, word in enumerate(message.words) if not message.kinds[index] and len(word) > 4
    ]
    if len(unknown) == 1 and options and message.words[unknown[0]].isalpha():
        from rapidfuzz.distance import OSA

        typo = message.words[unknown[0]]
        near = [
            value for text, value in _spellings(slot) if OSA.distance(typo, text.lower(), score_cutoff=1) == 1
        ]
        if near:
            yield Span(range(unknown[0], unknown[0] + 1), distinct(near), sure=False, weak=True)
