"""What each part is given. These are stored, so a key that release 1.0.0 did not write is `NotRequired`."""

from typing import Any, NotRequired, TypedDict

from core.jsonutil import JsonObject
from orchestration.parts.results import TaskReflected
from orchestration.rules.history import History
from orchestration.rules.nodes import Stored
from orchestration.rules.schema import WrittenStep
from orchestration.rules.verdicts import Judgement


class SelectPayload(TypedDict):
    description: str
    has_files: NotRequired[bool]


class PlanPayload(TypedDict):
    history: History
    tools: list[str]
    advice: TaskReflected | None  # for a replan
    is_stage: NotRequired[bool]  # it follows a plan that went as far as the planner could see
    lessons: list[str]
    guidance: str
    kept: list[Stored]  # the finished nodes
    failed_calls: list[str]  # fingerprints
    failed_plans: list[str]


class ApprovePayload(TypedDict):
    version: int
    steps: list[WrittenStep]


class InferPayload(TypedDict):
    history: History
    step: WrittenStep
    known: JsonObject
    wanted: list[str]
    item: NotRequired[list[Any]]  # a loop's item, in a list since it may be null


class CallPayload(TypedDict):
    tool: str
    arguments: JsonObject
    confirm: bool  # a person must allow it, since it may repeat a change
    by_model: NotRequired[bool]
    call: NotRequired[str]  # the fingerprint, for a loop's item


class StepReflectionPayload(TypedDict):
    history: History
    step: WrittenStep
    arguments: JsonObject
    held: NotRequired[dict[str, str]]  # for each argument too long to retype, the text that stands for it
    error: str
    retries: int
    repeat: bool  # the tool has given this error before
    tools: list[str]
    failed_calls: list[str]
    guidance: str


class EvaluatePayload(TypedDict):
    history: History


class TaskReflectionPayload(TypedDict):
    history: History
    evaluation: Judgement | None
    answer: NotRequired[str | None]  # one that said that the goal was not achieved
    tools: list[str]
    guidance: str


class AnswerPayload(TypedDict):
    history: History
    shortfall: str
