"""The types of the inspector's replies."""

from typing import Annotated, NotRequired

from pydantic import Field, JsonValue
from typing_extensions import TypedDict

from core.schema import IdText, TimeText


class RunSummary(TypedDict):
    id: IdText
    title: str
    label: Annotated[str, Field(description="The kind's name for people.")]
    page: str
    kind: str
    subject: str
    status: str
    llm_calls: int
    tool_calls: int
    total_tokens: int
    cost: float | None


class RunNode(RunSummary):
    children: list["RunNode"]


class RunTree(RunSummary):
    children: list[RunNode]
    truncated: bool


class CallSummary(TypedDict):
    id: int
    key: str
    kind: str
    name: str
    purpose: str
    status: str
    fault: str
    error: str
    prompt_tokens: int
    completion_tokens: int
    cost: float | None
    seconds: float
    created_at: TimeText


class CallInFull(CallSummary):
    request: JsonValue
    response: JsonValue


class DefinitionReply(TypedDict):
    definition: dict[str, JsonValue]
    yaml: str


class ComparedEvent(TypedDict):
    kind: str
    source: str
    data: dict[str, JsonValue]
    correlation_id: str | None


class ReplayedEvent(ComparedEvent):
    offset: int | None


class ComparedEnding(TypedDict):
    status: str
    result: JsonValue


class Difference(TypedDict):
    """An event or an ending that differs, or a `message` that says why the replay could not go on."""

    offset: int | None
    recorded: NotRequired[ComparedEvent | ComparedEnding | None]
    replayed: NotRequired[ComparedEvent | ComparedEnding | None]
    message: NotRequired[str]


class ReplayReport(TypedDict):
    run: IdText
    title: str
    same: bool
    complete: bool
    compared: int
    differences: list[Difference]
    children: list["ReplayReport"]
    events: list[ReplayedEvent]
