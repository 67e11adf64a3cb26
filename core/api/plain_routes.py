"""Describing a route that programs call, but that is no REST view, for the OpenAPI document."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from core.api.replies import ErrorReply

JSON = "application/json"


@dataclass(frozen=True)
class Reply:
    description: str
    # For each media type, the forms that the body may have: pydantic models, TypedDicts, or `str` for text.
    content: Mapping[str, tuple[type, ...]] = field(default_factory=dict)


def json_reply(description: str, *forms: type) -> Reply:
    return Reply(description, {JSON: forms})


REFUSALS = {
    "4XX": json_reply("The request is refused.", ErrorReply),
    "503": json_reply("Try again shortly.", ErrorReply),
}


@dataclass(frozen=True)
class PlainRoute:
    name: str  # the operation's id, whose first word is its group
    method: str
    path: str  # with its parameters in braces
    description: str
    replies: Mapping[str, Reply]  # by status
    body: type | None = None
    query: Mapping[str, str] = field(default_factory=dict)  # the JSON type of each optional parameter
    bearer: str = ""  # the name of the token that `Authorization: Bearer` must carry
