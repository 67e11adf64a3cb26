"""The type of the report on an agent's rehearsals."""

from typing import Annotated, NotRequired

from pydantic import Field, JsonValue
from typing_extensions import TypedDict

from core.knowledge.hits import Source
from core.schema import IdText, TimeText


class RehearsedCall(TypedDict):
    name: str
    args: dict[str, JsonValue]
    result: JsonValue
    error: NotRequired[str]
    variables: NotRequired[dict[str, JsonValue]]
    refused: NotRequired[bool]


class RehearsedTurn(TypedDict, total=False):
    """Until the rehearsal has been run, it has only what the customer does."""

    say: str
    hand_back: bool | None
    wait: str | None
    start: str | None
    reply: str
    choices: list[str]
    ticks: list[str]
    sources: list[Source]
    path: list[str]
    tools: list[RehearsedCall]
    problems: list[str]


class RehearsalResult(TypedDict):
    id: int
    slug: str
    name: str
    passed: Annotated[bool | None, Field(description="Null if it has not been run since it was changed.")]
    problems: list[str]
    turns: list[RehearsedTurn]
    session: IdText | None
    drafts: bool | None
    at: TimeText | None
    seconds: float | None


class UncoveredTransition(TypedDict):
    state: str
    transition: int
    to: str
    condition: str


class JourneyCoverage(TypedDict):
    journey: str
    title: str
    transitions: int
    uncovered: list[UncoveredTransition]


class ToolCoverage(TypedDict):
    tool: str
    called: bool
    refused: Annotated[bool | None, Field(description="Null if the tool has no rule that could refuse it.")]


class RehearsalReport(TypedDict):
    """`covered` has, for each journey, the transitions that were taken: each a state and an index."""

    results: list[RehearsalResult]
    covered: dict[str, list[tuple[str, int]]]
    coverage: list[JourneyCoverage]
    tools: list[ToolCoverage]
