"""The types of what a visitor's browser is told."""

from typing import Annotated, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from core.schema import IdText


class WidgetLook(TypedDict):
    name: str
    language: str
    greeting: str
    starters: list[str]
    max_characters: int
    require_identity: bool
    words: Annotated[dict[str, str], Field(description="The widget's labels, in `language`.")]


class VisitorToken(TypedDict):
    token: str | None


class AcceptedMessage(TypedDict):
    id: IdText


class VisitorChoice(TypedDict):
    id: str
    label: str
    many: NotRequired[bool]


class VisitorSource(TypedDict):
    document: str
    title: str
    url: str | None


class MessageFrame(TypedDict):
    type: Literal["message"]
    offset: int
    source: Literal["customer", "agent", "operator"]
    text: str
    choices: list[VisitorChoice]
    sources: list[VisitorSource]
    sensitive: NotRequired[Annotated[bool, Field(description="Hide the answer as it is typed.")]]


class ModeFrame(TypedDict):
    """Who answers from now on."""

    type: Literal["mode"]
    offset: int
    mode: str


class ReadyFrame(TypedDict):
    """The end of a turn."""

    type: Literal["ready"]
    offset: int
    choices: NotRequired[list[VisitorChoice]]
    finished: NotRequired[bool]


class TextFrame(TypedDict):
    """A piece of a reply that is still being written."""

    type: Literal["text"]
    at: int
    text: str
