"""Giving the values in a message to their slots, and telling whether that accounts for all of it."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import regex
from pydantic import JsonValue

from journeys.rules.fields.checks import NUMERIC, is_free_text, problem_with
from journeys.rules.fields.choices import distinct
from journeys.rules.fields.cues import cues_of, word_forms
from journeys.rules.fields.free_text import as_listed
from journeys.rules.fields.message import CARRYING, DOUBTING, Message, parse
from journeys.rules.fields.places import Place, find_places
from journeys.rules.fields.records import Found, Locale, Reading, Slot, Span
from journeys.rules.fields.replies import is_denied, is_familiar, read_yes_no
from journeys.rules.language.text import LETTER

# What makes a value part of something longer: x-large, A1001-7, 7:30, 20%, O+.
JOINED_BEFORE = regex.compile(rf"(?r)(?:(?:{LETTER}|\d)[-/+_@.:]?|\d[,']|[+~<>≤≥])$")
JOINED_AFTER = regex.compile(rf"[-/_@.']?(?:{LETTER}|\d)|[,:]\d|[-+%*^°²³]")


def read_value(slot: Slot, text: str, locale: Locale) -> tuple[JsonValue, ...]:
    """A text as one whole value: none, one, or several if it is ambiguous. Limits are not checked."""
    if slot.field.type == "boolean":
        answer = read_yes_no(text, locale)
        return (answer.answer,) if answer and answer.whole else ()
    if is_free_text(slot):
        message = parse(text, locale)
        listed = as_listed(slot, message, 0, len(message))
        value = text.strip() if listed == message.text else listed
        return ([value] if slot.field.many else value,) if value else ()
    reading = read_message(text, [slot], locale, asked=slot.name)
    return reading.found[0].values if reading.whole and reading.found else ()


def read_message(
    text: str, slots: Sequence[Slot], locale: Locale, asked: str = "", familiar: frozenset[str] = frozenset()
) -> Reading:
    readable = [slot for slot in slots if slot.field.type != "boolean"]
    return Reader(parse(text, locale), readable, asked, familiar).read()


class Reader:
    def __init__(self, message: Message, slots: Sequence[Slot], asked: str, familiar: frozenset[str]) -> None:
        self.message = message
        self.slots = {slot.name: slot for slot in slots}
        self.cues = {slot.name: cues_of(slot, message.locale) for slot in slots}
        self.asked = asked
        self.familiar = familiar
        self.places = find_places(message, slots, asked)
        self.in_values = {
            at for place in self.places if place.rivals for at in range(place.start, place.stop)
        }
        self.is_changing = bool(self.find("changing"))
        self.is_correcting = self.is_changing or bool(self.find("correcting", "meant", "no", "wrong"))
        self.taken: dict[str, list[Span]] = {}
        self.denied: list[str] = []  # slots whose present value the message denies

    def has(self, index: int, *kinds: str) -> bool:
        """As Message.has, but the "not" of the choice "not wanted" is no negation."""
        return index not in self.in_values and self.message.has(index, *kinds)

    def find(self, *kinds: str) -> list[int]:
        return [index for index in self.message.find(*kinds) if index not in self.in_values]

    def read(self) -> Reading:
        for place in self.places:
            spans = {name: self._standing(place, name, span) for name, span in place.rivals.items()}
            place.rivals = {name: span for name, span in spans.items() if span}
        self._assign()
        if self._unaccounted(doubts_too=False):  # a weak value counts only where nothing else is said
            self.taken = {
                name: [span for span in spans if not span.weak] for name, spans in self.taken.items()
            }
        found = tuple(filter(None, map(self._combine, list(self.taken))))
        leftover = self._unaccounted()
        sure = all(span.sure for spans in self.taken.values() for span in spans)
        objections = [at for at in self.find("wrong", "changing", "meant") if not is_denied(self.message, at)]
        wrong = [*self.denied, *(self._called_wrong(bool(found)) if objections else ())]
        wrong = [name for name in dict.fromkeys(wrong) if not self.taken.get(name)]
        runs = itertools.groupby(enumerate(leftover), lambda pair: pair[1] - pair[0])
        groups = [[index for _, index in run] for _, run in runs]
        return Reading(
            found=found,
            wrong=tuple(wrong),
            objects=bool(objections or self.denied),
            whole=sure and not (leftover or wrong or self.message.is_cut or (objections and not found)),
            leftover=" ".join(self.message.written(group[0], group[-1] + 1) for group in groups),
        )

    # Whether a value stands

    def _standing(self, place: Place, name: str, span: Span) -> Span | None:
        """The span, unless the words around it deny it, qualify it, or make it part of something longer."""
        message = self.message
        slot = self.slots[name]
        if not span.values or self._is_joined(place):
            return None
        if self._is_negated(place):
            if slot.value in span.values:
                self.denied.append(name)
            return None
        before = message.skip(place.start - 1, {"article"}, -1)
        for index in (before, place.start - 1, place.stop):
            is_asked_for = message.word(index) in self.cues[name].text.words or self._points_by_way(
                index, name
            )
            if self.has(index, "qualifier", f"{self._family(name)}_qualifier") and not is_asked_for:
                return None
        if span.weak:
            is_pointed_at = self.has(place.start - 1, f"{slot.field.type}_sign") or self._pointers(
                place, [name]
            )
            is_expected = name == self.asked or (self.is_correcting and slot.value is not None)
            if is_pointed_at and slot.field.type in ("date", "time"):
                span = replace(span, weak=False)
            elif not (is_expected or is_pointed_at):
                return None
        if place.is_number and slot.field.type in NUMERIC:
            return self._standing_number(place, name, span)
        if self._family(name) in ("date", "time") or place.is_number:
            return None if self._counts_something(place, name) else span
        return self._standing_label(place, name, span) if self._family(name) == "string" else span

    def _family(self, name: str) -> str:
        kind = self.slots[name].field.type
        return "number" if kind in NUMERIC else kind

    def _is_joined(self, place: Place) -> bool:
        message = self.message
        before = message.text[: message.tokens[place.start].start]
        after = message.text[message.tokens[place.stop - 1].end :]
        if before.endswith("'") and before[-2:-1].isalpha() and len(message.words[place.start]) < 3:
            return True  # the m of I'm
        is_labelled = before.endswith(":") and before[-2:-1].isalpha()
        joined_before = JOINED_BEFORE.search(before) and not (is_labelled or message.is_unspaced(place.start))
        is_listing = after.startswith(",") and not message.words[place.stop - 1][-1].isdecimal()
        joined_after = JOINED_AFTER.match(after) and not (is_listing or message.is_unspaced(place.stop - 1))
        return bool(joined_before or joined_after)

    def _is_negated(self, place: Place) -> bool:
        """In "blue not red", the negation belongs to the value that follows it."""
        later = [other.start for other in self.places if other.rivals and other.start >= place.stop]
        clause = range(self.message.clause(place.start).start, self.message.clause(place.stop - 1).stop)
        for index in clause:
            is_anothers = any(index < start < clause.stop for start in later) and index >= place.stop
            if self.has(index, "negation", "rejecting") and not is_anothers:
                return True
        return self.has(self.message.skip(place.stop, {"is"}), "wrong")

    def _is_strange(self, index: int, name: str, familiar: bool = True) -> bool:
        """Whether a token is a word or number that neither the slot nor the small talk explains."""
        word = self.message.word(index)
        if not word[:1].isalnum() or index in self.in_values or self.cues[name].has(word):
            return False
        if familiar and not self.familiar.isdisjoint(word_forms(word, self.message)):
            return False
        return not self.message.kinds[index] - {"talk", "surname", "title"}

    def _counts_something(self, place: Place, name: str) -> bool:
        """Whether a number stands next to this place, or a bare number has an unknown word after it."""
        beside = [other for other in self.places if place.start == other.stop or place.stop == other.start]
        if any(other.is_number and other.rivals.keys() <= {name} for other in beside):
            return True
        return place.is_number and self._is_strange(place.stop, name)

    def _standing_number(self, place: Place, name: str, span: Span) -> Span | None:
        message = self.message
        before = place.start - 1
        is_pronoun = message.has(place.start, "pronoun") and (
            before in self.in_values or self.has(before, "pointing")
        )
        if is_pronoun:
            self.in_values.discard(place.start)
            return None
        if span.unit:
            return span
        after = message.skip(place.stop, {"counter"})
        if self.has(before, "time_sign", "date_sign") or self._counts_something(place, name):
            return None
        if self._is_strange(before, name) or self._is_strange(after, name):
            return None
        # "3 pizzas" gives a quantity, but "3 rooms" does not give the number of guests.
        if self._is_strange(after, name, familiar=False) and self.cues[name].units:
            return None
        if self._is_strange(after, name, familiar=False) or after in self.in_values:
            return replace(span, sure=span.sure and "quantity" in self.cues[name].topics)
        return replace(span, sure=span.sure and not self._is_strange(before, name, familiar=False))  # "table 12"

    def _standing_label(self, place: Place, name: str, span: Span) -> Span | None:
        """York is not in "New York", and Alice is only the beginning of "Alice Johnson"."""
        message = self.message
        if self._is_strange(place.start - 1, name) and not message.is_unspaced(place.start):
            return None
        stop = place.stop
        while self._is_strange(stop, name) and message.is_capitalised(stop):
            if any(other.start == stop for other in self.places):
                break
            stop += 1
        if stop == place.stop:
            return span
        if is_free_text(self.slots[name]):
            return Span(place.start, stop, (message.written(place.start, stop),), sure=False)
        return None

    # Whose value it is

    def _before(self, place: Place) -> int:
        """The word that leads to a place: the "to" of "to the airport"."""
        index = place.start - 1
        while self.has(index, "article", "date_sign", "time_sign") and not self.has(index, "from", "to"):
            index -= 1
        return index

    def _points_by_way(self, index: int, name: str) -> bool:
        return self.has(index, self.cues[name].direction)

    def _pointers(self, place: Place, names: Sequence[str]) -> list[str]:
        """The slots that the nearest telling word beside a place is about."""
        message = self.message
        before = self._before(place)
        by_way = [name for name in names if self._points_by_way(before, name)]
        if by_way and not self.is_changing and len(by_way) < max(len(names), 2):
            return by_way
        beside = [message.skip(before, {"is", "to", "small", "carrier", "changing"}, -1)]
        if message.word(before) == ":":
            beside = [before - 1]
        if place.is_number:
            beside = [place.stop - 1, message.skip(place.stop, {"counter"}), *beside]
        for index in beside:
            for own in ("names", "described", "words"):
                named = [name for name in names if message.word(index) in getattr(self.cues[name], own)]
                if named and len(named) < max(len(names), 2):
                    return named
        return []

    def _assign(self) -> None:
        places = [place for place in self.places if place.rivals]
        strong = {name for place in places for name, span in place.rivals.items() if not span.weak}
        pointed = {place.start: self._pointers(place, list(place.rivals)) for place in places}
        spoken_for = {names[0] for names in pointed.values() if len(names) == 1}
        owner = ""
        for place in places:
            is_strong_elsewhere = {name for name in strong & place.rivals.keys() if place.rivals[name].weak}
            names = [
                name
                for name in place.rivals
                if name not in is_strong_elsewhere or self.slots[name].field.many
            ]
            is_in_list = owner in names and self.has(place.start - 1, "and", "or")
            if len(pointed[place.start]) == 1 and pointed[place.start][0] in names:
                owner, sure = pointed[place.start][0], True
            elif is_in_list:
                sure = len(names) == 1
            else:
                owner, sure = self._unmarked_owner(
                    place, [name for name in names if name not in spoken_for] or names
                )
            if owner:
                span = place.rivals[owner]
                before = self._before(place)
                is_wrong_way = (
                    self.has(before, "from", "to") and self.cues[owner].direction and not self.is_changing
                )
                if not sure or (is_wrong_way and not self._points_by_way(before, owner)):
                    span = replace(span, sure=False)
                self.taken.setdefault(owner, []).append(span)

    def _unmarked_owner(self, place: Place, names: list[str]) -> tuple[str, bool]:
        """The slot for a value that no word assigns, if any, and whether that is sure."""
        is_lone = sum(bool(other.rivals.keys() & set(names)) for other in self.places) == 1
        if len(names) == 1:
            # A bare number that answers another question may be anything, such as a place in its list.
            is_stray = self._family(names[0]) == "number" and self.asked not in ("", names[0]) and len(self.places) == 1
            is_explained = self.is_correcting or place.rivals[names[0]].unit
            return names[0], bool(is_explained or not is_stray) and (
                len(place.rivals) == 1 or names[0] == self.asked
            )
        fitting = [name for name in names if self._fitting(name, place.rivals[name].values)]
        given = [name for name in fitting if self.slots[name].value is not None]
        if self.is_correcting and len(given) == 1 and (self.is_changing or self.asked not in fitting):
            return given[0], self.asked not in fitting or self.asked == given[0]
        if self.asked in names:
            is_any_text = self.slots[self.asked].field.type == "name"
            return self.asked, is_lone and not is_any_text and not (self.is_correcting and given)
        unset = [name for name in fitting if name not in given]
        return (unset[0], False) if len(unset) == 1 and not self.is_correcting else ("", False)

    def _fitting(self, name: str, values: Sequence[JsonValue]) -> list[JsonValue]:
        return [
            value for value in values if not problem_with(self.slots[name], value, self.message.locale.today)
        ]

    def _combine(self, name: str) -> Found | None:
        """A slot's values. Two with no "and" or "or" between them are parts of something that was not understood."""
        slot = self.slots[name]
        spans = self.taken[name]
        if len(spans) > 1 and self.is_correcting and not slot.field.many:  # "change 2 to 3", "2, sorry, 3"
            newer = [span for span in spans if slot.value not in span.values]
            if any(spans[0].stop <= at < spans[-1].start for at in self.find("correcting", "meant", "no")):
                newer = spans[-1:]
            if len(newer) == 1:
                spans = self.taken[name] = [replace(newer[0], sure=False)]
        gaps = [
            range(one.stop, other.start)
            for one, other in itertools.pairwise(spans)
            if one.values != other.values
        ]
        if not spans or not all(any(self.has(at, "and", "or", "pause") for at in gap) for gap in gaps):
            self.taken[name] = []
            return None
        meanings = [self._fitting(name, span.values) or list(span.values) for span in spans]
        ambiguous = any(len(each) > 1 for each in meanings) or any(
            self.has(at, "or") for gap in gaps for at in gap
        )
        values = distinct([value for each in meanings for value in each])
        if slot.field.many and ambiguous:
            values = tuple([value] for value in values)
            self.taken[name] = [replace(span, sure=len(spans) == 1 and span.sure) for span in spans]
        elif slot.field.many and not (len(values) == 1 and isinstance(values[0], list)):
            values = (list(values),)
        return Found(
            name, values, self.message.written(spans[0].start, spans[-1].stop), ambiguous and len(values) > 1
        )

    def _called_wrong(self, has_values: bool) -> list[str]:
        """The set slots that an objection names: by their own name, else their description, else their type."""
        given = [name for name, slot in self.slots.items() if slot.value is not None]
        said = {word for index, word in enumerate(self.message.words) if index not in self.in_values}
        named = [name for name in given if said & self.cues[name].names]
        if named or has_values:
            return named if self.find("wrong") or not has_values else []
        described = [name for name in given if any(map(self.cues[name].describes, said))]
        typed = [name for name in given if self.find(f"{self._family(name)}_noun")]
        texts = [name for name in given if is_free_text(self.slots[name]) or self._family(name) == "name"]
        guesses = described or typed or (texts if self.find("meant") else [])
        return guesses if len(guesses) == 1 else []

    # What is left

    def _unaccounted(self, doubts_too: bool = True) -> list[int]:
        message = self.message
        names = [name for name, spans in self.taken.items() if spans]
        accounted = {
            index for name in names for span in self.taken[name] for index in self._with_links(name, span)
        }
        numeric = {at for place in self.places if place.is_number for at in range(place.start, place.stop)}
        carrying = CARRYING | {"changing", "is"}
        if names:
            carrying |= {"yes", *(f"{self._family(name)}_noun" for name in names)}
            first = min(accounted)
            accounted.update(at for at in self.find("no") if at < first and not self.has(at, "negation"))
        if self.is_changing:
            carrying |= {"to"}
        for index, word in enumerate(message.words):
            is_value = index in numeric or index in self.in_values
            if message.has(index, *DOUBTING) or (is_value and not message.has(index, "article", "pronoun")):
                continue
            is_own = any(self.cues[name].has(word) for name in names)
            if message.has(index, *carrying) or is_own or is_familiar(message, index, self.familiar):
                accounted.add(index)
        for index in self.find("and", "or"):
            starts = [span.start for name in names for span in self.taken[name]]
            is_between = any(start < index for start in starts) and any(start > index for start in starts)
            adds_to_a_value = any(self.slots[name].value is not None for name in names)  # "and a cap"
            if self.has(index, "or"):
                is_between = any(
                    self.taken[name][0].start < index < self.taken[name][-1].start for name in names
                )
            accounted.discard(index)
            if is_between or not (adds_to_a_value or self.has(index, "or")):
                accounted.add(index)
        return [
            at
            for at in range(len(message))
            if at not in accounted and (doubts_too or not self.has(at, "hedge"))
        ]

    def _with_links(self, name: str, span: Span) -> range:
        """A value's tokens, and the words beside it that link a value of its type to a sentence."""
        family = self._family(name)
        links = {f"{family}_link", f"{family}_sign", self.cues[name].direction, "article"}
        if family == "name":
            links |= {"name_intro", "self_intro"}
        if family in ("email", "string") and not self.cues[name].direction:
            links.add("lead_in")
        start = span.start
        while self.has(start - 1, *links) or self._is_asked_qualifier(start - 1, name):
            start -= 1
        stop = span.stop
        while self.has(stop, "counter" if family == "number" else "pronoun", f"{family}_tail"):
            stop += 1
        return range(start, stop)

    def _is_asked_qualifier(self, index: int, name: str) -> bool:
        """ "By Friday" is Friday to the question "By when?"."""
        is_qualifier = self.has(index, f"{self._family(name)}_qualifier")
        return is_qualifier and self.message.words[index] in self.cues[name].text.words
