"""The one vocabulary of understanding. A button, code and the model all turn a message into these."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, TypeVar

from core.templating import as_text

Rung = Literal["rules", "matching", "model"]


class Source(StrEnum):
    """Where a command or a value came from."""

    BUTTON = "button"
    EXAMPLE = "example"  # an author's example, word for word
    READER = "reader"  # code read the whole message
    AUTHOR = "author"
    TOOL = "tool"
    AGREED = "agreed"  # it was shown to the customer, who said yes
    PARTIAL = "partial"  # code found it in part of the message
    SIMILARITY = "similarity"
    MODEL = "model"

    @property
    def verified(self) -> bool:
        return self not in UNVERIFIED


UNVERIFIED = frozenset({Source.PARTIAL, Source.SIMILARITY, Source.MODEL})


@dataclass(frozen=True)
class Command:
    source: Source

    def __str__(self) -> str:
        """As the inspector shows it: `start over`. A command that has arguments words them itself."""
        return re.sub(r"(?<=.)([A-Z])", r" \1", type(self).__name__).lower()


def _quoted(value: Any) -> str:
    """A text is marked off from the words around it. It is not escaped, so that redaction still finds it."""
    return f"“{value}”" if isinstance(value, str) else as_text(value)


def _in_journey(journey: str) -> str:
    return f" (in {journey})" if journey else ""


def describe_setting(name: str, value: Any, journey: str = "") -> str:
    """`set field city to “Paris” (in check-weather)`. The third word is always the field."""
    return f"set field {name} to {_quoted(value)}{_in_journey(journey)}"


C = TypeVar("C", bound=Command)


@dataclass(frozen=True)
class StartJourney(Command):
    journey: str

    def __str__(self) -> str:
        return f"start journey {self.journey}"


@dataclass(frozen=True)
class SetField(Command):
    name: str
    value: Any
    journey: str = ""  # one that this message starts; otherwise the one in hand

    def __str__(self) -> str:
        return describe_setting(self.name, self.value, self.journey)


@dataclass(frozen=True)
class ClearField(Command):
    name: str

    def __str__(self) -> str:
        return f"clear field {self.name}"


@dataclass(frozen=True)
class TakeTransition(Command):
    """Of the state that waits, or of a fork ahead."""

    journey: str
    state: str
    index: int | None  # None: no `when` of this fork holds

    def __str__(self) -> str:
        which = "no transition" if self.index is None else f"transition {self.index + 1}"
        return f"take {which} of {self.state}{_in_journey(self.journey)}"


@dataclass(frozen=True)
class Agree(Command):
    pass


@dataclass(frozen=True)
class Decline(Command):
    pass


@dataclass(frozen=True)
class AskForChange(Command):
    """Something is wrong, and the message does not say what."""


@dataclass(frozen=True)
class Cancel(Command):
    pass


@dataclass(frozen=True)
class StartOver(Command):
    pass


@dataclass(frozen=True)
class Undo(Command):
    pass


@dataclass(frozen=True)
class AskForPerson(Command):
    pass


@dataclass(frozen=True)
class AskQuestion(Command):
    pass


@dataclass(frozen=True)
class ShowPassage(Command):
    """One of the titles that were offered for a question."""

    passage: int
    asked_in: str  # the turn

    def __str__(self) -> str:
        return f"show passage {self.passage}"


@dataclass(frozen=True)
class Repeat(Command):
    pass


@dataclass(frozen=True)
class UnclearJourney(Command):
    journeys: tuple[str, ...]

    def __str__(self) -> str:
        return f"unclear journey: {' or '.join(self.journeys)}"


@dataclass(frozen=True)
class UnclearValue(Command):
    name: str
    values: tuple[Any, ...]
    journey: str = ""

    def __str__(self) -> str:
        values = " or ".join(map(_quoted, self.values))
        return f"unclear value {self.name} could be {values}{_in_journey(self.journey)}"


@dataclass(frozen=True)
class SmallTalk(Command):
    pass


@dataclass(frozen=True)
class Thank(SmallTalk):
    pass


@dataclass(frozen=True)
class ApplyGuideline(Command):
    number: int

    def __str__(self) -> str:
        return f"apply guideline {self.number + 1}"


@dataclass(frozen=True)
class Refusal:
    """A command that code did not accept. With a `phrase`, the customer is told."""

    command: str
    why: str
    phrase: str = ""
    limit: Any = None


@dataclass
class Understanding:
    rung: Rung
    reason: str
    commands: list[Command] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    candidates: dict[str, float] = field(default_factory=dict)  # journeys, by their likeness to the message
    overlooked: list[str] = field(default_factory=list)  # set fields that the message may be changing

    @property
    def complaint(self) -> Refusal | None:
        """The first refusal that the customer is to hear of."""
        return next((refusal for refusal in self.refused if refusal.phrase), None)

    def journeys_like(self, least: float) -> list[str]:
        return [slug for slug, score in self.candidates.items() if score >= least]

    def of(self, kind: type[C]) -> list[C]:
        return [command for command in self.commands if isinstance(command, kind)]

    def has(self, *kinds: type[Command]) -> bool:
        return any(isinstance(command, kinds) for command in self.commands)
