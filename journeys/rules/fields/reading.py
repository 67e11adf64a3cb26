"""Reading the values in a message, and telling whether they account for all of it."""

import itertools
from collections.abc import Sequence

from pydantic import JsonValue

from journeys.rules.fields.checks import family_of, fitting, is_free_text, takes_any_words
from journeys.rules.fields.choices import distinct
from journeys.rules.fields.cues import cues_of
from journeys.rules.fields.free_text import as_listed
from journeys.rules.fields.message import CARRYING, DOUBTING, Message, parse
from journeys.rules.fields.neighbours import is_negated
from journeys.rules.fields.owners import Owners
from journeys.rules.fields.places import find_places
from journeys.rules.fields.records import Found, Locale, Reading, Slot, Span
from journeys.rules.fields.replies import read_yes_no


def read_value(slot: Slot, text: str, locale: Locale) -> tuple[JsonValue, ...]:
    """A text as one whole value: none, one, or several if it is ambiguous. Limits are not checked."""
    if slot.field.type == "boolean":
        answer = read_yes_no(text, locale)
        if answer and answer.whole:
            return (answer.answer,)
        return ()
    if is_free_text(slot):
        message = parse(text, locale)
        value = as_listed(slot, message, range(len(message)))
        if value == message.original:
            value = text.strip()
        if not value:
            return ()
        if slot.field.many:
            return ([value],)
        return (value,)
    reading = read_message(text, [slot], locale, asked=slot.name)
    if reading.whole and reading.found:
        return reading.found[0].values
    return ()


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
        self.familiar = familiar
        self.taken = Owners(self.message, slots, self.places, asked).assign(familiar)

    def read(self) -> Reading:
        message = self.message
        # A weak value counts only if the message says nothing else.
        leftover = self._unaccounted()
        says_more = any(not message.has(index, "hedge") for index in leftover)
        candidates = dict(self.taken)
        for name in candidates:
            self.taken[name] = self._meant(name, says_more)
            if not self.taken[name]:
                del self.taken[name]
        objects = not all(map(message.is_denied, message.find("wrong", "changing", "meant")))
        denied = self._denied()
        named = self._called_wrong() if objects else []
        wrong = tuple(name for name in self.given if name in denied + named and name not in self.taken)
        if self.taken != candidates:
            leftover = self._unaccounted()
        is_sure = all(span.sure for spans in self.taken.values() for span in spans)
        is_open = wrong or (objects and not self.taken)
        return Reading(
            found=tuple(map(self._found, self.taken)),
            wrong=wrong,
            objects=objects or bool(denied),
            whole=is_sure and not (is_open or leftover or message.is_cut),
            leftover=message.written_apart(leftover),
        )

    def _is_between(self, spans: Sequence[Span], *kinds: str) -> bool:
        gap = range(spans[0].tokens.stop, spans[-1].tokens.start)
        return any(self.message.has(index, *kinds) for index in gap)

    def _meant(self, name: str, says_more: bool) -> list[Span]:
        """Of a slot's values, the one that corrects the others, or all if they make a list."""
        spans = [span for span in self.taken[name] if not (span.weak and says_more)]
        if len(spans) < 2:
            return spans
        newer = [span for span in spans if self.slots[name].value not in span.values]  # "change 2 to 3"
        if self._is_between(spans, "correcting", "meant", "no"):  # "2, sorry, 3"
            newer = spans[-1:]
        if self.message.is_correcting and len(newer) == 1:
            return [newer[0]._replace(sure=False)]
        pairs = [pair for pair in itertools.pairwise(spans) if pair[0].values != pair[1].values]
        is_a_list = all(self._is_between(pair, "and", "or", "pause") for pair in pairs)
        return spans if is_a_list else []

    def _found(self, name: str) -> Found:
        slot = self.slots[name]
        spans = self.taken[name]
        meanings = [fitting(slot, span.values, self.message.locale.today) or span.values for span in spans]
        ambiguous = any(len(each) > 1 for each in meanings) or self._is_between(spans, "or")
        values = distinct(itertools.chain(*meanings))
        if slot.field.many:
            lists = [value if isinstance(value, list) else [value] for value in values]
            merged = list(distinct(itertools.chain(*lists)))
            values = tuple(lists) if ambiguous else (merged,)
        words = self.message.written(range(spans[0].tokens.start, spans[-1].tokens.stop))
        return Found(name, values, words, ambiguous and len(values) > 1)

    def _denied(self) -> list[str]:
        """The slots whose present value the message denies, as in "not large"."""
        return [
            name
            for place in self.places
            for name, span in place.rivals.items()
            if self.slots[name].value in span.values and is_negated(self.message, place, self.places)
        ]

    def _called_wrong(self) -> list[str]:
        """The set slots that an objection names: by their own name, else their description, else their type."""
        message = self.message
        said = {word for index, word in enumerate(message.words) if not message.has(index, "value")}
        named = [name for name in self.given if said & self.cues[name].names]
        if self.taken:
            return named if message.find("wrong") else []
        described = [name for name in self.given if any(map(self.cues[name].describes, said))]
        typed = [name for name in self.given if message.find(f"{family_of(self.slots[name])}_noun")]
        texts = [name for name in self.given if takes_any_words(self.slots[name]) and message.find("meant")]
        guesses = described or typed or texts
        if not named and len(guesses) == 1:
            return guesses
        return named

    def _unaccounted(self) -> list[int]:
        linked = (self._linked(name, span) for name, spans in self.taken.items() for span in spans)
        values = set(itertools.chain(*linked))
        others = (index for index in range(len(self.message)) if index not in values)
        return [index for index in others if not self._is_harmless(index, values)]

    def _linked(self, name: str, span: Span) -> range:
        """A value's tokens, and the words beside it that link a value of its type to a sentence."""
        message = self.message
        cues = self.cues[name]
        family = family_of(self.slots[name])
        links = {f"{family}_link", f"{family}_sign", cues.direction, "article"}
        if family == "name":
            links |= {"name_intro", "self_intro"}
        if family in ("email", "string") and not cues.direction:
            links.add("lead_in")
        if family == "string" and len(span.tokens) > 1:  # "I" and the choice "changed my mind"
            links.add("subject")
        start = message.skip(span.tokens.start - 1, links, -1)
        if message.has(start, f"{family}_qualifier") and message.word(start) in cues.text.words:
            start -= 1  # "by Friday" answers "By when?"
        return range(start + 1, message.skip(span.tokens.stop, {f"{family}_tail", "counter"}))

    def _is_harmless(self, index: int, values: set[int]) -> bool:
        """The allow-list: whether a token that is not part of a value leaves the values as they are."""
        message = self.message
        kinds = message.kinds[index]
        for place in self.places:
            if place.start <= index < place.stop and (place.rivals or place.is_number):
                return self.unmarked.has(index, "article", "pronoun")  # a value that no slot took
        if kinds & DOUBTING:
            return False
        if "or" in kinds:
            return any(each[0].tokens.start < index < each[-1].tokens.start for each in self.taken.values())
        if "and" in kinds:  # "and a cap" does not replace the hoodie
            return min(values, default=index) < index or not self.taken.keys() & self.given
        if "no" in kinds or (values and "correcting" in kinds):  # not "20, no wait"
            return index < max(values, default=0) or "sign_off" in kinds
        if kinds & CARRYING or "changing" in kinds or (values and "yes" in kinds):
            return True
        if "is" in kinds and index > 0:  # not "is 5 enough"
            return True
        if "to" in kinds and message.find("changing"):
            return True
        if message.is_familiar(index, self.familiar):
            return True
        verb = message.skip(index, {"subject"})  # "we arrive", "it arrived"
        for name in self.taken:
            is_own = self.cues[name].has(message.word(verb))
            if is_own or message.has(index, f"{family_of(self.slots[name])}_noun"):
                return True
        return verb < len(message) and message.is_familiar(verb, self.familiar)
