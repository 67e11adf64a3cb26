"""The places in a message that hold a value, each with the slots that could take it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from journeys.rules.definition.schema import Field
from journeys.rules.fields import choices, codes, dates, free_text, numbers
from journeys.rules.fields.checks import NUMERIC, takes_any_words
from journeys.rules.fields.message import Message
from journeys.rules.fields.records import Slot, Span

ANY_DATE = Slot("", Field(type="date"))


class Place(NamedTuple):
    start: int
    stop: int
    rivals: dict[str, Span]  # by slot; empty for a date in a journey that takes none
    is_number: bool

    @property
    def tokens(self) -> range:
        return range(self.start, self.stop)


def _spans(slot: Slot, message: Message, counts: list[Span], is_asked: bool) -> Iterator[Span]:
    if slot.hidden:
        for index, word in enumerate(message.words):
            if word in slot.hidden:
                yield Span(range(index, index + 1), (word,), sure=slot.hidden[word])
    if slot.field.sensitive:
        return
    match slot.field.type:
        case kind if kind in NUMERIC:
            yield from filter(None, (numbers.in_units_of(slot, span, message) for span in counts))
        case "date":
            spans = list(dates.date_spans(slot, message))
            yield from spans
            if is_asked and all(span.weak for span in spans):
                yield from dates.guess_date(message)
        case "time":
            yield from dates.time_spans(message)
        case "email":
            yield from codes.email_spans(message)
        case "phone":
            yield from codes.phone_spans(message)
        case "name":
            yield from free_text.name_spans(slot, message, is_asked)
        case _ if slot.field.pattern:
            yield from codes.pattern_spans(slot, message)
    if is_asked and (slot.options or slot.field.choices):
        yield from choices.picked_spans(slot, message)
        yield from choices.mistyped_spans(slot, message)


def find_places(message: Message, slots: Sequence[Slot], asked: str) -> list[Place]:
    """Where places overlap the longest wins, even one that no slot takes: the 3 of "May 3" counts nothing."""
    counts = [span for span in numbers.number_spans(message) if not _is_pronoun(message, span, slots)]
    typed = [
        *counts,
        *dates.date_spans(ANY_DATE, message),
        *dates.time_spans(message),
        *codes.email_spans(message),
    ]
    typed = [span for span in typed if not span.weak]
    rivals: dict[range, dict[str, Span]] = defaultdict(dict, {span.tokens: {} for span in typed})
    for slot in slots:
        for span in [
            *choices.listed_spans(slot, message, typed),
            *_spans(slot, message, counts, slot.name == asked),
        ]:
            rivals[span.tokens].setdefault(slot.name, span)
    texts = [slot for slot in slots if takes_any_words(slot)]
    is_only_text = sum(each.value is not None for each in texts) == 1
    for slot in texts:
        for span in free_text.amended_spans(slot, message, is_only_text):
            holds_a_value = any(part.start in span.tokens for part in rivals if rivals[part])
            if not holds_a_value or (message.is_capitalised(span.tokens[-1]) and not rivals[span.tokens]):
                rivals[span.tokens][slot.name] = span
    numeric = {span.tokens for span in counts}
    places = []
    claimed: set[int] = set()
    for part in sorted(rivals, key=lambda part: (-len(part), not rivals[part], part.start)):
        phrase = message.phrases[part.start]
        is_idiom = part.stop <= phrase.stop and len(part) < len(phrase)  # the "one" of "one moment"
        if not is_idiom and claimed.isdisjoint(part):
            places.append(Place(part.start, part.stop, rivals[part], part in numeric))
            claimed.update(part)
    return sorted(places, key=lambda place: place.start)


def _is_pronoun(message: Message, span: Span, slots: Sequence[Slot]) -> bool:
    """Whether a number is the "one" of "that one" or "the red one"."""
    start = span.tokens.start
    if len(span.tokens) > 1 or not message.has(start, "pronoun"):
        return False
    labels = (label for slot in slots for label in choices.listed_spans(slot, message, []))
    return message.has(start - 1, "pointing") or any(label.tokens.stop == start for label in labels)
