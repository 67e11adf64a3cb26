"""Saving a plan that succeeded as a workflow."""

from typing import Any

from core.bundles import loading
from core.errors import Conflict, Invalid, Problem
from core.formats.reading import Source
from core.jsonutil import Schema
from core.runs.models import Run, Status
from core.schema import Shape, Slug, Texts
from core.tools.pinning import PinnedTools
from core.tools.registry import find_tools
from orchestration.definition import definition_of, progress_of
from orchestration.execution.outcomes import Outcomes
from orchestration.models import Workflow
from orchestration.rules import reuse
from orchestration.rules.files import FILE
from orchestration.rules.progress import Progress
from orchestration.rules.references import keys_under

JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


class SaveRequest(Shape):
    slug: Slug
    description: str = ""
    inputs: dict[Slug, str] = {}  # a new input's name, and the `STEP.ARGUMENT` whose value it replaces
    fixed: Texts = []  # each a `STEP.ARGUMENT` to keep as the plan had it
    infer: Texts = []  # each one for the model to work out on every run


def preview(run: Run, choices: reuse.Choices) -> reuse.Reusable:
    if run.status != Status.SUCCEEDED:
        raise Conflict("Only a task that succeeded can be saved as a workflow.")
    progress = progress_of(run)
    _check(progress, choices)
    return reuse.reusable(progress, Outcomes(run.id).outputs(progress.nodes), choices)


def _check(progress: Progress, choices: reuse.Choices) -> None:
    problems = []
    for name, place in choices.inputs.items():
        try:
            reuse.written_value(progress, place)
        except LookupError:
            problems.append(Problem(("inputs", name), f"'{place}' is not STEP.ARGUMENT for a fixed argument"))
    places = {f"{node.id}.{name}" for node in progress.nodes for name in [*node.step.args, "for_each"]}
    for key, given in (("fixed", choices.fixed), ("infer", choices.infer)):
        problems += [
            Problem((key,), f"'{place}' is not a STEP.ARGUMENT") for place in given if place not in places
        ]
    if problems:
        raise Invalid(problems)


def save_as_workflow(run: Run, request: SaveRequest) -> None:
    found = preview(run, reuse.Choices(request.inputs, request.fixed, request.infer))
    if Workflow.objects.filter(slug=request.slug).exists():
        raise Conflict(f"There is already a workflow '{request.slug}'.")
    if found.obstacles:
        reasons = " ".join(dict.fromkeys(found.obstacles.values()))
        raise Conflict(f"{reasons} To save it as it is, keep these fixed: {', '.join(found.obstacles)}.")
    progress = progress_of(run)
    paths = [path for step in found.steps for path in step.paths]
    # Inference may draw on any input, and so may a template that takes them all.
    reads_all = ("inputs",) in paths or any(step.infer for step in found.steps)
    inputs = {
        name: {"type": FILE} if name in progress.files else _schema(value)
        for name, value in progress.inputs.items()
        if reads_all or name in keys_under("inputs", paths)
    }
    inputs |= {name: _schema(reuse.written_value(progress, place)) for name, place in request.inputs.items()}
    workflow = {
        "slug": request.slug,
        "description": request.description or progress.description,
        "inputs": inputs,
        "steps": [step.plain() for step in found.steps],
    }
    wrappers = _wrappers(definition_of(run).tools, {step.tool for step in found.steps})
    loading.load(Source({"format": loading.FORMAT, "tools": wrappers, "workflows": [workflow]}))


def _schema(value: Any) -> Schema:
    """Without a default: one task's values must not slip into the next."""
    if value is None:
        return {"default": None}
    return {"type": JSON_TYPES[type(value)], "examples": [value]}


def _wrappers(offered: PinnedTools, used: set[str]) -> list[dict[str, Any]]:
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
