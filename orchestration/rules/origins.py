"""Where a value that a model wrote into a step came from.

A model that has seen inputs or results may copy a value out of them, or work one out in its head. Saved as
written, it would be wrong on the next run. So it becomes a reference where exactly one place explains it, and
otherwise is left to inference, which is slower but never stale.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from core.expressions import Path
from core.expressions.numbers import is_number, parse_number
from core.jsonutil import JsonObject
from orchestration.rules.references import is_template, places_of, reference_to

NUMBER = re.compile(r"(?<![A-Za-z0-9_.])\d+(?:\.\d+)?(?![A-Za-z0-9_])")
# Not the model's own values: a template's tags, and the digits to round to.
SKIPPED = re.compile(r"(\{\{.*?\}\}|\{%.*?%\}|,\s*\d\s*\))", re.DOTALL)
EVERYDAY_NUMBERS = {*range(11), 24, 60, 100, 365, 1000}
SHORTEST_TEXT = 3
MAX_VALUES = 50_000


class DerivedValue(Exception):
    """The value depends on what the model saw, in a way that no reference says. `steps` may hold the source."""

    def __init__(self, steps: list[str]) -> None:
        self.steps = steps


@dataclass(frozen=True)
class Place:
    path: Path
    is_exact: bool  # False inside a list, and for a list's length


@dataclass
class SeenValues:
    """What a model had before it when it wrote a step."""

    description: str
    inputs: JsonObject
    outputs: JsonObject
    advice: str = ""  # a value that is found here is the tool's wish, and no result
    places: dict[Any, list[Place]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        self.described_numbers = {
            float(text) for text in NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", self.description))
        }
        for root, values in (("inputs", self.inputs), ("steps", self.outputs)):
            for count, (value, place) in enumerate(_values(values, (root,), is_exact=True)):
                if count > MAX_VALUES:
                    break
                if root == "inputs" or not self.is_described(value):
                    self.places[value].append(place)

    def is_described(self, value: Any) -> bool:
        if is_number(value):
            return abs(value) in self.described_numbers
        return isinstance(value, str) and mentions(self.description.casefold(), value.casefold())


def mentions(text: str, value: str) -> bool:
    return (
        value in text and re.search(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", text) is not None
    )


def _values(value: Any, path: Path, is_exact: bool) -> Iterator[tuple[Any, Place]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _values(item, (*path, key), is_exact)
    elif isinstance(value, list):
        yield len(value), Place(path, is_exact=False)
        for item in value:
            yield from _values(item, path, is_exact=False)
    elif isinstance(value, str) and (number := parse_number(value)) is not None:
        yield number, Place(path, is_exact)
    elif is_number(value) or (isinstance(value, str) and SHORTEST_TEXT <= len(value) <= 200):
        yield value, Place(path, is_exact)


@dataclass
class Tracer:
    """Traces one argument."""

    seen: SeenValues
    name: str
    is_program: bool  # code or a query, whose words and numbers are mostly its own
    needs_origin: bool  # written in the light of results, so what cannot be explained was derived from them

    def traced(self, value: Any) -> Any:
        """The value with references in place of what was copied. Raises `DerivedValue`."""
        if not is_template(value) and (path := self._whole(value)):
            return reference_to(path)
        if isinstance(value, dict):
            return {key: self.traced(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.traced(item) for item in value]
        if isinstance(value, str):
            return self._text(value)
        if is_number(value) and not self.seen.is_described(value):
            places = [] if value in (0, 1) else self.seen.places.get(value, [])
            if places or (self.needs_origin and not mentions(self.seen.advice, f"{value:g}")):
                raise DerivedValue(_steps(places))
        return value

    def _whole(self, value: Any) -> Path | None:
        """The one place that holds this very value."""
        paths = list(places_of(value, self.seen.inputs, ("inputs",)))
        if not paths and not self.seen.is_described(value):
            paths = list(places_of(value, self.seen.outputs, ("steps",)))
        paths = [path for path in paths if len(path) > 1]
        named = [path for path in paths if path[-1] == self.name]
        # Yes, no, 0 and 1 are everywhere, so the name must agree too.
        if value in (None, "", 0, 1, [], {}) or len(named) == 1:
            paths = named
        if len(paths) > 1:
            raise DerivedValue([str(path[1]) for path in paths if path[0] == "steps"])
        return paths[0] if paths else None

    def _text(self, text: str) -> str:
        pieces = SKIPPED.split(text)  # the even ones are the model's own words
        own = " ".join(pieces[::2])
        copied = self._copied_texts(own)
        for value in copied:  # a number inside a date or an id is part of that
            own = own.replace(value, " ")
        numbers = {spelt: float(spelt) for spelt in NUMBER.findall(own)}
        copied |= self._copied_numbers(numbers)
        if self.needs_origin and not self.is_program and self._has_unexplained(text, numbers, copied):
            raise DerivedValue([])
        if not copied:
            return text
        sources = _steps([place for places in copied.values() for place in places])
        is_certain = all(len(places) == 1 and places[0].is_exact for places in copied.values())
        may_be_chance = any(numbers.get(value) in EVERYDAY_NUMBERS for value in copied)
        if not is_certain or may_be_chance or (self.is_program and sources):
            raise DerivedValue(sources)
        references = {value: reference_to(places[0].path) for value, places in copied.items()}
        pieces[::2] = [_replaced(piece, references) for piece in pieces[::2]]
        return "".join(pieces)

    def _copied_texts(self, text: str) -> dict[str, list[Place]]:
        """A program may well name a value that rows have, such as a status, and mean just that."""
        return {
            value: places
            for value, places in self.seen.places.items()
            if isinstance(value, str)
            and mentions(text, value)
            and (places[0].is_exact or not self.is_program)
        }

    def _copied_numbers(self, numbers: dict[str, float]) -> dict[str, list[Place]]:
        return {
            spelt: self.seen.places[number]
            for spelt, number in numbers.items()
            if number in self.seen.places and not (self.is_program and number in EVERYDAY_NUMBERS)
        }

    def _has_unexplained(self, text: str, numbers: dict[str, float], copied: dict[str, list[Place]]) -> bool:
        if self.seen.is_described(text) or mentions(self.seen.advice, text):
            return False
        unexplained = [
            number
            for spelt, number in numbers.items()
            if spelt not in copied and not self.seen.is_described(number)
        ]
        if is_template(text) or copied:
            return any(number not in EVERYDAY_NUMBERS for number in unexplained)
        # Words may be a judgement of the results, such as "urgent", or a summary of them.
        return bool(unexplained) or any(character.isalpha() for character in text)


def _replaced(text: str, references: dict[str, str]) -> str:
    values = "|".join(map(re.escape, sorted(references, key=len, reverse=True)))
    return re.sub(
        rf"(?<![A-Za-z0-9.])({values})(?![A-Za-z0-9]|\.\d)", lambda found: references[found[1]], text
    )


def _steps(places: list[Place]) -> list[str]:
    return list(dict.fromkeys(str(place.path[1]) for place in places if place.path[0] == "steps"))
