"""The type of what the dashboard shows."""

from datetime import datetime
from typing import Annotated, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from core.inspector.replies import RunSummary


class RunLine(RunSummary):
    since: datetime
    need: NotRequired[Annotated[str, Field(description="What it waits for, or why it failed.")]]


class RunLines(TypedDict):
    count: int
    runs: list[RunLine]


class FailedRuns(RunLines):
    last_day: int


class Figures(TypedDict):
    calls: int
    failures: int
    tokens: int
    unpriced_tokens: int
    cost: float | None
    latency: float | None


class Series(Figures):
    name: str
    label: str
    points: list[Figures]


class Spending(TypedDict):
    times: Annotated[list[int], Field(description="When each point begins, in seconds since 1970.")]
    total: Figures
    by_agent: list[Series]
    by_model: list[Series]
    catching_up: bool


class Decisions(TypedDict):
    """How many decisions were made in each way."""

    rules: int
    matching: int
    model: int
    without_model: float | None


class LivingWorker(TypedDict):
    name: str
    queues: list[str]
    threads: int
    busy: int


class Workers(TypedDict):
    living: list[LivingWorker]
    unserved_queues: list[str]


class ModelHealth(TypedDict):
    name: str
    provider: str
    state: Literal["idle", "ok", "unsteady", "failing"]
    calls: int
    failures: int
    error: str | None


class Dashboard(TypedDict):
    days: int
    running: RunLines
    waiting: RunLines
    failed: FailedRuns
    latest: list[RunLine]
    spending: Spending
    decisions: Decisions
    workers: Workers
    models: list[ModelHealth]
