"""The `workflows` and `scenes` sections of a bundle."""

from collections.abc import Iterator
from typing import Annotated, Any

from django.conf import settings as project
from pydantic import Field, ValidatorFunctionWrapHandler, WrapValidator

from core.bundles.sections import Section
from core.errors import Invalid, Problem
from core.schema import JsonSchema, Shape, Slug, Texts, Title, schema_problems, suggest
from core.tools.registry import find_tools
from core.tools.spelling import keep_spelling
from orchestration.inputs import checked_inputs
from orchestration.models import Scene, Workflow
from orchestration.rules.cron import ScheduleShape
from orchestration.rules.files import FILE, is_file, parameters_for
from orchestration.rules.options import Overrides
from orchestration.rules.schema import PlanStep
from orchestration.rules.validation import plan_problems


def _or_file(value: Any, check: ValidatorFunctionWrapHandler) -> Any:
    """JSON Schema has no type for files."""
    if isinstance(value, dict) and is_file(value):
        return check(value | {"type": "object"}) | {"type": FILE}
    return check(value)


class WorkflowShape(Shape):
    slug: Slug
    description: str = ""
    inputs: dict[Slug, Annotated[JsonSchema, WrapValidator(_or_file)]] = {}
    steps: list[PlanStep] = Field(min_length=1)
    tools: Texts = []
    settings: Overrides = {}
    schedule: ScheduleShape | None = None


class SceneShape(Shape):
    slug: Slug
    name: Title = ""
    keywords: Texts = []
    planning: str = ""
    reflection: str = ""


class PlainSection(Section):
    """A section whose items are single rows, with a column for each key."""

    def save(self, item: Any) -> None:
        self.model._default_manager.update_or_create(
            slug=item.slug, defaults=item.model_dump() | item.plain()
        )

    def dump(self, row: Any) -> dict[str, Any]:
        return {name: getattr(row, name) for name in self.shape.model_fields}


class SceneSection(PlainSection):
    name = "scenes"
    model = Scene
    shape = SceneShape


class WorkflowSection(PlainSection):
    name = "workflows"
    model = Workflow
    shape = WorkflowShape

    def prepare(self, item: WorkflowShape) -> None:
        for step in item.steps:
            keep_spelling(step.tool, step.args)

    def needs(self, item: WorkflowShape) -> Iterator[str]:
        tools = [*item.tools, *(step.tool for step in item.steps)]
        yield from (f"tools/{name}" for name in tools if name)
        if model := item.settings.get("model"):
            yield f"models/{model}"

    def check(self, item: WorkflowShape) -> Iterator[Problem]:
        tools = find_tools()
        for problem in plan_problems(item.steps, tools, item.inputs, project.REPERTORY_MAX_PLAN_STEPS):
            yield problem.under("steps")
        for name in item.tools:
            if name not in tools:
                yield Problem(("tools",), f"there is no tool '{name}'{suggest(name, tools)}")
        for name, schema in parameters_for(item.inputs)["properties"].items():
            if schema.get("default") is not None:
                for problem in schema_problems(schema, schema["default"]):
                    yield problem.under("inputs", name, "default")
        try:
            if item.schedule:
                checked_inputs(item.inputs, item.schedule.inputs)
        except Invalid as invalid:
            yield from (problem.under("schedule", "inputs") for problem in invalid.problems)
