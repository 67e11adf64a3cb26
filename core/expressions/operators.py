"""What the operators of expressions and templates do. All but equality and `in` refuse null."""

import operator
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from core.expressions.errors import ExpressionError, describe
from core.expressions.keys import MISSING, read_key
from core.expressions.limits import check_size, check_time
from core.expressions.numbers import as_number, is_number, looks_numeric

Operator = Callable[[Any, Any], Any]
MAX_BITS = 4096
MAX_REPEATED = 100_000
CODE = re.compile(r"0\d+|\+\d+")  # digits that are no amount: an area code, a padded id
INSTANT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)")
NUMBER, TEXT, LIST = range(3)


def equal(left: Any, right: Any) -> bool:
    """Text equals the number that it spells. Two texts are equal only as texts: "007" is not "7"."""
    if (is_number(left) and looks_numeric(right)) or (is_number(right) and looks_numeric(left)):
        return as_number(left) == as_number(right)
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        check_time()
        return len(left) == len(right) and all(map(equal, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(equal(left[key], right[key]) for key in left)
    return bool(left == right)


def contains(item: Any, container: Any) -> bool:
    if container is None or (item is None and isinstance(container, str)):
        return False
    if isinstance(container, Mapping) and not isinstance(container, str):
        return read_key(container, item, MISSING) is not MISSING
    if item in container:
        return True
    may_be_spelt_otherwise = isinstance(item, int | float | list | dict) or looks_numeric(item)
    if isinstance(container, list | tuple | range) and may_be_spelt_otherwise:
        return any(equal(item, other) for other in container)
    return False


def sort_key(value: Any) -> tuple[int, Any]:
    """Numbers by their value, however they are written, and then texts."""
    if isinstance(value, int | float) or looks_numeric(value):
        return NUMBER, as_number(value)
    if isinstance(value, str):
        return TEXT, value
    if isinstance(value, list | tuple):
        return LIST, [sort_key(item) for item in value]
    raise ExpressionError(f"{describe(value)} cannot be put in order")


def _ordering(compare: Operator) -> Operator:
    def ordered(left: Any, right: Any) -> bool:
        both_texts = isinstance(left, str) and isinstance(right, str)
        if both_texts and INSTANT.fullmatch(left) and INSTANT.fullmatch(right):
            return compare(datetime.fromisoformat(left), datetime.fromisoformat(right))
        left_key = sort_key(left)
        right_key = sort_key(right)
        if left_key[0] == right_key[0]:
            return compare(left_key, right_key)
        if both_texts and left[:1].isdigit() and right[:1].isdigit():
            return compare(left, right)  # a date and a year
        raise ExpressionError(f"{describe(left)} cannot be compared with {describe(right)}")

    return ordered


def concatenate(left: Any, right: Any) -> Any:
    if isinstance(left, str | list | tuple) and isinstance(right, str | list | tuple):
        check_size(len(left) + len(right))
        return left + right  # type: ignore[operator]
    return as_number(left) + as_number(right)


def add(left: Any, right: Any) -> Any:
    if not (looks_numeric(left) and looks_numeric(right)) or CODE.fullmatch(left):
        return concatenate(left, right)
    if left.isdigit() and right.isdigit():
        raise ExpressionError(
            f"{describe(left)} and {describe(right)} could be added or joined; "
            "write sum([a, b]) to add them, or a + '' + b to join them"
        )
    return as_number(left) + as_number(right)


def repeat(left: Any, right: Any) -> Any:
    if not isinstance(left, str | list | tuple):
        left, right = right, left
    count = as_number(right)
    if count * len(str(left)) > MAX_REPEATED:
        raise ExpressionError("the result is too long")
    return left * count


def multiply(left: Any, right: Any) -> Any:
    for sequence, count in ((left, right), (right, left)):
        if isinstance(sequence, str | list | tuple) and not looks_numeric(sequence) and is_number(count):
            return repeat(sequence, count)
    factors = (as_number(left), as_number(right))
    if any(isinstance(factor, int) and factor.bit_length() > MAX_BITS for factor in factors):
        raise ExpressionError("the number is too large")
    return factors[0] * factors[1]


def _power(base: float, exponent: float) -> float:
    if isinstance(base, int) and base.bit_length() * abs(exponent) > MAX_BITS:
        raise ExpressionError("the number is too large")
    result = base**exponent
    if isinstance(result, complex):
        raise ExpressionError("the result is not a real number")
    return result


def _on_numbers(operation: Operator) -> Operator:
    return lambda left, right: operation(as_number(left), as_number(right))


ARITHMETIC: dict[str, Operator] = {
    "+": add,
    "-": _on_numbers(operator.sub),
    "*": multiply,
    "/": _on_numbers(operator.truediv),
    "//": _on_numbers(operator.floordiv),
    "%": _on_numbers(operator.mod),
    "**": _on_numbers(_power),
}
# What the author put in quotes is meant as text, as in '0' * 3 or '44' + phone.
ON_QUOTED_TEXT: dict[str, Operator] = {"+": concatenate, "*": repeat}
ORDERINGS: dict[str, Operator] = {
    "<": _ordering(operator.lt),
    "<=": _ordering(operator.le),
    ">": _ordering(operator.gt),
    ">=": _ordering(operator.ge),
}
COMPARISONS: dict[str, Operator] = {
    **ORDERINGS,
    "==": equal,
    "!=": lambda left, right: not equal(left, right),
    "is": operator.is_,
    "is not": operator.is_not,
    "in": contains,
    "not in": lambda item, container: not contains(item, container),
}


def compare(symbol: str, left: Any, right: Any, strict: bool) -> bool:
    check_time()
    if strict and right is None and symbol in ("in", "not in"):
        raise ExpressionError(f"'{symbol}' needs a list, a map or a text, not null")
    return COMPARISONS[symbol](left, right)
