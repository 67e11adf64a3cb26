"""Starting a free task or a workflow."""

from typing import Annotated, Any

from django.conf import settings as project
from pydantic import BeforeValidator

from core.api.params import Message
from core.errors import Invalid, NotFound, Problem
from core.jsonutil import clean
from core.llm.targets import NoModel, Target, choose
from core.runs.kinds import Budget, Launch, Offer
from core.schema import Shape, Texts, parse, schema_problems, suggest
from core.tools.registry import find_tools
from core.tools.specs import ToolSpec
from orchestration.definition import freeze
from orchestration.models import Scene, Task, TaskSettings, Workflow
from orchestration.rules.options import Overrides
from orchestration.rules.plans import PlanStep, plan_problems
from orchestration.rules.progress import Progress

Context = Annotated[
    dict[str, Any], BeforeValidator(lambda value: value if isinstance(value, dict) else {"context": value})
]


class Terms(Shape):
    """What may be said of any task: also the configuration of a `task` tool."""

    tools: Texts | None = None
    budget: Budget | None = None
    settings: Overrides = {}


class FreeTask(Terms):
    description: Message
    context: Context | None = None


class WorkflowTask(Terms):
    workflow: str
    inputs: dict[str, Any] | None = None


def free_task(request: FreeTask) -> Launch:
    options = TaskSettings.current().values() | request.settings
    tools = existing_tools(request.tools)
    if not (target := choose("writing", options["model"])):
        raise NoModel("Planning a task")
    offered = _workflows_within(tools) if options["enable_builtin_workflows"] else {}
    progress = Progress(description=request.description, inputs=request.context or {})
    return _launch("task", "", progress, _definition(offered | tools, options, target), request.budget)


def workflow_task(request: WorkflowTask) -> Launch:
    workflow = find_workflow(request.workflow)
    inputs = _checked_inputs(workflow, request.inputs or {})
    tools = find_tools(workflow.tool_names) | existing_tools(request.tools or [])
    steps = [PlanStep.model_validate(step) for step in workflow.steps]
    # Its tools may have been changed or deleted since it was saved.
    if problems := plan_problems(steps, tools, workflow.inputs, project.REPERTORY_MAX_PLAN_STEPS):
        raise Invalid(problem.under("workflow", "steps") for problem in problems)
    options = TaskSettings.current().values() | workflow.settings | request.settings
    definition = _definition(tools, options, choose("writing", options["model"])) | {"steps": workflow.steps}
    progress = Progress(description=workflow.description or workflow.slug, inputs=inputs)
    return _launch("workflow", workflow.slug, progress, definition, request.budget)


def find_workflow(slug: str) -> Workflow:
    if workflow := Workflow.objects.filter(slug=slug).first():
        return workflow
    known = Workflow.objects.values_list("slug", flat=True)
    raise NotFound(f"There is no workflow '{slug[:100]}'{suggest(slug, known) or '.'}")


def _checked_inputs(workflow: Workflow, given: dict[str, Any]) -> dict[str, Any]:
    problems = [
        Problem((name,), f"unknown input '{name}'{suggest(name, workflow.inputs)}")
        for name in given
        if name not in workflow.inputs
    ]
    if problems := problems + list(
        schema_problems(workflow.parameters | {"additionalProperties": True}, given)
    ):
        raise Invalid(problem.under("inputs") for problem in problems)
    return {name: given.get(name, schema.get("default")) for name, schema in workflow.inputs.items()}


def existing_tools(names: list[str] | None) -> dict[str, ToolSpec]:
    tools = find_tools(names)
    if missing := [name for name in names or () if name not in tools][:20]:
        known = find_tools()
        raise Invalid(
            Problem(("tools",), f"there is no tool '{name}'{suggest(name, known)}") for name in missing
        )
    return {name: tools[name] for name in names or tools}


def _workflows_within(tools: dict[str, ToolSpec]) -> dict[str, ToolSpec]:
    """Saved workflows as tools, if they use only these. One that a tool wraps keeps that tool's terms."""
    wrapped = {tool.config for tool in find_tools().values() if tool.kind == "workflow"}
    found = {}
    for workflow in Workflow.objects.exclude(slug__in=wrapped):
        if set(workflow.tool_names) <= tools.keys():
            name, harmless = (
                f"workflow_{workflow.slug}",
                all(tools[n].idempotent for n in workflow.tool_names),
            )
            found[name] = ToolSpec(
                name, workflow.description, workflow.parameters, "workflow", workflow.slug, harmless
            )
    return found


def _definition(tools: dict[str, ToolSpec], options: dict[str, Any], target: Target | None) -> dict[str, Any]:
    return {
        "settings": options,
        "context_tokens": target.context_tokens if target else None,
        "max_steps": project.REPERTORY_MAX_PLAN_STEPS,
        "scenes": list(Scene.objects.values("slug", "name", "keywords", "planning", "reflection"))
        if target
        else [],
        "tools": {name: freeze(tool) for name, tool in tools.items()},
    }


def _launch(
    kind: str, subject: str, progress: Progress, definition: dict[str, Any], budget: Budget | None
) -> Launch:
    state = clean(progress.model_dump(exclude_defaults=True))
    return Launch(
        kind,
        subject,
        progress.description,
        definition,
        state,
        budget,
        created=lambda run: Task.objects.create(
            run=run, description=state["description"], inputs=state.get("inputs", {})
        ),
    )


def launch_task(subject: str, arguments: dict[str, Any]) -> Launch:
    return free_task(parse(FreeTask, arguments))


def launch_workflow(slug: str, arguments: dict[str, Any]) -> Launch:
    return workflow_task(WorkflowTask(workflow=slug, inputs=arguments))


def workflow_offers() -> list[Offer]:
    return [Offer(row.slug, row.description, row.parameters) for row in Workflow.objects.all()]
