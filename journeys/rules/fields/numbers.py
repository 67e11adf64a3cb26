"""Numbers, with their signs, fractions and units."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from journeys.rules.fields.cues import cues_of
from journeys.rules.fields.grammar import Parts, matches
from journeys.rules.fields.message import Message
from journeys.rules.fields.numerals import local_figures
from journeys.rules.fields.records import Slot, Span
from journeys.rules.language.files import SHARED

CURRENCIES = frozenset(SHARED["currencies"])


def number_spans(message: Message) -> Iterator[Span]:
    for start, stop, parts in matches(message, "number", fractions=True):
        values = _values(parts, message)
        plain = tuple(int(value) if value.denominator == 1 else float(value) for value in values)
        unit = parts.get("unit") or parts.get("currency") or ("cent" if "cents" in parts else "")
        is_article = stop == start + 1 and message.has(start, "article")
        # A dash that stands apart may be a minus or only a pause.
        is_dash = message.written(start, stop).startswith("- ")
        yield Span(start, stop, plain, sure=not is_dash, weak=is_article, unit=unit)


def _values(parts: Parts, message: Message) -> list[Fraction]:
    currency = parts.get("currency") or parts.get("unit")
    values = local_figures(parts.get("figures", "0"), message, currency in CURRENCIES)
    if currency != parts.get("unit", currency):
        return []
    extra = Fraction(int(parts.get("cents", 0)), 100) + Fraction(int(parts.get("tenths", 0)), 10)
    if bottom := parts.get("bottom") or parts.get("fraction"):
        extra += Fraction(int(parts.get("top", 1)), int(bottom))
    if extra and "figures" in parts and (extra >= 1 or any(value.denominator > 1 for value in values[:1])):
        return []
    factor = int(parts.get("scale") or parts.get("money_scale") or 1) * (-1 if "minus" in parts else 1)
    return [(value + extra) * factor for value in values]


def in_units_of(slot: Slot, span: Span, message: Message) -> Span | None:
    """A number as a slot's value, unless its unit shows that it counts something else."""
    cues = cues_of(slot, message.locale)
    measures = cues.units - CURRENCIES
    has_scale = any(message.word(index) in each.tables["scale"] for each in message.languages
                    for index in range(span.start, span.stop))  # fmt: skip
    if "cent" in cues.units:
        return None if span.unit else span
    if not span.unit or span.unit in cues.units:
        # "5k" may be five kilometres, and "2 hours" is not yet an answer to "hours or days?"
        return (
            replace(span, sure=False)
            if (has_scale and measures) or (span.unit and len(measures) > 1)
            else span
        )
    if span.unit in CURRENCIES | {"cent"}:
        names_currency = bool(cues.units & CURRENCIES)
        is_money = "money" in cues.topics or (
            slot.field.type == "number" and not cues.units | cues.topics & {"count"}
        )
        return span if (span.unit == "cent" if names_currency else is_money) else None
    if span.unit == "people" and "people" in cues.topics:
        return span
    is_guess = span.unit != "percent" and not cues.units and "money" not in cues.topics
    return replace(span, sure=False, weak=True) if is_guess else None
