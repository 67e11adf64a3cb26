"""The values in a message that starts a journey."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from journeys.rules import commands, fields
from journeys.rules.commands import Command, Source
from journeys.rules.context import Context
from journeys.rules.fields import Reading, flat, vocabulary
from journeys.rules.understanding.forks import has_question_mark

PROPER_NAME = re.compile(r"(?<=[a-z] )(?!I\b)[A-Z\d]\w*")


def values_in(reading: Reading, source: Source, journey: str = "") -> Iterator[Command]:
    for found in reading.found:
        if found.ambiguous:
            yield commands.UnclearValue(source, found.name, found.values, journey)
        else:
            yield from (
                commands.SetField(source, found.name, value, journey) for value in found.values or [None]
            )
    yield from (commands.ClearField(source, name) for name in reading.wrong)


@functools.lru_cache(maxsize=1024)
def read_examples(*examples: str) -> tuple[frozenset[str], frozenset[str]]:
    """Their words, and each of them flattened."""
    return vocabulary(*examples), frozenset(map(flat, examples))


@dataclass(frozen=True)
class OpeningValues:
    commands: list[Command]
    reading: Reading
    whole: bool  # there is nothing more in the message for a model to find


def read_opening(context: Context, slug: str, text: str) -> OpeningValues:
    slots = context.opening_slots(slug)
    familiar, examples = read_examples(*context.release.journey_texts.get(slug, []))
    reading = fields.read_message(text, list(slots.values()), context.locale, familiar=familiar)
    is_example = flat(text) in examples
    is_meant = is_example or not has_question_mark(text) or fields.is_polite_request(text, context.locale)
    whole = reading.whole or is_example
    source = Source.READER if whole and is_meant else Source.PARTIAL
    found = list(values_in(reading, source, slug))
    # A word of an example may itself be a value, as "Paris" is in "the weather in Paris".
    unread = [
        name for name in PROPER_NAME.findall(text) if not any(name in each.words for each in reading.found)
    ]
    return OpeningValues(found, reading, whole and not (unread and len(reading.found) < len(slots)))
