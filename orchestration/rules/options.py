"""How a task is run: set for the site, and overridden by a workflow or a request."""

from typing import Annotated

from pydantic import AfterValidator, Field

from core.jsonutil import JsonObject
from core.schema import Shape, Title

Percent = Annotated[int, Field(ge=0, le=100)]


class Options(Shape):
    model: Title = ""
    enable_two_stage_planning: bool = True
    two_stage_tool_threshold: int = Field(10, ge=0, le=10_000)
    shortlist_size: int = Field(10, ge=1, le=100)
    tool_selection_threshold: Percent = 70
    enable_builtin_workflows: bool = True
    approve_plan: bool = False
    enable_dynamic_parameter_inference: bool = True
    enable_step_level_reflection: bool = True
    enable_auto_reflection: bool = True
    enable_post_task_evaluation: bool = False
    success_threshold: Percent = 80
    task_timeout_secs: float = Field(1800, gt=0, le=10**8)


def _checked(given: JsonObject) -> JsonObject:
    return Options.model_validate(given).model_dump(exclude_unset=True)


# Kept as given, because an override that equals the shipped default still overrides the site's setting.
Overrides = Annotated[JsonObject, AfterValidator(_checked)]
