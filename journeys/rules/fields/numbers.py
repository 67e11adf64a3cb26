"""Numbers, with their signs, fractions and units."""

from collections.abc import Iterator
from fractions import Fraction

from journeys.rules.fields.cues import cues_of
from journeys.rules.fields.grammar import Parts, matches
from journeys.rules.fields.message import Message
from journeys.rules.fields.numerals import local_figures
from journeys.rules.fields.records import Slot, Span
from journeys.rules.language.files import SHARED
from journeys.rules.language.text import normalise

MONEY = frozenset({*SHARED["currencies"], "cent"})


def number_spans(message: Message) -> Iterator[Span]:
    for part, parts in matches(message, "number", fractions=True):
        values: list[int | float] = []
        for value in _values(parts, message):
            if value.denominator == 1:
                values.append(int(value))
            else:
                values.append(float(value))
        unit = parts.get("unit") or parts.get("currency") or ""
        if not unit and "cents" in parts:
            unit = "cent"
        is_article = len(part) == 1 and message.has(part.start, "article")
        may_be_a_pause = part.start > 0 and message.text.startswith("- ", message.tokens[part.start].start)
        yield Span(part, tuple(values), sure=not may_be_a_pause, weak=is_article, unit=unit)


def _values(parts: Parts, message: Message) -> list[Fraction]:
    currency = parts.get("currency") or parts.get("unit")
    values = local_figures(parts.get("figures", "0"), message, currency in MONEY)
    extra = Fraction(int(parts.get("cents", 0)), 100) + Fraction(int(parts.get("tenths", 0)), 10)
    if bottom := parts.get("bottom") or parts.get("fraction"):
        extra += Fraction(int(parts.get("top", 1)), int(bottom))
    is_muddled = extra >= 1 or (extra and not parts.get("figures", "0").isdecimal())  # "24/7", "1.5 3/4"
    if is_muddled or currency != parts.get("unit", currency):
        return []
    sign = -1 if "minus" in parts else 1
    return [sign * (value + extra) * int(parts.get("scale", 1)) for value in values]


def in_units_of(slot: Slot, span: Span, message: Message) -> Span | None:
    """A number as a slot's value, unless its unit shows that it counts something else."""
    cues = cues_of(slot, message.locale)
    measures = cues.units - MONEY
    is_money = bool(cues.units & MONEY) or cues.text.mentions("money")
    last = normalise(message.written(span.tokens[-1:]))
    if last.lower() in ("k", "m") and not span.unit and (measures or (last == "m" and not is_money)):
        return None  # "5k" may be kilometres, and "5m" metres or minutes
    if "cent" in cues.units:
        return None if span.unit else span
    if not span.unit:
        return span
    if span.unit in cues.units:  # but "2 hours" does not surely answer "days or hours?"
        return span._replace(sure=span.sure and len(measures) < 2)
    if span.unit in MONEY and cues.units & MONEY:
        return span if span.unit == "cent" else None
    if span.unit in MONEY:
        is_any_amount = slot.field.type == "number" and not (measures or cues.text.mentions("count"))
        return span if is_money or is_any_amount else None
    if span.unit == "people" and cues.text.mentions("people"):
        return span
    if measures or is_money or span.unit == "percent":
        return None
    return span._replace(sure=False, weak=True)
