"""Replacing the private values in a message with placeholders, which the readers then take in their stead."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from core.private import placeholders
from core.private.placeholders import Values
from journeys.rules import fields, language
from journeys.rules.context import Context
from journeys.rules.fields import Locale, Slot
from journeys.rules.fields.cues import cues_of
from journeys.rules.private import sensitive
from journeys.rules.private.detectors import DETECTORS, Find
from journeys.rules.private.sensitive import Claim, Finder, Nearness, Text
from journeys.rules.questions import open_question
from journeys.rules.state import Hidden
from journeys.rules.understanding.activation import activate

MOST_VALUES = 20  # of one message. Any more are hidden, and not kept.


@dataclass
class Screened:
    text: str
    values: dict[str, Any] = field(default_factory=dict)  # by placeholder
    hidden: dict[str, Hidden] = field(default_factory=dict)


def _longest(finds: Iterable[Find]) -> list[Find]:
    """In the text's order, and none overlapping. Of two that are as long, the first wins."""
    kept: list[Find] = []
    covered: set[int] = set()
    for find in sorted(finds, key=lambda each: each.start - each.end):
        if covered.isdisjoint(range(find.start, find.end)):
            kept.append(find)
            covered.update(range(find.start, find.end))
    return sorted(kept, key=lambda each: each.start)


def _replaced(text: str, finds: list[Find], texts: Iterable[str]) -> str:
    pieces = []
    end = 0
    for find, replacement in zip(finds, texts, strict=True):
        pieces += [text[end : find.start], replacement]
        end = find.end
    return "".join([*pieces, text[end:]])


def _masked(text: Text, kinds: Iterable[str]) -> Iterator[Find]:
    for kind in kinds:
        for find in DETECTORS[kind](text.plain, text.locale):
            # Without its country, a phone number has nothing to tell it from an order's.
            is_national = kind == "phone" and "+" not in text.plain[find.start : find.end]
            if not (is_national and text.is_a_reference(find)):
                yield find


def mask(written: str, kinds: Iterable[str], locale: Locale, values: Values, public: str) -> str:
    """For an operator's words, of which nothing is kept. An address or a number that is in `public` stays."""
    text = Text(placeholders.scrub(written, values), locale)
    finds = [
        find
        for find in _longest(_masked(text, kinds))
        if find.kind == "card" or text.written[find.start : find.end] not in public
    ]
    return _replaced(text.written, finds, (placeholders.make(each.value, each.kind, ()) for each in finds))


class Screening:
    """Of one message from the customer. `values` are those that the session keeps already."""

    def __init__(self, context: Context, written: str, values: Values) -> None:
        self.context = context
        self.original = written
        spoken = language.detect(written, context.conversation.language)
        self.text = Text(written, context.locale._replace(languages=(spoken, context.release.agent.language)))
        self.values = values
        self.sensitive: list[Find] = []
        conversation = context.conversation
        self.open = [frame.journey for task in reversed(conversation.tasks) for frame in reversed(task)]
        # While a person has the conversation, its last question is not what the customer is answering.
        self.asked = "" if conversation.handoff else open_question(context).field

    def screened(self) -> Screened:
        masked = [
            each for each in _masked(self.text, self.context.release.agent.mask) if self._is_meant(each)
        ]
        self.sensitive = self._sensitive(masked)
        finds = _longest([*self.sensitive, *masked, *self._phone_asked_for(), *self._repeated()])
        if not finds and self.context.conversation.rehearsal:
            return self._as_recorded()
        if not finds:
            return Screened(self.original)
        screened = Screened("")
        replacements = [self._hide(find, screened) for find in finds[:MOST_VALUES]]
        replacements += [placeholders.NOT_KEPT] * len(finds[MOST_VALUES:])
        screened.text = _replaced(self.text.written, finds, replacements)
        return screened

    def _as_recorded(self) -> Screened:
        """A rehearsal that was saved from a conversation has only placeholders. Each stands for itself."""
        screened = Screened(self.original)
        for placeholder in placeholders.found_in(self.original) - self.values.keys():
            fits = [
                f"{slug}/{slot.name}"
                for slug, slot in self.slots
                if placeholder.startswith("•" if slot.field.sensitive else f"[{slot.field.type}:")
            ]
            screened.values[placeholder] = placeholder
            screened.hidden[placeholder] = Hidden(fits=fits)
        return screened

    def _is_meant(self, find: Find) -> bool:
        """Figures that answer a question for something else are no phone number, though they could be dialled."""
        slot = self.context.slots_in_play().get(self.asked)
        written = self.text.plain[find.start : find.end]
        if find.kind != "phone" or "+" in written or slot is None or slot.field.type == "phone":
            return True
        if fields.is_free_text(slot):
            title = cues_of(slot, self.text.locale).title
            return not (title.mentions("reference") and self.text.is_all(find))
        return sensitive.value_for(sensitive.as_public(slot), written, self.text.locale) is None

    def _phone_asked_for(self) -> list[Find]:
        """A field's reader takes any number that could be dialled."""
        slot = self.context.slots_in_play().get(self.asked)
        if not (slot and slot.field.type == "phone" and "phone" in self.context.release.agent.mask):
            return []
        slot = sensitive.as_public(slot)
        codes = self.text.codes()[:MOST_VALUES]
        return [
            replace(each, kind="phone")
            for each in codes
            if sensitive.value_for(slot, each.value, self.text.locale)
        ]

    def _repeated(self) -> Iterator[Find]:
        """Where the message repeats a value that is hidden already."""
        for placeholder, pattern in placeholders.echoes(self.values):
            value = self.values[placeholder]
            is_long = len(str(value)) >= placeholders.LONG
            for found in pattern.finditer(self.text.plain):
                # An amount that happens to be the PIN is still an amount.
                if is_long or not any(found[0] in each.words and each.is_answer for each in self.claims):
                    yield Find(*found.span(), value, "" if placeholder.startswith("•") else "hidden")

    def _sensitive(self, masked: list[Find]) -> list[Find]:
        context = self.context
        slots = context.release.sensitive_fields
        if not slots or self._is_a_known_phrase():
            return []
        frame = context.frame
        asked = (frame.journey, self.asked) if frame else None
        starting = [] if asked in slots else self._starting(masked)
        nearness = dict.fromkeys(slots, Nearness.FAR)
        for slug, name in slots:
            if slug in self.open or slug in starting:
                nearness[slug, name] = Nearness.NEAR
        if asked in slots:
            nearness[asked] = Nearness.ASKED
        return self._find(nearness, self._claimed(starting, only_changes=asked in slots))

    def _find(self, nearness: dict[tuple[str, str], Nearness], claimed: list[Claim]) -> list[Find]:
        finds = []
        for (slug, name), near in sorted(nearness.items(), key=lambda pair: -pair[1]):
            slot = sensitive.as_public(self.context.slot(self.context.release.graphs[slug], name))
            finds += Finder(self.text, slot, near, claimed).finds()
        return finds

    def _is_a_known_phrase(self) -> bool:
        """A button's label, an author's example or a request such as "cancel" is not a private value."""
        context = self.context
        labels = [choice.label for choice in context.conversation.choices]
        edges = context.state(context.frame).next if context.frame else []
        phrases = {
            *map(fields.flat, labels),
            *(fields.flat(each) for edge in edges for each in edge.examples),
        }
        flat = fields.flat(self.text.plain)
        if any(map(str.isdecimal, flat)):
            return flat in map(fields.flat, labels)
        request = fields.read_request(self.text.plain, self.text.locale)
        answer = fields.read_yes_no(self.text.plain, self.text.locale)
        is_stalling = all(self.text.message.kinds) and self.text.message.find("non_answer")
        return bool(
            flat in phrases
            or flat in context.release.examples
            or is_stalling
            or (request and request.whole)
            or (answer and answer.whole)
        )

    def _starting(self, masked: list[Find]) -> list[str]:
        """The journeys that the message asks for. A provider may embed it, so all that could be private is left out."""
        if all(slug in self.open for slug, _ in self.context.release.sensitive_fields):
            return []
        named = self._find(dict.fromkeys(self.context.release.sensitive_fields, Nearness.NEAR), [])
        left_out = _longest([*named, *masked, *self.text.codes()])
        conversation = self.context.conversation
        may_be_asked_for = conversation.frame or (
            conversation.replies and self.context.release.has_open_states
        )
        if not may_be_asked_for and any(map(self.text.is_all, left_out)):  # a lone PIN that nothing asked for
            return [slug for slug, _ in self.context.release.sensitive_fields]
        if not left_out:
            return []
        rest = _replaced(self.text.written, left_out, [""] * len(left_out))
        if not rest.strip():
            return []
        likely = activate(self.context, " ".join(rest.split())).likely
        graphs = self.context.release.graphs
        return [*likely, *(state.journey for slug in likely for state in graphs[slug].states.values())]

    def _claimed(self, starting: list[str], only_changes: bool = False) -> list[Claim]:
        """The parts of the message that are values of fields that are not sensitive."""
        context = self.context
        text = self.text
        if only_changes and not text.message.find("changing"):  # a mistyped PIN is not a new amount
            return []
        slots = context.slots_in_play()
        for slug in starting:
            if slug in context.release.graphs:
                slots |= context.opening_slots(slug)
        public = {name: slot for name, slot in slots.items() if not slot.field.sensitive}
        examples = [
            each for slug in (*self.open, *starting) for each in context.release.journey_texts.get(slug, [])
        ]
        familiar = fields.vocabulary(*examples)
        reading = fields.read_message(text.written, list(public.values()), text.locale, self.asked, familiar)
        is_vague = text.message.is_correcting or not any(map(str.isalpha, text.plain))
        claims = []
        for found in reading.found:
            is_named = any(map(cues_of(public[found.name], text.locale).describes, text.message.words))
            is_answer = found.name == self.asked
            claims.append(Claim(found.words, is_answer, is_firm=is_answer or is_named or not is_vague))
        asked = public.get(self.asked)
        if asked and fields.is_free_text(asked) and not text.message.is_correcting:
            claims.insert(0, Claim(text.written, is_answer=True))  # "1200 Oak Road"
        return claims

    @functools.cached_property
    def claims(self) -> list[Claim]:
        return self._claimed([])

    @functools.cached_property
    def slots(self) -> list[tuple[str, Slot]]:
        """Every field that a placeholder could be a value of, with its journey: the likeliest first."""
        graphs = self.context.release.graphs
        found = [
            (slug, Slot(name, each))
            for slug in dict.fromkeys([*self.open, *graphs])
            for name, each in graphs[slug].fields.items()
            if each.sensitive
            or (each.type in ("string", "email", "phone") and not (each.choices or each.options))
        ]
        return sorted(found, key=lambda pair: (pair[1].name != self.asked, pair[0] not in self.open))

    def _readings(self, find: Find) -> dict[str, Any]:
        """What each field that takes a value makes of it, by "journey/field"."""
        by_shape: dict[str, Any] = {}
        readings = {}
        for slug, slot in self.slots:
            is_asked = slot.name == self.asked and slug in self.open
            public_slot = sensitive.as_public(slot)
            if sensitive.takes_anything(public_slot) and not self._is_for(find, slot, is_asked):
                continue
            shape = slot.field.model_dump_json(include={"type", "pattern", "min", "max"})
            if shape not in by_shape:
                by_shape[shape] = sensitive.value_for(public_slot, find.value, self.text.locale)
            if by_shape[shape] is not None and (slot.field.sensitive or find.kind):
                readings[f"{slug}/{slot.name}"] = by_shape[shape]
        return readings

    def _is_for(self, find: Find, slot: Slot, is_asked: bool) -> bool:
        """Anything fits a field of free text, so it takes only its own answer, or what was found for it."""
        if not slot.field.sensitive:
            return is_asked and self.text.is_all(find)
        return any(each.field == slot.name and each.overlaps(find) for each in self.sensitive)

    def _hide(self, find: Find, screened: Screened) -> str:
        """Add a value to `screened`, and return its placeholder."""
        conversation = self.context.conversation
        frame = self.context.frame
        # At an open state, only the model knows what it has asked for.
        model_decides = frame and self.context.state(frame).kind == "open"
        readings = self._readings(find) if model_decides or not find.is_contested else {}
        value = next(iter(readings.values()), find.value)
        fits = [key for key, read in readings.items() if read == value]
        # A card that a sensitive field is waiting for looks like any other sensitive value.
        near = {f"{slug}/{name}" for slug, name in self.context.release.sensitive_fields if slug in self.open}
        kind = "" if near.intersection(fits) else find.kind
        known = {**self.values, **screened.values}
        same = [name for name, each in known.items() if each == value and (kind or name.startswith("•"))]
        taken = [*known, *conversation.hidden, *conversation.dropped_placeholders]
        placeholder = same[0] if same else placeholders.make(value, kind, taken)
        before = screened.hidden.get(placeholder) or conversation.hidden.get(placeholder, Hidden())
        screened.values[placeholder] = value
        screened.hidden[placeholder] = Hidden(fits=sorted({*fits, *before.fits}), sure=find.sure)
        return placeholder
