"""Whether a value is of a field's type, and within its limits."""

import contextlib
import math
from collections.abc import Iterable
from datetime import date, time
from decimal import Decimal
from typing import Any

import regex
from pydantic import JsonValue

from core.private.placeholders import PLACEHOLDER
from journeys.rules.definition.schema import Field
from journeys.rules.fields.records import Option, Problem, Slot
from journeys.rules.language.files import LANGUAGES

PATTERN_SECONDS = 0.05
NUMERIC = ("integer", "number")
CONVERTED = (*NUMERIC, "boolean", "date", "time")  # values of the other types are kept as they are


def is_free_text(slot: Slot) -> bool:
    field = slot.field
    return (
        field.type == "string"
        and not (field.choices or field.pattern or field.sensitive)
        and slot.options is None
    )


def takes_any_words(slot: Slot) -> bool:
    return is_free_text(slot) or (slot.field.type == "name" and not slot.field.sensitive)


def family_of(slot: Slot) -> str:
    """The slot's type, as the word lists name it."""
    return "number" if slot.field.type in NUMERIC else slot.field.type


def options_of(slot: Slot) -> tuple[Option, ...]:
    if slot.options is not None:
        return slot.options
    return tuple(Option(coerce_one(slot.field.type, choice), choice) for choice in slot.field.choices)


def coerce(field: Field, value: Any) -> Any:
    """An author's, a tool's or a model's value as the field's type, or None."""
    if field.sensitive and isinstance(value, str) and PLACEHOLDER.fullmatch(value):
        return value
    if not field.many or value is None:
        return coerce_one(field.type, value)
    given = value if isinstance(value, list) else [value]
    items = [coerce_one(field.type, item) for item in given]
    return None if None in items else items


def coerce_one(kind: str, value: Any) -> Any:
    if kind not in CONVERTED:
        return value
    with contextlib.suppress(ValueError, TypeError, ArithmeticError):
        if kind in NUMERIC:
            number = Decimal(str(value))
            if not math.isfinite(number):
                return None
            if number == int(number):
                return int(number)
            return float(number) if kind == "number" else None
        if kind == "boolean":
            meaning = LANGUAGES["en"].tables["boolean"].get(str(value).lower())
            if meaning is None:
                return None
            return meaning == "1"
        if kind == "date":
            return date.fromisoformat(str(value)).isoformat()
        if ":" in str(value):  # Python would read "1930" as a time too
            return time.fromisoformat(value.zfill(5)).strftime("%H:%M")
    return None


def bound(field: Field, limit: Any, today: date = date.min) -> Any:
    """A field's `min` or `max`, ready to compare with."""
    if limit is None:
        return None
    if field.type == "date" and limit == "today":
        return today.isoformat()
    if field.type in ("date", "time"):
        return coerce_one(field.type, limit)
    return coerce_one("number", limit)


def fits_pattern(field: Field, value: JsonValue) -> bool:
    try:
        return not field.pattern or bool(regex.fullmatch(field.pattern, str(value), timeout=PATTERN_SECONDS))
    except (TimeoutError, regex.error):
        return False


def is_email(text: str) -> bool:
    from email_validator import EmailNotValidError, validate_email

    with contextlib.suppress(EmailNotValidError):
        return bool(validate_email(text, check_deliverability=False, test_environment=True))
    return False


def problem_with(slot: Slot, value: JsonValue, today: date) -> Problem | None:
    """Why a value cannot be the slot's, if it cannot."""
    items = value if slot.field.many and isinstance(value, list) else [value]
    return next(filter(None, (_problem_with_one(slot, item, today) for item in items)), None)


def fitting(slot: Slot, values: Iterable[JsonValue], today: date) -> list[JsonValue]:
    return [value for value in values if not problem_with(slot, value, today)]


def _problem_with_one(slot: Slot, value: Any, today: date) -> Problem | None:
    field = slot.field
    if isinstance(value, str) and value in slot.hidden:
        return None
    if field.sensitive:
        return Problem("invalid")
    if slot.options is None:
        value = coerce_one(field.type, value)
        if value is None or not fits_pattern(field, value):
            return Problem("invalid")
    options = options_of(slot)
    if (options or slot.options is not None) and value not in [option.value for option in options]:
        return Problem("not_listed", [option.label for option in options[:20]])
    if slot.options is not None or field.type == "boolean":
        return None
    if field.type == "email" and not is_email(str(value)):
        return Problem("invalid")
    if field.type == "phone" and not regex.fullmatch(r"\+[1-9]\d{6,14}", str(value)):
        return Problem("invalid")
    if field.type in NUMERIC:
        phrases = ("too_low", "too_high")
    elif field.type in ("date", "time"):
        phrases = ("too_early", "too_late")
    else:
        phrases = ("too_short", "too_long")
        value = len(str(value))
    if (least := bound(field, field.min, today)) is not None and value < least:
        return Problem(phrases[0], least)
    if (most := bound(field, field.max, today)) is not None and value > most:
        return Problem(phrases[1], most)
    return None
