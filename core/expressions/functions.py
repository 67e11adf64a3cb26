"""The functions that expressions and templates may call."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from core.expressions.errors import ExpressionError, describe
from core.expressions.keys import MISSING, missing_key, read_key
from core.expressions.limits import check_time
from core.expressions.numbers import as_number
from core.expressions.operators import sort_key

MAX_DIGITS = 20
DATE_LENGTH = len("2030-01-31")


def items_of(value: Any) -> Iterable[Any]:
    """What a loop goes through. A map gives its keys."""
    if not isinstance(value, Iterable):
        raise ExpressionError(f"{describe(value)} is not a list")
    return value


def _list(value: Any) -> Iterable[Any]:
    if isinstance(value, str):
        raise ExpressionError(f"{describe(value)} is not a list")
    return items_of(value)


def total(items: Any) -> int | float:
    """Added as decimals, so that amounts of money come out exact."""
    numbers = [as_number(item) for item in _list(items)]
    if all(isinstance(number, int) for number in numbers):
        return sum(numbers)
    return float(sum(Decimal(repr(number + 0)) for number in numbers))


def rounded(value: Any, digits: Any = None) -> int | float:
    if digits is None:
        return round(as_number(value))
    return round(as_number(value), max(-MAX_DIGITS, min(int(as_number(digits)), MAX_DIGITS)))


def in_order(items: Iterable[Any], key: Callable[[Any], Any], reverse: bool = False) -> list[Any]:
    def timed_key(item: Any) -> tuple[int, Any]:
        check_time()
        return sort_key(key(item))

    found = list(items)
    if len(found) < 2:
        return found
    return sorted(found, key=timed_key, reverse=bool(reverse))


def extreme(items: Iterable[Any], key: Callable[[Any], Any], largest: bool) -> Any:
    """The smallest or largest item, or null if there is none. Numbers and words are not compared."""
    ordered = in_order(items, key, reverse=largest)
    if not ordered:
        return None
    first = key(ordered[0])
    last = key(ordered[-1])
    if len(ordered) > 1 and sort_key(first)[0] != sort_key(last)[0]:
        raise ExpressionError(f"{describe(first)} cannot be compared with {describe(last)}")
    return ordered[0]


def _by(key: str | None) -> Callable[[Any], Any]:
    def read(item: Any) -> Any:
        if key is None:
            return item
        value = read_key(item, key, MISSING)
        if value is MISSING:
            raise missing_key("an item", item, key)
        return value

    return read


def _sorted(items: Any, *, key: str | None = None, reverse: bool = False) -> list[Any]:
    return in_order(_list(items), _by(key), reverse)


def _min_or_max(largest: bool) -> Callable[..., Any]:
    def pick(first: Any, *others: Any, key: str | None = None, default: Any = MISSING) -> Any:
        items = [first, *others] if others else list(_list(first))
        if not items:
            return default
        return extreme(items, _by(key), largest)

    return pick


def _values(value: Any) -> list[Any]:
    if isinstance(value, Mapping) and not isinstance(value, str):
        return list(value.values())
    return list(_list(value))


def _get(container: Any, key: Any, default: Any = None) -> Any:
    value = read_key(container, key)
    return default if value is None else value


def _time(value: Any) -> datetime:
    try:
        return datetime.fromisoformat(value.strip())
    except (AttributeError, ValueError):
        raise ExpressionError(f"{describe(value)} is not a date or time like 2030-01-31T09:30") from None


def _hours_between(start: Any, end: Any) -> int | float:
    first = _time(start)
    last = _time(end)
    if first.tzinfo or last.tzinfo:
        # Django makes the installation's time zone the process's, so a time without one is read in it.
        first = first.astimezone()
        last = last.astimezone()
    return _whole_if_possible((last - first).total_seconds() / 3600)


def _days_between(start: Any, end: Any) -> int | float:
    """Days on the calendar if either is a date alone, and otherwise the time that passed."""
    days: list[date] = [_time(start).date(), _time(end).date()]
    if min(len(start.strip()), len(end.strip())) <= DATE_LENGTH:
        return (days[1] - days[0]).days
    return _whole_if_possible(_hours_between(start, end) / 24)


def _whole_if_possible(number: float) -> int | float:
    return int(number) if number == int(number) else number


def clock() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _now(names: Mapping[str, Any]) -> str:
    """The caller's `now`, unless that name holds something of the author's."""
    given = names.get("now")
    try:
        _time(given)
    except ExpressionError:
        return clock()
    return str(given)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": lambda number: abs(as_number(number)),
    "all": lambda items: all(_list(items)),
    "any": lambda items: any(_list(items)),
    "days_between": _days_between,
    "get": _get,
    "hours_between": _hours_between,
    "len": lambda value: len(value),
    "max": _min_or_max(largest=True),
    "min": _min_or_max(largest=False),
    "now": clock,
    "round": rounded,
    "sorted": _sorted,
    "sum": total,
    "values": _values,
}
TAKE_A_LIST = {"all", "any", "len", "max", "min", "sorted", "sum", "values"}


def check_call(name: str, positional: int, keywords: Sequence[str]) -> None:
    """Refuse a call that could never work, when it is written."""
    if name not in FUNCTIONS:
        raise ExpressionError(f"there is no function '{name}'; the functions are: {', '.join(FUNCTIONS)}")
    try:
        inspect.signature(FUNCTIONS[name]).bind(*range(positional), **dict.fromkeys(keywords))
    except TypeError as error:
        raise ExpressionError(f"{name}() is called wrongly: {error}") from None


def call(
    name: str, args: Sequence[Any], keywords: Mapping[str, Any], names: Mapping[str, Any], strict: bool
) -> Any:
    """Unless `strict`, a list that is not known yet is empty, and other work on null gives null."""
    check_time()
    if name == "now":
        return _now(names)
    if name != "get" and any(arg is None for arg in args):
        if strict:
            raise ExpressionError(f"{name}() was given null")
        if name not in TAKE_A_LIST or len(args) > 1:
            return None
        args = [[]]
    result = FUNCTIONS[name](*args, **keywords)
    if result is not MISSING:
        return result
    if strict:
        raise ExpressionError(f"{name}() was given an empty list, and no default")
    return None
