"""Reading a key or an index."""

import difflib
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from rapidfuzz.distance import OSA

from core.expressions.errors import ExpressionError, describe
from core.expressions.numbers import parse_number
from core.jsonutil import dumps, shorten

Path = tuple[str | int, ...]  # a name and its keys, such as ("steps", "order", "lines", 0)
MAX_KEYS_LISTED = 30
MISSING: Any = object()


def read_key(container: Any, key: Any, default: Any = None) -> Any:
    """What `a.b` and `a[b]` mean: a key or an index, never a method, and null when missing."""
    if type(container) is dict and type(key) is str:  # the usual case, without the slower tests below
        return container.get(key, default)
    if isinstance(container, Mapping):
        if isinstance(container, str):  # a text with keys of its own, as a team's messages are
            value = container.get(key)
            return default if value is None else value
        if isinstance(key, int) and key not in container:
            key = str(key)  # JSON has only text for keys
        if isinstance(key, str | int):
            return container.get(key, default)
    elif isinstance(container, list | tuple | str):
        if isinstance(key, str):
            key = parse_number(key)
        if isinstance(key, int) and -len(container) <= key < len(container):
            return container[key]
    return default


def missing_key(where: str, container: Any, key: Any) -> ExpressionError:
    """The error for a key that had to be there. `where` is how the author wrote the container."""
    wanted = shorten(str(key), 60)
    if hasattr(container, "keys"):
        return ExpressionError(f"{where} has no key '{wanted}'; its keys are: {_listed(container.keys())}")
    if isinstance(container, list | tuple) and isinstance(key, int):
        return ExpressionError(f"{where} has no item {wanted}; it is {describe(container)}")
    return ExpressionError(f"{where} has no key '{wanted}'; it is {describe(container)}")


@dataclass
class KeyLog:
    """Which keys some work found and which it did not, to tell a misspelling from a key that is only absent."""

    found: set[str] = field(default_factory=set)
    missed: dict[str, Any] = field(default_factory=dict)  # a key, and a value that lacked it
    null_operands: list[str] = field(default_factory=list)  # null where they were ordered or computed with

    def note_null(self, operand: str) -> None:
        if operand not in self.null_operands:
            self.null_operands.append(operand)

    def note(self, container: Any, key: Any) -> None:
        if not isinstance(key, str):
            return
        if isinstance(container, dict):
            is_there = key in container
        else:
            is_there = read_key(container, key, MISSING) is not MISSING
        if is_there:
            self.found.add(key)
        elif container is not None and container != {}:
            self.missed.setdefault(key, container)

    def check(self, needed: Container[str] = ()) -> None:
        """Raises for a key that nothing had, if it is nearly one that is there, or its value was needed."""
        for key, example in self.missed.items():
            if key in self.found:
                continue
            names = example.keys() if isinstance(example, Mapping) else ()
            is_slip = any(_is_slip(key.lower(), str(name).lower()) for name in names)
            if is_slip or self.null_operands or key in needed:
                raise missing_key("the data", example, key)


def _is_slip(written: str, name: str) -> bool:
    """Among short words one letter can be the whole difference, as between `tax` and `max`."""
    if OSA.distance(written, name) == 1 and (len(name) > 3 or sorted(written) == sorted(name)):
        return True
    return difflib.SequenceMatcher(None, name, written).ratio() >= 0.8


def unknown_name(name: str, names: Mapping[str, Any]) -> ExpressionError:
    known = [key for key in names if key.isidentifier()]
    return ExpressionError(f"there is no '{name}'; the names are: {_listed(known)}")


def _listed(names: Iterable[Any]) -> str:
    keys = [shorten(str(key), 60) for key in names]
    if len(keys) > MAX_KEYS_LISTED:
        return f"{', '.join(keys[:MAX_KEYS_LISTED])} and {len(keys) - MAX_KEYS_LISTED} more"
    return ", ".join(keys) or "(none)"


def write_path(path: Path) -> str:
    """A path as an author would write it: `steps.order.lines[0]`."""
    text = str(path[0])
    for key in path[1:]:
        if isinstance(key, str) and key.isidentifier():
            text += f".{key}"
        else:
            text += f"[{dumps(key)}]"
    return text
