"""The types of the replies that the journey editor gets."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import Field, GetPydanticSchema, JsonValue
from typing_extensions import TypedDict

from core.errors import Path
from core.runs.replies import EventReply
from journeys.rules.definition import schema
from journeys.studio.differences import Change
from journeys.studio.misses import Missed


class JourneyFinding(TypedDict):
    path: Path
    message: str
    error: Annotated[bool, Field(description="An error blocks publishing, and a warning does not.")]
    state: str | None


class JourneyDocument(TypedDict):
    # The value is a plain dictionary, documented by the schema that it follows.
    document: Annotated[dict[str, JsonValue], GetPydanticSchema(lambda _, handler: handler(schema.Journey))]
    order: Annotated[list[str], Field(description="The states' names, for clients that reorder keys.")]


class CheckedJourney(JourneyDocument):
    findings: list[JourneyFinding]


class JourneyStatus(TypedDict):
    slug: str
    revision: int
    version: Annotated[int | None, Field(description="The published one.")]
    changed: Annotated[bool, Field(description="Whether the draft differs from it.")]


class JourneyRow(JourneyStatus):
    title: str


class JourneyDraft(JourneyStatus, CheckedJourney):
    pass


class VersionRow(TypedDict):
    number: int
    author: str
    created_at: datetime
    current: bool


class VersionDetail(VersionRow, JourneyDocument):
    pass


JourneyDiff = TypedDict("JourneyDiff", {"from": int, "to": int | None, "changes": list[Change]})


class OfferedTool(TypedDict):
    name: str
    description: str
    parameters: dict[str, JsonValue]
    idempotent: bool
    confirms: bool


class OfferedJourney(TypedDict):
    slug: str
    title: str


class Palette(TypedDict):
    tools: list[OfferedTool]
    journeys: list[OfferedJourney]
    variables: list[str]
    model: Annotated[bool, Field(description="Whether the agent has a model that writes.")]


class TrialSession(TypedDict):
    id: UUID


class AppliedGuideline(TypedDict):
    slug: str
    condition: str
    action: str


class TurnCall(TypedDict):
    name: str
    purpose: str
    status: str
    error: str
    request: JsonValue
    response: JsonValue
    seconds: float
    tokens: int


class TurnExplanation(TypedDict):
    events: list[EventReply]
    guidelines: list[AppliedGuideline]
    calls: list[TurnCall]
    seconds: float


class StateTraffic(TypedDict):
    name: str
    reached: int
    abandoned: int


TransitionTraffic = TypedDict("TransitionTraffic", {"from": str, "to": str, "taken": int})


class Traffic(TypedDict):
    started: int
    completed: int
    abandoned: int
    states: list[StateTraffic]
    transitions: list[TransitionTraffic]


class JourneyAnalytics(Traffic):
    misses: list[Missed]
