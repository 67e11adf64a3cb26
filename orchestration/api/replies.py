"""The schemas of the replies."""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, create_model

from core.runs.replies import RunReply
from orchestration.models import Plan, Schedule
from orchestration.rules import cron
from orchestration.rules.reuse import Argument


class FromRow(BaseModel):
    model_config = ConfigDict(from_attributes=True, serialize_by_alias=True)


class StepReply(FromRow):
    id: str = Field(validation_alias="name")
    description: str
    tool: str
    args: dict[str, Any]
    infer: list[str]
    after: list[str]
    for_each: str
    condition: str = Field(serialization_alias="if")
    concurrency: int
    file: str
    status: str
    attempts: int
    items_total: int | None
    items_done: int
    arguments: Any
    output: Any
    error: str


class PlanReply(BaseModel):
    version: int
    status: str
    steps: list[StepReply]

    @classmethod
    def of(cls, plan: Plan) -> "PlanReply":
        return cls(
            version=plan.version,
            status=plan.status,
            steps=list(map(StepReply.model_validate, plan.steps.all())),
        )


class EvaluationReply(FromRow):
    round: int
    completeness: int
    correctness: int
    efficiency: int
    score: int
    passed: bool
    summary: str


class ReflectionReply(BaseModel):
    """Also has what the model wrote, such as `root_cause` on a step or `root_causes` on the task."""

    model_config = ConfigDict(extra="allow")

    round: int
    step: str | None
    action: str


class TaskRecords(BaseModel):
    description: str
    inputs: dict[str, Any] = {}
    task_type: str = ""
    scene: str = ""
    plans: list[PlanReply] = []
    evaluations: list[EvaluationReply] = []
    reflections: list[ReflectionReply] = []


# A TypedDict and a model cannot both be bases.
RUN_FIELDS: dict[str, Any] = RunReply.__annotations__
TaskReply = create_model(
    "TaskReply", __base__=TaskRecords, __doc__="A task's run, with its records.", **RUN_FIELDS
)


class SavePreview(BaseModel):
    arguments: list[Argument]
    obstacles: dict[str, str]


class LastRun(FromRow):
    id: UUID
    status: str


class ScheduleReply(BaseModel):
    cron: str
    timezone: str
    description: str
    next_at: datetime | None
    last_at: datetime | None
    last_run: LastRun | None
    last_error: str | None

    @classmethod
    def of(cls, schedule: Schedule) -> "ScheduleReply":
        return cls(
            cron=schedule.cron,
            timezone=schedule.zone,
            description=cron.in_words(schedule.cron),
            next_at=schedule.next_at,
            last_at=schedule.last_at,
            last_run=LastRun.model_validate(schedule.last_run) if schedule.last_run else None,
            last_error=schedule.last_error or None,
        )


class WorkflowProblem(BaseModel):
    path: list[str | int]
    message: str


class CheckReply(BaseModel):
    problems: list[WorkflowProblem]
    needs: dict[str, list[str]]  # for each step, those that it waits for
    schedule: str = ""  # in words
    next_times: list[datetime] = []
