"""A run and its events, as the API, sockets and webhooks show them."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue
from typing_extensions import TypedDict

from core.runs.models import Status
from core.schema import IdText, TimeText


class RunUsage(TypedDict):
    """What a run and its child runs have used."""

    llm_calls: int
    tool_calls: int
    total_tokens: int
    cost: Annotated[float | None, Field(description="Null if a model has no prices.")]


class RunBudget(TypedDict):
    tokens: int | None
    cost: float | None


class OpenQuestion(TypedDict):
    id: IdText
    kind: str
    prompt: str
    data: JsonValue


class RunReply(TypedDict):
    id: IdText
    kind: str
    subject: str
    title: str
    status: Annotated[str, Field(json_schema_extra={"enum": [*Status.values]})]
    reason: str | None
    waiting_for: list[OpenQuestion]
    result: JsonValue
    error: str | None
    usage: RunUsage
    budget: RunBudget
    parent: IdText | None
    created_at: TimeText
    updated_at: TimeText


class EventReply(TypedDict):
    id: IdText
    offset: int
    kind: str
    source: str
    data: Annotated[dict[str, JsonValue], Field(description="Its keys depend on the kind.")]
    correlation_id: str | None
    created_at: TimeText


class EventPage(TypedDict):
    events: list[EventReply]
    next_offset: int


class EventFrame(EventReply):
    type: Literal["event"]


class RunFrame(TypedDict):
    """The status or usage has changed."""

    type: Literal["run"]
    run: RunReply


class TokenFrame(TypedDict):
    """Keep the first `at` characters of the stream, then add `text`."""

    type: Literal["token"]
    stream: str
    at: int
    text: str
    meta: JsonValue
