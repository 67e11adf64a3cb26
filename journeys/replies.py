"""The types of the replies about sessions and their turns."""

from typing import Annotated, NotRequired

from pydantic import Field, JsonValue
from typing_extensions import TypedDict

from core.knowledge.hits import Source
from core.runs.replies import EventReply, RunReply
from core.schema import IdText, TimeText


class Button(TypedDict):
    id: str
    label: str
    many: NotRequired[Annotated[bool, Field(description="It is one of a tick list: send a list of ids.")]]


class JourneyUpdate(TypedDict):
    journey: str
    status: str
    path: list[str]
    fields: dict[str, JsonValue]


class TurnMetadata(TypedDict):
    llm_calls: int
    tool_calls: int
    total_tokens: int
    rung: Annotated[str | None, Field(description="What understood the message: rules, matching or model.")]
    model: Annotated[str, Field(description="ok, none, or why the turn did without it.")]
    handoff: bool
    guidelines: list[str]


class TurnReply(TypedDict):
    id: IdText
    message: str
    choices: list[Button]
    sources: list[Source]
    events: list[EventReply]
    journey_updates: list[JourneyUpdate]
    metadata: TurnMetadata
    sensitive: NotRequired[Annotated[bool, Field(description="Hide the answer as it is typed.")]]


class OpenedSession(TypedDict):
    """With a `journey`, `turn` is what the agent said first, or null if that took longer than `wait`."""

    id: IdText
    agent: str
    greeting: str
    turn: NotRequired[TurnReply | None]


class SentInput(TypedDict):
    id: IdText


class PendingTurn(SentInput):
    """The turn's events will have `id` as their `correlation_id`, from `min_offset` on."""

    session: IdText
    min_offset: int


class GivenRating(TypedDict):
    score: int
    comment: str


class SessionFacts(TypedDict):
    """What a session has beyond its run."""

    agent: str
    customer: str
    mode: str
    operator: str
    attention: Annotated[str, Field(description="What went wrong, until someone has seen to it.")]
    address: Annotated[str, Field(description="Left by the customer while they waited for a person.")]
    trial: bool
    rating: GivenRating | None


class SessionSummary(SessionFacts):
    id: IdText
    created_at: TimeText


class OpenJourney(TypedDict):
    journey: str
    state: str | None
    fields: dict[str, JsonValue] | None


class Timer(TypedDict):
    after: str
    due_at: TimeText | None


class SessionReply(RunReply, SessionFacts):
    variables: dict[str, JsonValue]
    journeys: list[OpenJourney]
    choices: list[Button]
    timer: Timer | None
