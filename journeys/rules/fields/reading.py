"""Giving the values in a message to their slots, and telling whether that accounts for all of it."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from pydantic import JsonValue

from journeys.rules.fields.checks import family_of, is_free_text, problem_with
from journeys.rules.fields.choices import distinct
from journeys.rules.fields.cues import cues_of
from journeys.rules.fields.free_text import as_listed
from journeys.rules.fields.message import CARRYING, DOUBTING, Message, parse
from journeys.rules.fields.neighbours import Neighbours, is_joined, is_negated
from journeys.rules.fields.places import Place, find_places
from journeys.rules.fields.records import Found, Locale, Reading, Slot, Span
from journeys.rules.fields.replies import read_yes_no


def read_value(slot: Slot, text: str, locale: Locale) -> tuple[JsonValue, ...]:
    """A text as one whole value: none, one, or several if it is ambiguous. Limits are not checked."""
    if slot.field.type == "boolean":
        answer = read_yes_no(text, locale)
        return (answer.answer,) if answer and answer.whole else ()
    if is_free_text(slot):
        message = parse(text, locale)
        value = as_listed(slot, message, range(len(message)))
        if value == message.text:
            value = text.strip()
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
        self.places = find_places(message, slots, asked)
        self.unmarked = message
        self.message = message.with_values([place.tokens for place in self.places if place.rivals])
        self.slots = {slot.name: slot for slot in slots}
        self.cues = {slot.name: cues_of(slot, message.locale) for slot in slots}
        self.given = [slot.name for slot in slots if slot.value is not None]
        self.asked = asked
        self.familiar = familiar
        self.is_changing = bool(self.message.find("changing"))
        self.is_correcting = bool(self.message.find("changing", "correcting", "meant", "no", "wrong"))
        self.taken: dict[str, list[Span]] = {}

    def read(self) -> Reading:
        message = self.message
        denied = self._drop_what_does_not_stand()
        self._assign()
        if any(not message.has(index, "hedge") for index in self._unaccounted()):
            self._keep(
                {name: [span for span in spans if not span.weak] for name, spans in self.taken.items()}
            )
        self._keep({name: self._meant(name, spans) for name, spans in self.taken.items()})
        objections = [
            index for index in message.find("wrong", "changing", "meant") if not message.is_denied(index)
        ]
        wrong = dict.fromkeys([*denied, *(self._called_wrong() if objections else ())])
        leftover = self._unaccounted()
        is_sure = all(span.sure for spans in self.taken.values() for span in spans)
        is_settled = not (wrong.keys() - self.taken.keys()) and bool(self.taken or not objections)
        return Reading(
            found=tuple(map(self._found, self.taken)),
            wrong=tuple(name for name in wrong if name not in self.taken),
            objects=bool(objections or denied),
            whole=is_sure and is_settled and not leftover and not message.is_cut,
            leftover=message.written_apart(leftover),
        )

    def _keep(self, taken: dict[str, list[Span]]) -> None:
        self.taken = {name: spans for name, spans in taken.items() if spans}

    def _drop_what_does_not_stand(self) -> list[str]:
        """Returns the slots whose present value the message denies."""
        denied = []
        standing = []
        for place in self.places:
            rivals = {}
            if place.rivals and is_negated(self.message, place, self.places):
                denied += [
                    name for name, span in place.rivals.items() if self.slots[name].value in span.values
                ]
            elif place.rivals and not is_joined(self.message, place):
                rivals = {name: span for name in place.rivals if (span := self._standing(place, name))}
            standing.append(replace(place, rivals=rivals))
        self.places = standing
        return denied

    def _standing(self, place: Place, name: str) -> Span | None:
        span = place.rivals[name]
        family = family_of(self.slots[name])
        if self.message.has(place.start - 1, f"{family}_sign") and span.weak:  # "at 7"
            span = replace(span, weak=False)
        is_expected = name == self.asked or (self.is_correcting and name in self.given)
        if not span.values or (span.weak and not (is_expected or self._pointed_at(place, [name]))):
            return None
        return Neighbours(self.message, self.slots[name], self.places, self.familiar).allow(place, span)

    def _way_to(self, place: Place) -> int:
        """The word that leads to a place: the "to" of "to the airport"."""
        index = place.start - 1
        while self.message.has(index, "article", "date_sign", "time_sign") and not self.message.has(
            index, "from", "to"
        ):
            index -= 1
        return index

    def _pointed_at(self, place: Place, names: Sequence[str]) -> str:
        """The one slot that a word beside a place is about, if there is one."""
        message = self.message
        way = self._way_to(place)
        beside = [
            message.skip(way - (message.word(way) == ":"), {"is", "to", "small", "carrier", "changing"}, -1)
        ]
        if place.is_number:
            beside = [place.stop - 1, message.skip(place.stop, {"counter"}), *beside]
        tests = [
            [name for name in names if message.has(way, self.cues[name].direction) and not self.is_changing]
        ]
        for index, closeness in itertools.product(beside, range(3)):
            tests.append(
                [name for name in names if message.word(index) in self.cues[name].by_closeness[closeness]]
            )
        return next((fitting[0] for fitting in tests if len(fitting) == 1), "")

    def _assign(self) -> None:
        places = [place for place in self.places if place.rivals]
        pointed = [self._pointed_at(place, list(place.rivals)) for place in places]
        strong = {name for place in places for name, span in place.rivals.items() if not span.weak}
        owner = ""
        for place, named in zip(places, pointed, strict=True):
            names = [name for name, span in place.rivals.items() if not (span.weak and name in strong)]
            if named in names:
                owner, sure = named, True
            elif owner in names and self.message.has(place.start - 1, "and", "or"):
                sure = len(names) == 1
            else:
                owner, sure = self._likely_owner(
                    place, [name for name in names if name not in pointed] or names
                )
            if owner:
                way = self._way_to(place)
                direction = self.cues[owner].direction
                if direction and self.message.has(way, "from", "to") and not self.is_changing:
                    sure = sure and self.message.has(way, direction)
                span = place.rivals[owner]
                self.taken.setdefault(owner, []).append(replace(span, sure=span.sure and sure))

    def _likely_owner(self, place: Place, names: list[str]) -> tuple[str, bool]:
        """The slot for a value that no word assigns, if any, and whether that is sure."""
        if names == [self.asked]:
            return self.asked, True
        if len(names) == 1:
            # A bare number that answers another question may be anything, such as a place in its list.
            is_bare = family_of(self.slots[names[0]]) == "number" and not place.rivals[names[0]].unit
            is_stray = is_bare and self.asked and len(self.places) == 1 and not self.is_correcting
            return names[0], len(place.rivals) == 1 and not is_stray
        fitting = [name for name in names if self._fitting(name, place.rivals[name])]
        given = [name for name in fitting if name in self.given and self.is_correcting]
        if len(given) == 1 and (self.is_changing or self.asked not in fitting):
            return given[0], self.asked not in fitting or self.asked == given[0]
        if self.asked in names:
            is_lone = sum(not other.rivals.keys().isdisjoint(names) for other in self.places) == 1
            return self.asked, is_lone and not given and self.slots[self.asked].field.type != "name"
        unset = [name for name in fitting if name not in self.given]
        return (unset[0] if len(unset) == 1 and not self.is_correcting else ""), False

    def _fitting(self, name: str, span: Span) -> list[JsonValue]:
        return [
            each
            for each in span.values
            if not problem_with(self.slots[name], each, self.message.locale.today)
        ]

    def _is_between(self, spans: Sequence[Span], *kinds: str) -> bool:
        return any(
            spans[0].tokens.stop <= index < spans[-1].tokens.start for index in self.message.find(*kinds)
        )

    def _meant(self, name: str, spans: list[Span]) -> list[Span]:
        """Of several values for a slot, the one that corrects the others, or all if they make a list."""
        newer = [span for span in spans if self.slots[name].value not in span.values]  # "change 2 to 3"
        if self._is_between(spans, "correcting", "meant", "no"):  # "2, sorry, 3"
            newer = spans[-1:]
        if self.is_correcting and len(newer) == 1 < len(spans):
            return [replace(newer[0], sure=False)]
        pairs = [pair for pair in itertools.pairwise(spans) if pair[0].values != pair[1].values]
        return spans if all(self._is_between(pair, "and", "or", "pause") for pair in pairs) else []

    def _found(self, name: str) -> Found:
        spans = self.taken[name]
        meanings = [self._fitting(name, span) or span.values for span in spans]
        ambiguous = any(len(each) > 1 for each in meanings) or self._is_between(spans, "or")
        values = distinct([value for each in meanings for value in each])
        if self.slots[name].field.many:
            lists = [value if isinstance(value, list) else [value] for value in values]
            values = tuple(lists) if ambiguous else (list(distinct([*itertools.chain(*lists)])),)
        words = self.message.written(range(spans[0].tokens.start, spans[-1].tokens.stop))
        return Found(name, values, words, ambiguous and len(values) > 1)

    def _called_wrong(self) -> list[str]:
        """The set slots that an objection names: by their own name, else their description, else their type."""
        message = self.message
        said = {word for index, word in enumerate(message.words) if not message.has(index, "value")}
        named = [name for name in self.given if said & self.cues[name].names]
        if self.taken:
            return named if message.find("wrong") else []
        described = [name for name in self.given if any(map(self.cues[name].describes, said))]
        typed = [name for name in self.given if message.find(f"{family_of(self.slots[name])}_noun")]
        texts = [
            name
            for name in self.given
            if is_free_text(self.slots[name]) or self.slots[name].field.type == "name"
        ]
        guesses = described or typed or (texts if message.find("meant") else [])
        return named or (guesses if len(guesses) == 1 else [])

    def _unaccounted(self) -> list[int]:
        message = self.message
        values = [
            index for name in self.taken for span in self.taken[name] for index in self._linked(name, span)
        ]
        numbers = {index for place in self.places if place.is_number for index in place.tokens}
        carrying = CARRYING | {
            "changing",
            "is",
            *(f"{family_of(self.slots[name])}_noun" for name in self.taken),
        }
        carrying |= {"yes"} if values else set()
        carrying |= {"to"} if self.is_changing else set()

        def is_accounted(index: int) -> bool:
            if message.has(index, "value") or index in numbers:
                return self.unmarked.has(index, "article", "pronoun")
            if message.has(index, "or"):
                return any(
                    spans[0].tokens.start < index < spans[-1].tokens.start for spans in self.taken.values()
                )
            if message.has(index, "and"):  # "and a cap" does not replace the hoodie
                return min(values, default=index) < index or not self.taken.keys() & self.given
            if message.has(index, *DOUBTING):
                return False
            if message.has(index, "no") or (values and message.has(index, "correcting")):  # not "20, no wait"
                return index < max(values, default=0) or message.has(index, "sign_off")
            if index == 0 and message.has(index, "is"):  # "is 5 enough"
                return message.has(index, "carrier")
            is_own = any(self.cues[name].has(message.words[index]) for name in self.taken)
            return message.has(index, *carrying) or is_own or message.is_familiar(index, self.familiar)

        return [index for index in range(len(message)) if index not in values and not is_accounted(index)]

    def _linked(self, name: str, span: Span) -> range:
        """A value's tokens, and the words beside it that link a value of its type to a sentence."""
        message = self.message
        cues = self.cues[name]
        family = family_of(self.slots[name])
        links = {f"{family}_link", f"{family}_sign", cues.direction, "article"}
        links |= {"name_intro", "self_intro"} if family == "name" else set()
        links |= {"lead_in"} if family in ("email", "string") and not cues.direction else set()
        start = message.skip(span.tokens.start - 1, links, -1)
        if message.has(start, f"{family}_qualifier") and message.word(start) in cues.text.words:
            start -= 1  # "by Friday" answers "By when?"
        return range(start + 1, message.skip(span.tokens.stop, {f"{family}_tail", "counter"}))
