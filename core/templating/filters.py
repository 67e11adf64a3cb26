"""The filters and tests that templates have: Jinja's own where they are safe, and bounded ones elsewhere."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import jinja2
from jinja2.filters import FILTERS as JINJA_FILTERS

from core.expressions import functions, operators
from core.expressions.errors import ExpressionError
from core.expressions.keys import read_key
from core.expressions.limits import check_size, check_time, weigh
from core.expressions.numbers import as_number, looks_numeric
from core.jsonutil import dumps

UNCHANGED = (
    "capitalize count first items last list lower reject rejectattr reverse select selectattr string title "
    "truncate unique upper urlencode wordcount"
)
COMPARISON_TESTS = {
    "==": "== eq equalto",
    "!=": "!= ne",
    ">": "> gt greaterthan",
    ">=": ">= ge",
    "<": "< lt lessthan",
    "<=": "<= le",
    "in": "in",
}


def as_text(value: Any) -> str:
    """How a value reads inside a sentence."""
    if type(value) in (str, int, float):
        return str(value)
    if value is None or isinstance(value, jinja2.Undefined):
        return ""
    if isinstance(value, list | tuple) and not any(isinstance(item, dict | list) for item in value):
        return ", ".join(map(as_text, value))
    if isinstance(value, bool | dict | list | tuple):
        return dumps(value)
    return str(value)


def bounded(value: Any) -> Any:
    """Every value that a template builds passes here, so none can double its way out of memory."""
    if isinstance(value, Iterator):
        value = list(timed(value))
    weigh(value)
    return value


def timed(items: Iterable[Any] | None) -> Iterator[Any]:
    for item in items or ():
        check_time()
        yield item


def keys_in(attribute: Any) -> list[Any]:
    """A filter's `attribute` may lead through several keys, as in 'price.net'."""
    if attribute is None:
        return []
    return attribute.split(".") if isinstance(attribute, str) else [attribute]


def _read(item: Any, attribute: Any) -> Any:
    check_time()
    if isinstance(item, dict) and attribute in item:
        return item[attribute]
    return functools.reduce(read_key, keys_in(attribute), item)


def _sorting_by(attribute: Any, case_sensitive: bool) -> Callable[[Any], Any]:
    """Several attributes may be given, as in 'city,name'."""
    attributes = attribute.split(",") if isinstance(attribute, str) else [attribute]

    def read(item: Any, attribute: Any) -> Any:
        value = _read(item, attribute)
        if isinstance(value, str) and not case_sensitive and not looks_numeric(value):
            return value.lower()
        return value

    if len(attributes) == 1:
        return lambda item: read(item, attribute)
    return lambda item: [read(item, each) for each in attributes]


def _sort(
    items: Any, reverse: bool = False, case_sensitive: bool = False, attribute: Any = None
) -> list[Any]:
    return functions.in_order(items, _sorting_by(attribute, case_sensitive), reverse)


def _dictsort(value: Any, case_sensitive: bool = False, by: str = "key", reverse: bool = False) -> list[Any]:
    if by not in ("key", "value"):
        raise ExpressionError("dictsort sorts by 'key' or by 'value'")
    return _sort(value.items(), reverse, case_sensitive, attribute=int(by == "value"))


def _min(items: Any, case_sensitive: bool = False, attribute: Any = None) -> Any:
    return functions.extreme(items, _sorting_by(attribute, case_sensitive), largest=False)


def _max(items: Any, case_sensitive: bool = False, attribute: Any = None) -> Any:
    return functions.extreme(items, _sorting_by(attribute, case_sensitive), largest=True)


def _sum(items: Any, attribute: Any = None) -> Any:
    return functions.total(_read(item, attribute) for item in items or ())


def _int(value: Any, default: Any = 0, base: int = 10) -> Any:
    """Jinja gives the default for "1,200", which would be a wrong number."""
    if base == 10 and looks_numeric(value):
        return int(as_number(value))
    return JINJA_FILTERS["int"](value, default, base)


def _float(value: Any, default: Any = 0.0) -> Any:
    if looks_numeric(value):
        return float(as_number(value))
    return JINJA_FILTERS["float"](value, default)


def _join(items: Any, separator: str = "", attribute: Any = None) -> str:
    texts = [as_text(_read(item, attribute)) for item in items or ()]
    check_size(len(texts) * len(str(separator)))
    return str(separator).join(texts)


def _replace(text: Any, old: Any, new: Any) -> str:
    check_size(as_text(text).count(str(old)) * len(str(new)))
    return as_text(text).replace(str(old), str(new))


def _format(pattern: str, *values: Any) -> str:
    if re.search(r"%[^a-zA-Z%]*(\d{3}|\*)|%\(", pattern):
        raise ExpressionError("a format's width may have at most two digits")
    kinds = [kind for kind in re.findall(r"%[^a-zA-Z%]*([a-zA-Z%])", pattern) if kind != "%"]
    if len(kinds) != len(values):
        raise ExpressionError(f"the format takes {len(kinds)} values, and was given {len(values)}")
    pairs = zip(kinds, values, strict=True)
    return pattern % tuple(as_number(value) if kind in "dieEfFgG" else value for kind, value in pairs)


def _trim(text: Any, characters: str | None = None) -> str:
    return as_text(text).strip(characters and "".join(set(characters))[:1000])


def _default(value: Any, otherwise: Any = "", boolean: bool = False) -> Any:
    return otherwise if value is None or (boolean and not value) else value


@functools.wraps(JINJA_FILTERS["map"])
def _map(*args: Any, **kwargs: Any) -> list[Any]:
    """`map` calls a filter once an item, out of sight of `bounded`: weigh as it goes."""
    results = []
    weight = 0
    for item in JINJA_FILTERS["map"](*args, **kwargs):
        if item is None:
            item = kwargs.get("default")
        weight += len(str(bounded(item)))
        check_size(weight)
        results.append(item)
    return results


FILTERS: dict[str, Callable[..., Any]] = {
    **{name: JINJA_FILTERS[name] for name in UNCHANGED.split()},
    "abs": functions.FUNCTIONS["abs"],
    "d": _default,
    "default": _default,
    "dictsort": _dictsort,
    "float": _float,
    "format": _format,
    "int": _int,
    "join": _join,
    "length": lambda value: len(value or ()),
    "map": _map,
    "max": _max,
    "min": _min,
    "replace": _replace,
    "round": lambda value, digits=0: functions.rounded(value, digits),
    "sort": _sort,
    "sum": _sum,
    "tojson": dumps,
    "trim": _trim,
}
TESTS: dict[str, Callable[..., Any]] = {
    **{
        name: operators.COMPARISONS[symbol]
        for symbol, names in COMPARISON_TESTS.items()
        for name in names.split()
    },
    "defined": lambda value: value is not None,
    "undefined": lambda value: value is None,
    "divisibleby": lambda value, divisor: as_number(value) % as_number(divisor) == 0,
    "even": lambda value: as_number(value) % 2 == 0,
    "odd": lambda value: as_number(value) % 2 == 1,
}
