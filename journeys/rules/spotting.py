"""Reading field values out of a message with no model. A value that could be two things is never guessed."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from journeys.rules import cues, values
from journeys.rules.dates import Calendar
from journeys.rules.definition.schema import Field
from journeys.rules.language import COMMA_DECIMALS
from journeys.rules.numbers import Span
from journeys.rules.values import Complaint, Message

REJECTED = re.compile(
    r"(\b(not|instead of|rather than|except|anything but|without|allergic to|extra|"
    r"(don'?t|can'?t|cannot) (want|like|do|make))( (in|on|at|for|to|from|the|a))*|不是|不要|别)\s*$"
)
UNITS = cues.vocabulary("dollars bucks euros pounds usd eur 元块")
DURATION = re.compile(r" ?(sec|min|moment)")
REPLACED = re.compile(r"^\W*(to\b|改|换)")
CLAUSES = re.compile(r"[,;，；、]| and ")
COUNTING = cues.vocabulary("people persons guests party seats riders passengers adults")
GENERIC = cues.vocabulary("number many much count value name")
PEOPLE = re.compile(r"^\s*(people|persons?|guests?|adults?|of us|seats?|个?人|位)")
MONEY = re.compile(r"[$€£¥]\s*\x00|\x00\s*(dollars?|bucks|euros?|pounds?|usd|eur|[$€元块])")
DIRECTIONS = {
    "from": {"from", "origin", "departure", "source"},
    "to": {"to", "destination", "arrival", "target", "recipient"},
}


@dataclass
class Reading:
    values: dict[str, Any] = field(default_factory=dict)
    several: dict[str, list[Any]] = field(default_factory=dict)  # "Beijing and Shanghai"
    unclear: dict[str, list[Any]] = field(default_factory=dict)  # "3/4/2030"
    invalid: dict[str, Complaint] = field(default_factory=dict)
    reopened: set[str] = field(default_factory=set)  # their value was called wrong, and no other given
    rest: str = ""  # the folded message, with what was read blanked out

    @property
    def names(self) -> set[str]:
        return {*self.values, *self.several, *self.unclear, *self.invalid}

    def drop(self, name: str) -> None:
        for found in (self.values, self.several, self.unclear, self.invalid):
            found.pop(name, None)


def is_open_text(field: Field) -> bool:
    return field.type == "string" and not field.choices


class Spotter:
    def __init__(
        self, message: Message, fields: Mapping[str, Field], known: Mapping[str, Any], asked: str
    ) -> None:
        self.message, self.fields, self.known = message, fields, known
        self.asked = asked if asked in fields else ""
        self.rest = message.folded
        self.found: dict[str, list[Span]] = defaultdict(list)
        self.rejected: set[str] = set()
        self.correcting = cues.is_correcting(message.text)

    def read(self) -> Reading:
        by_type = {
            kind: [name for name, each in self.fields.items() if each.type == kind]
            for kind in ("email", "date")
        }
        self._take({name: self._typed(name) for name in by_type["email"]})
        self._take({name: self._typed(name) for name in by_type["date"]})
        patterned = [name for name, each in self.fields.items() if each.pattern and each.type == "string"]
        unread = "".join(
            "\x1f" if mark == "\x1f" else each
            for each, mark in zip(self.message.text, self.rest, strict=True)
        )
        self._take({name: list(values.pattern_spans(self.fields[name], unread)) for name in patterned})
        self._take({name: self._listed(each) for name, each in self.fields.items()})
        self._take_numbers()
        reading = Reading(rest=self.rest)
        for name, spans in self.found.items():
            self._judge(reading, name, spans)
        reading.reopened = self.rejected - reading.names
        return reading

    def _listed(self, field: Field) -> list[Span]:
        """A suggestion that runs on in capitals is only part of the value, as in "Alice Johnson"."""
        spans, text = list(values.listed_spans(field, self.rest)), self.message.text
        if not is_open_text(field) or (text.istitle() and len(text.split()) > 3):
            return spans
        for index, span in enumerate(spans):
            more = re.match(r"( [A-Z][a-z]+)+\b", text[span.end :])
            end = span.end + len(more[0]) if more else span.end
            is_free = "\x1f" not in self.rest[span.end : end] and not any(
                span.end < s.start < end for s in spans
            )
            is_date = Calendar(self.message.today).find(self.message.folded[span.end : end])
            if more and is_free and not is_date and cues.sense(more[0]).rest - self.message.familiar:
                spans[index] = Span(span.start, end, (text[span.start : end],))
        return spans

    def _typed(self, name: str, text: str | None = None) -> list[Span]:
        commas = self.message.language in COMMA_DECIMALS
        return values.typed_spans(
            self.fields[name], self.message, self.rest if text is None else text, commas
        )

    def _take_numbers(self) -> None:
        if numeric := [name for name, each in self.fields.items() if each.type in ("integer", "number")]:
            text = self.rest
            for span in Calendar(self.message.today).find(text):  # the 3 of "May 3" counts nothing
                text = values.blank(text, span.start, span.end)
            timed = {"minut", "second"} & (self.message.familiar | cues.vocabulary(*numeric))
            spans = [
                span
                for span in self._typed(numeric[0], text)
                if timed or not DURATION.match(text[span.end :])
            ]
            self._take(dict.fromkeys(numeric, spans))

    def _take(self, candidates: Mapping[str, list[Span]]) -> None:
        """Give each place in the message to the one field that it is most plainly about."""
        places: dict[tuple[int, int], dict[str, Span]] = defaultdict(dict)
        for name, spans in candidates.items():
            for span in spans[:20]:
                places[span.start, span.end][name] = span
        # Longer places first, and those with a telling word beside them before those without.
        for (start, end), rivals in sorted(places.items(), key=lambda pair: self._order(*pair)):
            if "\x1f" in self.rest[start:end]:
                continue
            before = self.message.folded[max(0, start - 30) : start]
            replaced = len(places) > 1 and self.correcting and REPLACED.match(self.message.folded[end:])
            current = {name for name, span in rivals.items() if self.known.get(name) in span.options}
            is_listed = all(self.fields[name].type == "string" for name in rivals)
            declined = (
                is_listed
                and re.search(r"\bno $", before)
                and (current or not self.known.keys() & rivals.keys())
            )
            if REJECTED.search(before) or declined or (replaced and current):
                self.rest, self.rejected = values.blank(self.rest, start, end), self.rejected | current
            elif name := self._owner(rivals):
                self.found[name].append(rivals[name])
                self.rest = values.blank(self.rest, start, end)

    def _order(self, place: tuple[int, int], rivals: dict[str, Span]) -> tuple[bool, int, int]:
        weak, named = (
            all(span.weak for span in rivals.values()),
            max(self._named(*pair) for pair in rivals.items()),
        )
        is_text = any(self.fields[name].type == "string" for name in rivals)
        return weak, place[0] - place[1] if is_text else -named, place[0]

    def _named(self, name: str, span: Span) -> int:
        """How plainly the words around a place point at a field."""
        folded, own = self.message.folded, cues.vocabulary(name, self.fields[name].description) - GENERIC
        before, after = folded[max(0, span.start - 30) : span.start], folded[span.end : span.end + 20]
        last = cues.flat(CLAUSES.split(before)[-1]).split()[-3:]
        parts = set(re.split(r"[\W_]+", f"{name} {self.fields[name].description}".lower()))
        counts_people = self.fields[name].type == "integer" and own & COUNTING
        if counts_people and PEOPLE.match(after):
            return 3
        if MONEY.search(f"{before}\x00{after}") and parts & {
            "amount",
            "price",
            "budget",
            "cost",
            "total",
            "money",
        }:
            return 3
        if own & cues.vocabulary(*cues.flat(CLAUSES.split(after)[0]).split()[:1]):
            return 3
        ways = [word for word in last if word in DIRECTIONS][-1:] or [
            {"从": "from", "到": "to", "去": "to"}.get(before[-1:], "")
        ]
        if own & cues.vocabulary(*last) or DIRECTIONS.get(ways[0], set()) & set(name.lower().split("_")):
            return 2
        return 1 if counts_people and last[-1:] in (["for"], ["of"]) else 0

    def _owner(self, rivals: dict[str, Span]) -> str:
        named = {name: self._named(name, span) for name, span in rivals.items()}
        best = [name for name in rivals if named[name] == max(named.values())]
        if len(best) == 1 and named[best[0]]:
            return best[0]
        best = [name for name in best if not rivals[name].weak or self._wanted(name, rivals[name])]
        fitting = [name for name in best if self._fitting(name, rivals[name])]
        unset = [name for name in fitting if self.known.get(name) is None and name not in self.found]
        changed = [name for name in best if self.known.get(name) is not None]
        if (
            self.correcting
            and len(changed) == 1
            and (self.asked not in best or "make" in self.message.folded)
        ):
            return changed[0]
        if self.asked in best and not (self.asked in self.found and len(unset) == 1):
            return self.asked
        if any(self.fields[name].type in ("integer", "number") for name in best):
            return self._counted(best, unset, rivals)
        return unset[0] if len(unset) == 1 else best[0] if len(best) == 1 else ""

    def _counted(self, best: list[str], unset: list[str], rivals: dict[str, Span]) -> str:
        """A bare number is a weak sign: "at 7" is a time, and it replaces a value only in a correction."""
        span = rivals[best[0]]
        names_a_thing = re.search(
            r"(\b(at|order|number|no|room|flight)\W*|#)$", self.message.folded[: span.start]
        )
        after = self.rest[span.end :].lstrip(" ")
        if names_a_thing and not (
            after[:1] == "\x1f" or cues.vocabulary(*after.split()[:1]) & self.message.familiar
        ):
            return ""
        usual = self.message.familiar | UNITS
        following = cues.flat(re.split("[\x1f,.;]", self.rest[span.end :])[0]).split()[:1]
        if cues.vocabulary(*following) - usual and not cues.sense(following[0]).hesitant:
            return ""  # it counts something else
        alone = cues.sense(values.blank(self.rest, span.start, span.end)).rest <= usual
        return (
            unset[0] if len(unset) == 1 else best[0] if len(best) == 1 and (alone or self.correcting) else ""
        )

    def _wanted(self, name: str, span: Span) -> bool:
        """A weak place counts as the answer to a question or as a correction, unless it is "the red one"."""
        before = self.rest[: span.start].rstrip(" ")
        pronoun = before.endswith("\x1f") or re.search(
            r"\b(the|this|which|another|(?<!make )that)( \w+)?$", before
        )
        waiting = re.match(r" (moment|sec|minute|more thing)", self.rest[span.end :])
        return (
            (name == self.asked or self.correcting) and name not in self.found and not pronoun and not waiting
        )

    def _fitting(self, name: str, span: Span) -> list[Any]:
        field = self.fields[name]
        return [value for value in span.options if not values.complaint(field, value, self.message.today)]

    def _judge(self, reading: Reading, name: str, spans: list[Span]) -> None:
        spans.sort(key=lambda span: span.start)
        options = list(dict.fromkeys(value for span in spans for value in self._fitting(name, span)))
        if self.correcting and len(options) > 1 and self.known.get(name) in options:
            options.remove(self.known[name])
        if len(options) == 1:
            reading.values[name] = options[0]
        elif options:
            ambiguous = any(len(self._fitting(name, span)) > 1 for span in spans)
            (reading.unclear if ambiguous else reading.several)[name] = options[:10]
        else:
            first = spans[0].options[0] if spans[0].options else None
            reading.invalid[name] = values.complaint(self.fields[name], first, self.message.today) or (
                "invalid",
                None,
            )


def spot(message: Message, fields: Mapping[str, Field], known: Mapping[str, Any], asked: str = "") -> Reading:
    return Spotter(message, fields, known, asked).read()


def unexplained(rest: str, fields: Mapping[str, Field], names: set[str]) -> set[str]:
    """The content words that are left once values, their fields' names and the words of correcting are out."""
    about = cues.vocabulary(*(f"{name} {fields[name].description}" for name in names))
    return (
        set(cues.sense(cues.CORRECTING.sub(" ", cues.flat(rest))).rest)
        - about
        - (COUNTING | UNITS | set("个人位成到为") if names else set())
    )


def free_text(message: Message, reading: Reading, fields: Mapping[str, Field]) -> str:
    """What a message says to an open question, once clauses that give other values are set aside.

    If a value is part of the answer itself, as in "12 Orchard Road", the whole message is the answer.
    """
    if not reading.names:
        return message.original.strip()
    kept, start = [], 0
    for end, resume in [
        *(mark.span() for mark in CLAUSES.finditer(message.folded)),
        (len(message.folded), 0),
    ]:
        rest = reading.rest[start:end]
        if not unexplained(rest, fields, reading.names):
            pass
        elif "\x1f" in rest:
            return message.original.strip()
        else:
            kept.append(message.text[start:end].strip())
        start = resume
    return ", ".join(kept)
