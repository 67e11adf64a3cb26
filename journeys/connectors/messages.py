"""What passes between a kind of connector and the rest."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import pydantic

# Where a person wrote, in a kind's own terms: a channel and a thread, say. One that others can read has `shared`.
Place = dict[str, str | bool]


@pydantic.dataclasses.dataclass(frozen=True, config=pydantic.ConfigDict(defer_build=True))
class Incoming:
    """A person's message, or their press of a button. Its types are checked, since it is made of a request."""

    id: str  # the service's, which is the same in a redelivery
    person: str
    text: str = field(default="", repr=False)
    choices: list[str] = field(default_factory=list)  # the ids of the buttons that were pressed
    attachment: str = ""  # what came that is not text, such as "photo"
    place: Place = field(default_factory=dict)
    language: str = ""
    # `greet`: they opened the chat. `stop` and `start`: they want no more messages, or want them again.
    command: Literal["", "greet", "stop", "start"] = ""
    opts_in: bool = False  # writing is enough to undo a `stop`
    overheard: bool = False  # it is not addressed to the agent, so it counts only where they already talk


@dataclass(frozen=True)
class Undelivered:
    """The service took a message, and has since found that it cannot deliver it."""

    id: str
    person: str
    reason: str


@dataclass(frozen=True)
class Choice:
    id: str
    label: str
    many: bool = False  # it is one of a tick list


@dataclass(frozen=True)
class Source:
    document: str
    title: str
    url: str


@dataclass(frozen=True)
class Message:
    """A message for a person, or one part of a long one."""

    id: str  # the same at each attempt
    person: str
    session: str
    place: Place
    text: str
    choices: list[Choice] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    done_label: str = ""  # for the button under a tick list


def choices_in(data: Mapping[str, Any]) -> list[Choice]:
    """Those of a `message` event."""
    return [Choice(each["id"], each["label"], each.get("many", False)) for each in data.get("choices", [])]


def sources_in(data: Mapping[str, Any]) -> list[Source]:
    return [
        Source(each.get("document", ""), each.get("title") or "", each.get("url") or "")
        for each in data.get("sources", [])
    ]
