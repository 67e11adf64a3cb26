"""Numbers that arrive as text, as amounts do from many APIs: each is read exactly, or refused."""

import math
import re
from typing import Any

from core.expressions.errors import ExpressionError, describe

MAX_LENGTH = 100
WHOLE = re.compile(r"[+-]?\d+")
DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
FORMATTED = re.compile(
    r"""
    [-+−(]? \s? ( [A-Z]{0,2} [$¢-¥₠-₿￥] | [A-Z]{3} \s )? \s? [-+−]?      # a sign and a currency
    ( \d{1,3} ( [.\s'’] \d{3} | , \d{2,3} )+ | \d+ ) ( [.,] \d+ )?        # digits, perhaps in groups
    ( \s? ( [$¢-¥₠-₿%元円] | [A-Z]{3} ) | \s [a-zA-Z]{1,3} )? [-)]?        # a currency or a unit
    """,
    re.VERBOSE,
)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def parse_number(text: str) -> int | float | None:
    """The number in a text that is written as JSON writes numbers, or None."""
    if len(text) > MAX_LENGTH:
        return None
    text = text.strip()
    if WHOLE.fullmatch(text):
        return int(text)
    if DECIMAL.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return None


def looks_numeric(value: Any) -> bool:
    """Whether a person would take this text for a number: "250.00", but also "1,200" or "$5"."""
    if not isinstance(value, str) or len(value) > MAX_LENGTH:
        return False
    return parse_number(value) is not None or FORMATTED.fullmatch(value.strip()) is not None


def as_number(value: Any) -> int | float:
    if isinstance(value, int | float):
        return value
    if isinstance(value, str) and (number := parse_number(value)) is not None:
        return number
    if looks_numeric(value):
        raise ExpressionError(f"{describe(value)} is not a plain number, such as 1200.50")
    raise ExpressionError(f"{describe(value)} is not a number")
