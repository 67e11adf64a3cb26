"""The tool kinds `workflow` and `task`, whose calls start child runs."""

from dataclasses import replace

from django.utils.translation import gettext_lazy as _

from core.errors import Invalid
from core.jsonutil import JsonObject, Schema
from core.runs.kinds import Launch
from core.schema import Slug, suggest
from core.tools.arguments import prepare_arguments
from core.tools.specs import ToolContext, ToolError, ToolKind, ToolSpec
from orchestration.models import Workflow
from orchestration.runs import RunOptions, existing_tools, find_workflow, launch_task, launch_workflow

GOAL = {
    "type": "object",
    "properties": {"description": {"type": "string", "description": "the goal, in words"}},
    "required": ["description"],
}


class TaskTool(RunOptions):
    description: str = ""  # standing instructions; the call's arguments become the context


def workflow_parameters(slug: str) -> Schema | None:
    workflow = Workflow.objects.filter(slug=slug).first()
    return workflow.parameters if workflow else None


def workflow_problem(slug: str) -> str | None:
    known = list(Workflow.objects.values_list("slug", flat=True))
    return None if slug in known else f"there is no workflow '{slug}'{suggest(slug, known)}"


def task_parameters(config: JsonObject) -> Schema | None:
    return None if config.get("description") else GOAL


def task_problem(config: JsonObject) -> str | None:
    try:
        existing_tools(config.get("tools") or [])
    except Invalid as invalid:
        return invalid.problems[0].message
    return None


def workflow_as_tool(tool: ToolSpec, arguments: JsonObject, context: ToolContext) -> Launch:
    mended, _ = prepare_arguments(replace(tool, parameters=find_workflow(tool.config).parameters), arguments)
    return launch_workflow(tool.config, mended)


def task_as_tool(tool: ToolSpec, arguments: JsonObject, context: ToolContext) -> Launch:
    config = dict(tool.config)
    rest = dict(arguments)
    instructions = config.pop("description", "")
    request = rest.pop("description", "")
    goal = "\n".join(str(text) for text in (instructions, request) if text)
    if not (goal or tool.description):
        raise ToolError("A task needs a 'description'.")
    return launch_task("", config | {"description": goal or tool.description, "context": rest})


WORKFLOW = ToolKind(
    "workflow",
    _("Workflow"),
    Slug,
    launch=workflow_as_tool,
    parameters=workflow_parameters,
    problem=workflow_problem,
)
TASK = ToolKind(
    "task", _("Task"), TaskTool, launch=task_as_tool, parameters=task_parameters, problem=task_problem
)
