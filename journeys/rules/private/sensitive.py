"""Finding the values of sensitive fields in a message: the answer to their question, and those given unasked.

Code alone must tell, so the nearer the conversation is to a field, the less it takes for something to be hidden.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import regex

from core.matching.lexical import UNSPACED
from core.private.placeholders import PLACEHOLDER, compact
from journeys.rules import fields
from journeys.rules.definition.schema import Field
from journeys.rules.fields import FreeText, Locale, Slot
from journeys.rules.fields.checks import fits_pattern, takes_any_words
from journeys.rules.fields.cues import cues_of
from journeys.rules.fields.message import CARRYING, Message, parse
from journeys.rules.fields.places import find_places
from journeys.rules.language.text import normalise, tidy
from journeys.rules.private import detectors
from journeys.rules.private.detectors import Find

WORD = regex.compile(rf"[^\s,;:=?()\"“”。、{UNSPACED}]*[^\s,;:=?()\"“”。、.{UNSPACED}]")
LINKS = CARRYING | {"is", "to", "small", "function", "changing", "wrong", "no", "negation", "number_noun"}
LEAD_CHARACTERS = 60
LONG_NUMBER = 9  # digits
SHORTEST_CODE = 3
MOST_CODES = 100
PASSWORDS = ("Correct horse 7!", "Horse7!battery", "horse7battery")


class Nearness(IntEnum):
    FAR = 0
    NEAR = 1  # its journey is open, or the message asks for that
    ASKED = 2


class Text:
    """A message in ordinary widths and dashes. Places in it are also places in `written`."""

    def __init__(self, text: str, locale: Locale) -> None:
        self.written = tidy(text).strip()
        # A placeholder that is quoted back is no new value.
        self.plain = PLACEHOLDER.sub(lambda found: "•" * len(found[0]), normalise(self.written))
        self.locale = locale
        self.message = parse(self.plain, locale)

    def part(self, start: int, end: int, sure: bool = True) -> Find:
        """Figures are made ordinary. Anything else may be a password, and stays as it was typed."""
        is_figures = regex.fullmatch(r"[\d\s-]+", self.plain[start:end])
        source = self.plain if is_figures else self.written
        return Find(start, end, source[start:end], sure=sure)

    def codes(self) -> list[Find]:
        """The words with a digit in them, and the runs of such words."""
        words = [each for each in WORD.finditer(self.plain) if any(map(str.isdecimal, each[0]))]
        spans = [each.span() for each in words]
        runs: list[tuple[int, int]] = []
        for start, end in spans:
            if runs and regex.fullmatch(r"[\s-]{1,3}", self.plain[runs[-1][1] : start]):
                start = runs.pop()[0]
            runs.append((start, end))
        return [self.part(*span) for span in dict.fromkeys([*runs, *spans])]

    @functools.cached_property
    def account_numbers(self) -> list[Find]:
        found = [*detectors.ibans(self.plain, self.locale), *detectors.cards(self.plain, self.locale)]
        return [replace(each, kind="") for each in found]

    def lead(self, find: Find) -> Message:
        """The words just before it."""
        return Message(self.plain[max(0, find.start - LEAD_CHARACTERS) : find.start], self.locale)

    def is_a_reference(self, find: Find) -> bool:
        """Whether it is called an order's number, or the like."""
        lead = self.lead(find)
        last = lead.skip(len(lead) - 1, LINKS, -1)
        is_numbered = self.plain[: find.start + 1].rstrip("0123456789 ").endswith("#")
        if lead.is_unspaced(last):
            last -= 2
        elif last > 0 and not lead.kinds[last]:  # "order ID"
            last -= 1
        called = Message(lead.written(range(max(0, last), len(lead))), self.locale)
        return is_numbered or called.mentions("reference")

    def is_all(self, find: Find) -> bool:
        """Whether the message has nothing else but signs and spaces."""
        return not any(map(str.isalnum, self.plain[: find.start] + self.plain[find.end :]))


def as_public(slot: Slot) -> Slot:
    """The slot as the readers would take it if it were not sensitive."""
    return replace(slot, field=slot.field.model_copy(update={"sensitive": False, "many": False}), value=None)


def takes_anything(slot: Slot) -> bool:
    field = slot.field
    is_loose = field.pattern and any(fits_pattern(field, each) for each in PASSWORDS)
    return takes_any_words(slot) or bool(is_loose)


def value_for(slot: Slot, value: Any, locale: Locale) -> Any:
    """What a slot from `as_public` makes of a hidden value, or None."""
    for form in dict.fromkeys([value, compact(value)]):
        read = (form,) if takes_anything(slot) else fields.read_value(slot, str(form), locale)
        if len(read) == 1 and not fields.problem_with(slot, read[0], locale.today):
            return read[0]
    return None


@dataclass(frozen=True)
class Claim:
    """Words that the readers take for the value of a field that is not sensitive."""

    words: str
    is_answer: bool  # to the open question
    is_firm: bool = True  # the 4821 of "no, 4821" may as well be a new PIN as a new amount


class Finder:
    """Looks for one field's values."""

    def __init__(self, text: Text, slot: Slot, nearness: Nearness, claimed: list[Claim]) -> None:
        self.text = text
        self.slot = slot
        self.nearness = nearness
        self.claimed = claimed
        self.is_free = takes_anything(slot)
        self.cues = cues_of(slot, text.locale)

    def finds(self) -> list[Find]:
        found = self._answer() if self.nearness == Nearness.ASKED else self._unasked()
        return [replace(each, field=self.slot.name) for each in found]

    def _unasked(self) -> list[Find]:
        codes = [each for each in self.text.codes() if each.end - each.start >= SHORTEST_CODE]
        candidates = [*codes[:MOST_CODES], *self._typed(), *self._said_to_be()]
        unread = codes[MOST_CODES:] if self.nearness == Nearness.NEAR else []
        return [*filter(None, map(self._given_unasked, candidates)), *self._checksummed(), *unread]

    def _checksummed(self) -> Iterator[Find]:
        """A card or an IBAN that the field would take is hidden wherever it stands."""
        for find in self.text.account_numbers[:MOST_CODES]:
            if value_for(self.slot, find.value, self.text.locale) is not None:
                yield replace(find, is_contested=self.is_free)

    def _typed(self) -> Iterator[Find]:
        """What the field's own reader sees, even where the message denies it or is not sure of it."""
        message = self.text.message
        is_asked = self.nearness == Nearness.ASKED
        asked = self.slot.name if is_asked else ""
        for place in find_places(message, [self.slot], asked):
            span = None if self.is_free else place.rivals.get(self.slot.name)
            if (span and span.sure and not span.weak) or (is_asked and (span or place.is_number)):
                yield self.text.part(message.tokens[place.start].start, message.tokens[place.stop - 1].end)
        if self.slot.field.type in ("email", "phone"):
            found = detectors.DETECTORS[self.slot.field.type](self.text.plain, self.text.locale)
            yield from (replace(each, kind="") for each in found)

    def _said_to_be(self) -> Iterator[Find]:
        """The word in "my password is swordfish". An ordinary word counts only near the field: cards get damaged."""
        message = self.text.message
        if not self.is_free:
            return
        for index in range(1, len(message)):
            follows_is = message.has(index - 1, "is", "to") or message.word(index - 1) in (":", "=")
            word = WORD.match(self.text.plain, message.tokens[index].start)
            if follows_is and word and not message.kinds[index] and "•" not in word[0]:
                is_ordinary = word[0].isalpha() and word[0][1:].islower()
                if self.nearness == Nearness.NEAR or not is_ordinary:
                    yield self.text.part(*word.span(), sure=not is_ordinary)

    def _naming(self, find: Find) -> tuple[bool, bool]:
        """Whether the field's name leads to a place, and whether it says outright that this is its value."""
        lead = self.text.lead(find)
        last = len(lead) - 1
        while last >= 0 and (lead.has(last, *LINKS) or lead.word(last) in ("=", "#", "-")):
            last -= 1
        is_direct = self.cues.describes(lead.word(last))
        has_verb = any(lead.has(at, "is", "to") or lead.word(at) in ":=" for at in range(last + 1, len(lead)))
        is_named = is_direct or lead.word(last - 1) in self.cues.names  # "my PIN code is"
        return is_named, is_named and (has_verb or (is_direct and not self.is_free))

    def _claim_on(self, find: Find) -> Claim | None:
        written = self.text.written[find.start : find.end]
        return next((claim for claim in self.claimed if written in claim.words), None)

    def _given_unasked(self, find: Find) -> Find | None:
        """The find as it is to be hidden, or None if it is probably not this field's value."""
        is_named, is_outright = self._naming(find)
        is_near = self.nearness == Nearness.NEAR
        digits = sum(map(str.isdecimal, str(find.value)))
        if not (is_named or is_near or digits >= LONG_NUMBER):
            return None
        fits = value_for(self.slot, find.value, self.text.locale) is not None
        if is_outright:
            return find if fits or is_near else None
        if not fits or self.text.is_a_reference(find):
            return None
        if claim := self._claim_on(find):
            is_contested = is_near and not claim.is_firm and (digits > SHORTEST_CODE or not self.is_free)
            return replace(find, is_contested=True) if is_contested else None
        if is_named or self.text.message.is_correcting or self.text.is_all(find):
            return find if digits or not self.is_free else None
        if digits >= LONG_NUMBER:
            return replace(find, is_contested=self.is_free)
        return None if self.is_free else replace(find, is_contested=True)

    def _answer(self) -> list[Find]:
        """All that may be a try at the value is hidden, whether it fits or not."""
        text = self.text
        is_one_word = len(text.plain.split()) == 1 and not text.message.is_unspaced(0)
        free = fields.read_free_text(replace(self.slot, field=Field()), text.plain, text.locale)
        tries = [each for each in [*text.codes(), *self._typed()] if not self._claim_on(each)]
        if self.is_free and (is_one_word or (free and not self.claimed)):
            return self._free_answer(None if is_one_word else free)
        fitting = [each for each in tries[:MOST_CODES] if value_for(self.slot, each.value, text.locale)]
        if tries or not (free and free.sure and not self.claimed):
            # A value that fits stands for itself: in "4821 12", the run is not a try at a longer one.
            return fitting + [each for each in tries if not any(map(each.overlaps, fitting))]
        return [text.part(0, len(text.plain))]

    def _free_answer(self, free: FreeText | None) -> list[Find]:
        """`free` is the reply without "it's" before the value and thanks after it, if it has several words."""
        text = self.text
        message = text.message
        whole = text.part(0, len(text.plain))
        if text.account_numbers:
            return text.account_numbers
        codes = [each for each in text.codes() if each.end - each.start > SHORTEST_CODE]
        others = [
            index
            for index, token in enumerate(message.tokens)
            if token.word.isalpha() and not any(each.start <= token.start < each.end for each in codes)
        ]
        known = [at for at in others if message.kinds[at] or self.cues.describes(message.word(at))]
        is_framed = all(at in known or message.is_unspaced(at) for at in others)
        if codes and is_framed and not message.is_cut and (free or self._naming(codes[0])[1]):
            return codes  # "sure, the PIN is 4821"
        if free is None:
            return [whole]
        start = text.plain.find(str(free.value))
        lead = text.lead(text.part(start, start)) if start > 0 else None
        if lead and (lead.find("is", "lead_in", "name_intro") or ":" in lead.words):
            end = start + len(str(free.value))
            rest = WORD.match(text.plain, end)  # the "!" of "hunter2!"
            return [text.part(start, rest.end() if rest else end, free.sure)]
        is_talk = not free.sure and len(known) * 2 > len(others)  # "I lost my wallet"
        return [replace(whole, sure=free.sure, is_contested=is_talk)]
