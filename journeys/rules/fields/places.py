"""The places in a message that hold a value, each with the slots that could take it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from journeys.rules.definition.schema import Field
from journeys.rules.fields import choices, codes, dates, free_text, numbers
from journeys.rules.fields.checks import NUMERIC, is_free_text
from journeys.rules.fields.message import Message
from journeys.rules.fields.records import Slot, Span

ANY_DATE = Slot("", Field(type="date"))


@dataclass
class Place:
    start: int
    stop: int
    rivals: dict[str, Span] = field(default_factory=dict)  # by slot; none for a date where no slot takes one
    is_number: bool = False


def _spans(slot: Slot, message: Message, typed: list[Span], is_asked: bool) -> Iterator[Span]:
    kind = slot.field.type
    yield from choices.listed_spans(slot, message, typed)
    if kind in NUMERIC:
        measured = (numbers.in_units_of(slot, span, message) for span in numbers.number_spans(message))
        yield from filter(None, measured)
    elif kind == "date":
        spans = list(dates.date_spans(slot, message))
        yield from spans
        if is_asked and all(span.weak for span in spans):
            yield from dates.guess_date(message)
    elif kind == "time":
        yield from dates.time_spans(message)
    elif kind == "email":
        yield from codes.email_spans(message)
    elif kind == "phone":
        yield from codes.phone_spans(message)
    elif kind == "name":
        yield from free_text.name_spans(slot, message, is_asked)
    elif slot.field.pattern:
        yield from codes.pattern_spans(slot, message)
    if is_asked:
        yield from choices.picked_spans(slot, message)


def find_places(message: Message, slots: Sequence[Slot], asked: str) -> list[Place]:
    """Where places overlap the longest wins, even one that no slot takes: the 3 of "May 3" counts nothing."""
    counts = list(numbers.number_spans(message))
    typed = list(counts)
    if len(message) > 1 or any(slot.options or slot.field.choices for slot in slots):
        typed += [
            *dates.date_spans(ANY_DATE, message),
            *dates.time_spans(message),
            *codes.email_spans(message),
        ]
    typed = [span for span in typed if not span.weak]
    rivals: dict[tuple[int, int], dict[str, Span]] = defaultdict(dict, {(s.start, s.stop): {} for s in typed})
    for slot in slots:
        for span in _spans(slot, message, typed, slot.name == asked):
            if span.values or not span.weak:
                rivals[span.start, span.stop].setdefault(slot.name, span)
    texts = [slot for slot in slots if is_free_text(slot) or slot.field.type == "name"]
    for slot in texts:
        is_only_text = sum(each.value is not None for each in texts) == 1
        for span in free_text.amended_spans(slot, message, is_only_text):
            holds_value = any(span.start <= start and taken for (start, _), taken in rivals.items())
            is_name = message.is_capitalised(span.stop - 1) and not rivals[span.start, span.stop]
            if is_name or not holds_value:
                rivals[span.start, span.stop][slot.name] = span
    places: list[Place] = []
    numeric = {(span.start, span.stop) for span in counts}
    for start, stop in sorted(rivals, key=lambda pair: (pair[0] - pair[1], not rivals[pair], pair[0])):
        phrase = message.phrases[start]
        is_idiom = stop <= phrase.stop and stop - start < len(phrase)  # the "one" of "one moment"
        if not is_idiom and all(stop <= other.start or other.stop <= start for other in places):
            places.append(Place(start, stop, rivals[start, stop], (start, stop) in numeric))
    return sorted(places, key=lambda place: place.start)
