"""What the readers take and give."""

import dataclasses
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from pydantic import JsonValue

from journeys.rules.definition.schema import Field


class Locale(NamedTuple):
    languages: tuple[str, ...]  # the customer's, which may be "", and then the agent's
    region: str
    today: date


@dataclass(frozen=True)
class Option:
    value: JsonValue
    label: str
    item: JsonValue = dataclasses.field(default=None, compare=False)  # the record that it was made from


@dataclass(frozen=True)
class Slot:
    """A field, and what the conversation knows about it."""

    name: str
    field: Field
    question: str = ""
    value: JsonValue = None
    options: tuple[Option, ...] | None = None  # worked out at run time, in place of the field's choices
    after: date | None = None  # a date that was given earlier in the journey
    # The placeholders whose private values it takes, each with whether that is sure.
    hidden: dict[str, bool] = dataclasses.field(default_factory=dict, compare=False)


class Span(NamedTuple):
    """Some tokens of a message, and each value that they could mean. "30 February" means none."""

    tokens: range
    values: tuple[JsonValue, ...] = ()
    sure: bool = True
    weak: bool = False  # often no value at all, as a bare "7" is no time
    unit: str = ""


@dataclass(frozen=True)
class Found:
    name: str
    values: tuple[JsonValue, ...]  # for a field that takes many, each is a list
    words: str
    ambiguous: bool = False  # one of the values is meant, rather than all


@dataclass(frozen=True)
class Reading:
    found: tuple[Found, ...] = ()
    wrong: tuple[str, ...] = ()  # fields that were called wrong, with no new value
    objects: bool = False  # something is said to be wrong, or to be changed
    whole: bool = False
    leftover: str = ""


@dataclass(frozen=True)
class Problem:
    phrase: str  # the name of a built-in line
    limit: JsonValue = None

    def __str__(self) -> str:
        words = self.phrase.replace("_", " ")
        return words if self.limit is None else f"{words}: {self.limit}"


@dataclass(frozen=True)
class FreeText:
    value: JsonValue
    sure: bool


@dataclass(frozen=True)
class YesNo:
    answer: bool
    whole: bool


@dataclass(frozen=True)
class Request:
    kind: str  # cancel, restart, person, repeat, undo or thanks
    whole: bool
