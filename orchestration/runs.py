"""Starting a free task or a workflow."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from django.conf import settings as project
from pydantic import BeforeValidator, Field

from core.api.params import Message
from core.errors import Invalid, NotFound, Problem
from core.jsonutil import JsonObject, clean, digest
from core.llm.targets import NoModel, Target, choose
from core.runs.kinds import Budget, Launch, Offer
from core.runs.models import Run
from core.schema import Shape, Texts, parse, suggest
from core.tools.pinning import pin_all
from core.tools.registry import find_tools
from core.tools.specs import ToolSpec
from orchestration import files
from orchestration.definition import FORMAT, DefinitionContent
from orchestration.files import ReadFile, Upload
from orchestration.inputs import checked_inputs
from orchestration.models import Scene, Task, TaskSettings, Workflow
from orchestration.rules.options import Overrides
from orchestration.rules.progress import Progress
from orchestration.rules.schema import PlanStep
from orchestration.rules.validation import plan_problems

KINDS = ("task", "workflow")
MOST_CHECKED = 1000
_checked: set[str] = set()  # digests of workflows that were sound with the tools that they had then
MAX_FILES = 20


def _as_context(value: Any) -> Any:
    return value if isinstance(value, dict) else {"context": value}


class RunOptions(Shape):
    """What may be said of any task: also the configuration of a `task` tool."""

    tools: Texts | None = None
    budget: Budget | None = None
    settings: Overrides = {}


class FreeTask(RunOptions):
    description: Message
    context: Annotated[JsonObject, BeforeValidator(_as_context)] | None = None
    files: Annotated[list[Upload], Field(max_length=MAX_FILES)] = []


class WorkflowTask(RunOptions):
    workflow: str
    inputs: JsonObject | None = None


@dataclass
class RunInputs:
    """A run's inputs."""

    values: JsonObject
    files: dict[str, ReadFile] = field(default_factory=dict)


def free_task(request: FreeTask, named_files: dict[str, Upload] | None = None) -> Launch:
    """A file is an input named after it, unless it is among `named_files`."""
    definition = task_definition(request)
    given = RunInputs(dict(request.context or {}))
    for name, upload in (named_files or {}).items():
        given.files[name] = files.read(upload)
    for upload in request.files:
        file = files.read(upload)
        given.files[files.input_name(file.name, [*given.values, *given.files])] = file
    return _launch("task", "", request.description, given, definition, request.budget)


def task_definition(terms: RunOptions) -> DefinitionContent:
    options = TaskSettings.current().values() | terms.settings
    tools = existing_tools(terms.tools)
    if not (target := choose("writing", options["model"])):
        raise NoModel("Planning a task")
    offered = _workflows_within(tools) if options["enable_builtin_workflows"] else {}
    return _definition(offered | tools, options, target)


def workflow_task(request: WorkflowTask) -> Launch:
    workflow = find_workflow(request.workflow)
    try:
        values, uploads = checked_inputs(workflow.inputs, request.inputs or {})
    except Invalid as invalid:
        raise Invalid(problem.under("inputs") for problem in invalid.problems) from None
    definition = workflow_definition(workflow, request)
    given = RunInputs(values, {name: files.read(upload) for name, upload in uploads.items()})
    return _launch(
        "workflow", workflow.slug, workflow.description or workflow.slug, given, definition, request.budget
    )


def workflow_definition(workflow: Workflow, terms: RunOptions) -> DefinitionContent:
    tools = find_tools(workflow.tool_names) | existing_tools(terms.tools or [])
    options = TaskSettings.current().values() | workflow.settings | terms.settings
    definition = _definition(tools, options, choose("writing", options["model"]))
    definition["steps"] = workflow.steps
    # Its tools may have been changed or deleted since it was saved.
    version = digest([definition, workflow.inputs])
    if version not in _checked:
        _check_steps(workflow, tools)
        if len(_checked) > MOST_CHECKED:
            _checked.clear()
        _checked.add(version)
    return definition


def _check_steps(workflow: Workflow, tools: dict[str, ToolSpec]) -> None:
    steps = [PlanStep.model_validate(step) for step in workflow.steps]
    if problems := plan_problems(steps, tools, workflow.inputs, project.REPERTORY_MAX_PLAN_STEPS):
        raise Invalid(problem.under("workflow", "steps") for problem in problems)


def find_workflow(slug: str) -> Workflow:
    if workflow := Workflow.objects.filter(slug=slug).first():
        return workflow
    known = Workflow.objects.values_list("slug", flat=True)
    raise NotFound(f"There is no workflow '{slug[:100]}'{suggest(slug, known) or '.'}")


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
            name = f"workflow_{workflow.slug}"
            harmless = all(tools[each].idempotent for each in workflow.tool_names)
            found[name] = ToolSpec(
                name, workflow.description, workflow.parameters, "workflow", workflow.slug, harmless
            )
    return found


def _definition(tools: dict[str, ToolSpec], options: JsonObject, target: Target | None) -> DefinitionContent:
    scenes = Scene.objects.values("slug", "name", "keywords", "planning", "reflection")
    return {
        "format": FORMAT,
        "settings": options,
        "context_tokens": target.context_tokens if target else None,
        "max_steps": project.REPERTORY_MAX_PLAN_STEPS,
        "scenes": list(scenes) if target else [],
        "tools": pin_all(tools),
    }


def _launch(
    kind: str,
    subject: str,
    description: str,
    given: RunInputs,
    definition: DefinitionContent,
    budget: Budget | None,
) -> Launch:
    inputs = given.values | {name: file.outline() for name, file in given.files.items()}
    state = clean(Progress(description=description, inputs=inputs, files=list(given.files)).stored())

    def write_rows(run: Run) -> None:
        Task.objects.create(run=run, description=state["description"], inputs=state.get("inputs", {}))
        files.store(run.id, given.files)

    return Launch(kind, subject, description, dict(definition), state, budget, created=write_rows)


def launch_task(subject: str, arguments: JsonObject) -> Launch:
    return free_task(parse(FreeTask, arguments))


def launch_workflow(slug: str, arguments: JsonObject) -> Launch:
    return workflow_task(WorkflowTask(workflow=slug, inputs=arguments))


def workflow_offers() -> list[Offer]:
    return [Offer(row.slug, row.description, row.parameters) for row in Workflow.objects.all()]
