"""The `workflows` and `scenes` sections of a bundle."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings as project
from pydantic import Field

from core.bundles.sections import Section
from core.errors import Problem
from core.schema import JsonSchema, Shape, Slug, Texts, Title, schema_problems, suggest
from core.tools.registry import find_tools
from orchestration.models import Scene, Workflow
from orchestration.rules.options import Overrides
from orchestration.rules.plans import PlanStep, plan_problems


class WorkflowShape(Shape):
    slug: Slug
    description: str = ""
    inputs: dict[Slug, JsonSchema] = {}
    steps: list[PlanStep] = Field(min_length=1)
    tools: Texts = []
    settings: Overrides = {}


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
    name, model, shape = "scenes", Scene, SceneShape


class WorkflowSection(PlainSection):
    name, model, shape = "workflows", Workflow, WorkflowShape

    def check(self, item: WorkflowShape) -> Iterator[Problem]:
        tools = find_tools()
        for problem in plan_problems(item.steps, tools, item.inputs, project.REPERTORY_MAX_PLAN_STEPS):
            yield problem.under("steps")
        for name in item.tools:
            if name not in tools:
                yield Problem(("tools",), f"there is no tool '{name}'{suggest(name, tools)}")
        for name, schema in item.inputs.items():
            if schema.get("default") is not None:
                yield from (
                    each.under("inputs", name, "default")
                    for each in schema_problems(schema, schema["default"])
                )
