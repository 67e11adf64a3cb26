"""What each part returns to the run's next step."""

from typing import NotRequired, TypedDict

from core.jsonutil import JsonObject
from orchestration.rules.schema import WrittenStep


class ModelFailure(TypedDict):
    error: str


class Selected(TypedDict):
    task_type: str
    scene: str
    shortlist: list[str]
    scores: dict[str, int]
    tools: list[str]  # those that the planner is shown
    workflow: str | None  # the saved workflow with the best score, if one passed
    lessons: list[str]


class Planned(TypedDict):
    steps: list[WrittenStep]
    tools: NotRequired[list[str]]
    more: NotRequired[bool]  # the planner wants to see the results and go on


class Inferred(TypedDict):
    inferred: JsonObject
    references: list[str]  # the arguments among those that are templates, and not values


class RetryCall(TypedDict):
    tool: str
    args: JsonObject


class Correction(TypedDict):
    call: RetryCall
    held: dict[str, str]  # an argument, and the old one that it takes its value from


class StepReflected(TypedDict):
    reflection: JsonObject  # a `verdicts.StepReflection`, with what code adds to it
    action: str
    # These three come with a retry.
    before: NotRequired[JsonObject]  # the arguments that failed
    call: NotRequired[RetryCall]
    held: NotRequired[dict[str, str]]


class TaskReflected(TypedDict):
    root_causes: list[str]
    incorrect_assumptions: list[str]
    alternative_approaches: list[str]
    optimization_suggestions: list[str]
    lessons_learned: list[str]
    should_replan: bool
    warnings: list[str]


class Answered(TypedDict):
    answer: str
    achieved: bool
