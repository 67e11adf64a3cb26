"""Saving a plan that succeeded as a workflow."""

from typing import Any

from core.bundles import loading
from core.bundles.reading import Source
from core.errors import Conflict, Invalid, Problem
from core.runs.models import Run, Status
from core.schema import Shape, Slug
from core.tools.registry import find_tools
from orchestration.definition import Tools
from orchestration.models import Workflow
from orchestration.rules.progress import Progress
from orchestration.rules.references import is_template, references

JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


class SaveRequest(Shape):
    slug: Slug
    description: str = ""
    inputs: dict[Slug, str] = {}  # a new input's name, and the `STEP.ARGUMENT` whose value it replaces


def save_as_workflow(run: Run, request: SaveRequest) -> None:
    if run.status != Status.SUCCEEDED or not run.definition:
        raise Conflict("Only a task that succeeded can be saved as a workflow.")
    if Workflow.objects.filter(slug=request.slug).exists():
        raise Conflict(f"There is already a workflow '{request.slug}'.")
    progress = Progress.model_validate(run.state)
    steps = [node.written() for node in progress.nodes]
    read = {each[1:2] for step in steps for each in references(step.get("args", {})) if each[0] == "inputs"}
    inputs = {name: _schema(value) for name, value in progress.inputs.items() if read & {(name,), ()}}
    for name, place in request.inputs.items():
        inputs[name] = _lift(steps, name, place)
    workflow = {
        "slug": request.slug,
        "description": request.description or progress.description,
        "inputs": inputs,
        "steps": steps,
    }
    wrappers = _wrappers(Tools(run.definition.content["tools"]), {step["tool"] for step in steps})
    loading.load(Source({"format": loading.FORMAT, "tools": wrappers, "workflows": [workflow]}))


def _schema(value: Any) -> dict[str, Any]:
    """Without a default: one task's values must not slip into the next."""
    return {"default": None} if value is None else {"type": JSON_TYPES[type(value)], "examples": [value]}


def _lift(steps: list[dict[str, Any]], name: str, place: str) -> dict[str, Any]:
    id, _, argument = place.partition(".")
    args: dict[str, Any] = next((step.get("args", {}) for step in steps if step["id"] == id), {})
    if argument not in args or is_template(args[argument]):
        raise Invalid([Problem(("inputs", name), f"'{place}' is not STEP.ARGUMENT for a fixed argument")])
    value, args[argument] = args[argument], f"{{{{ inputs.{name} }}}}"
    return _schema(value)


def _wrappers(offered: Tools, used: set[str]) -> list[dict[str, Any]]:
    """The planner may run a workflow as it is, but a workflow needs a tool for it."""
    missing = (offered[name] for name in sorted(used - find_tools(used).keys()))
    return [
        {
            "name": tool.name,
            "description": tool.description,
            "workflow": tool.config,
            "idempotent": tool.idempotent,
        }
        for tool in missing
        if tool.kind == "workflow"
    ]
