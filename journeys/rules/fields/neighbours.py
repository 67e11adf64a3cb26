"""Whether the words around a value let it stand, or deny it, qualify it, or make it part of something longer."""

import regex

from journeys.rules.fields.checks import family_of, is_free_text
from journeys.rules.fields.cues import cues_of, word_forms
from journeys.rules.fields.message import Message
from journeys.rules.fields.places import Place
from journeys.rules.fields.records import Slot, Span
from journeys.rules.language.text import LETTER

# x-large, A1001-7, 7:30, 20%, O+ and the m of I'm
JOINED_BEFORE = regex.compile(rf"(?r)(?:(?:{LETTER}|\d)[-/+_@.]?|\d[,':]|[+~<>≤≥])$")
JOINED_AFTER = regex.compile(rf"[-/_@.']?(?:{LETTER}|\d)|(?<=\d)[,:]\d|[-+%*^°²³]")


def is_negated(message: Message, place: Place, places: list[Place]) -> bool:
    """In "blue not red", the negation belongs to the value that follows it."""
    if not message.find("negation", "rejecting", "wrong"):
        return False
    clause = range(message.clause(place.start).start, message.clause(place.stop - 1).stop)
    last_value = max(other.start for other in places if other.start in clause and other.rivals)
    for index in clause:
        if message.has(index, "negation", "rejecting") and not place.stop <= index < last_value:
            return True
    return message.has(message.skip(place.stop, {"is"}), "wrong")


def _is_joined(message: Message, place: Place) -> bool:
    first = message.tokens[place.start]
    last = message.tokens[place.stop - 1]
    if len(first.word) < 3 and regex.search(r"(?r)\p{L}'$", message.text, endpos=first.start):
        return True
    if JOINED_BEFORE.search(message.text, endpos=first.start) and not message.is_unspaced(place.start):
        return True
    return bool(JOINED_AFTER.match(message.text, last.end)) and not message.is_unspaced(place.stop - 1)


class Neighbours:
    """The words around the values that one slot could take."""

    def __init__(self, message: Message, slot: Slot, places: list[Place], familiar: frozenset[str]) -> None:
        self.message = message
        self.slot = slot
        self.family = family_of(slot)
        self.cues = cues_of(slot, message.locale)
        self.places = places
        self.familiar = familiar

    def allow(self, place: Place, span: Span) -> Span | None:
        """The span if it stands, less sure if need be."""
        message = self.message
        if not span.values or is_negated(message, place, self.places) or _is_joined(message, place):
            return None
        for index in (message.skip(place.start - 1, {"article"}, -1), place.start - 1, place.stop):
            is_qualifier = message.has(index, "qualifier", f"{self.family}_qualifier")
            is_asked_for = message.word(index) in self.cues.text.words  # "by Friday" answers "By when?"
            way = "to" if index == place.stop else self.cues.direction  # "Monday until Friday"
            if is_qualifier and not (is_asked_for or message.has(index, way)):
                return None
        if place.is_number or self.family in ("date", "time"):
            beside = [each for each in self.places if each.stop == place.start or each.start == place.stop]
            if any(each.is_number and each.rivals.keys() <= {self.slot.name} for each in beside):
                return None  # "two fifty"
        if place.is_number:
            if span.unit:
                return span
            return self._bare_number(place, span)
        if self.family == "string":
            return self._label(place, span)
        return span

    def _is_unrelated(self, index: int) -> bool:
        """Whether a token is a word that is neither a value, nor the slot's own, nor in a word list."""
        message = self.message
        word = message.word(index)
        return word[:1].isalnum() and not (message.is_listed(index) or self.cues.has(word))

    def _is_unknown(self, index: int) -> bool:
        """Whether a word is unrelated, and not in the author's examples either."""
        return self._is_unrelated(index) and self.familiar.isdisjoint(word_forms(self.message, index))

    def _bare_number(self, place: Place, span: Span) -> Span | None:
        message = self.message
        before = place.start - 1
        after = message.skip(place.stop, {"counter"})
        if self.family != "number":
            return None if self._is_unknown(after) else span
        is_moment = message.has(before, "time_sign", "date_sign")
        if is_moment or self._is_unknown(before) or self._is_unknown(after):
            return None
        # "3 pizzas" gives a quantity, but "3 rooms" does not give the number of guests.
        if self._is_unrelated(after) and self.cues.units:
            return None
        if self._is_unrelated(after) or message.has(after, "value"):
            return span._replace(sure=span.sure and self.cues.text.mentions("quantity"))
        return span._replace(sure=span.sure and not self._is_unrelated(before))  # "table 12"

    def _label(self, place: Place, span: Span) -> Span | None:
        """York is not in "New York", and Alice is only the beginning of "Alice Johnson"."""
        message = self.message
        if self._is_unknown(place.start - 1) and not message.is_unspaced(place.start):
            return None
        others = {each.start for each in self.places}
        stop = place.stop
        while self._is_unknown(stop) and message.is_capitalised(stop) and stop not in others:
            stop += 1
        if stop == place.stop:  # "my family" may not be the choice Family
            is_owned = message.has(place.start - 1, "possessive")
            is_explained = message.word(place.start - 1) in self.familiar or self.cues.has(message.word(stop))
            return span._replace(sure=span.sure and (is_explained or not is_owned))
        longer = range(place.start, stop)
        if not is_free_text(self.slot):
            return None
        return Span(longer, (message.written(longer),), sure=False)
