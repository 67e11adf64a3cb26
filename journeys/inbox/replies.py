"""The types of the inbox's replies, and of an export of transcripts."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import Field, JsonValue
from typing_extensions import TypedDict

from core.runs.replies import EventReply
from core.schema import IdText, TimeText
from journeys.inbox.briefing import ToolCalled
from journeys.replies import GivenRating, OpenJourney, SessionSummary


class LastMessage(TypedDict):
    source: str
    text: str


class InboxRow(SessionSummary):
    status: str
    present: Annotated[bool | None, Field(description="Whether a widget's visitor is still there.")]
    asking: bool
    last_message: LastMessage | None
    updated_at: TimeText


class InboxEntry(InboxRow):
    journeys: list[OpenJourney]
    variables: dict[str, JsonValue]
    summary: str
    fields: dict[str, JsonValue]
    tools: list[ToolCalled]


class Resolved(TypedDict):
    id: IdText
    attention: str


class Erased(TypedDict):
    sessions: int


class CustomerReply(TypedDict):
    name: str
    variables: dict[str, JsonValue]


class ExportedContact(TypedDict):
    customer: str
    connector: str
    id: str
    place: dict[str, JsonValue]
    opted_out: bool


class ExportedVisit(TypedDict):
    journey: str
    status: str
    path: list[str]


class KeptValue(TypedDict):
    placeholder: str
    kept_since: TimeText


class ExportedDelivery(TypedDict):
    event: UUID | None
    place: dict[str, JsonValue]
    status: str
    error: str
    created_at: datetime


class ExportedSession(TypedDict):
    id: IdText
    agent: str
    customer: str
    created_at: TimeText
    address: str
    rating: GivenRating | None
    variables: dict[str, JsonValue]
    journeys: list[ExportedVisit]
    events: list[EventReply]
    private_values: list[KeptValue]
    deliveries: list[ExportedDelivery]


class Transcripts(TypedDict):
    customers: list[CustomerReply]
    contacts: list[ExportedContact]
    sessions: list[ExportedSession]
