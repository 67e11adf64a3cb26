"""What a fork of a task or a workflow needs."""

from typing import Any

from core.errors import Invalid
from core.runs import kinds
from core.runs.models import Definition as Stored
from core.runs.models import Run
from orchestration import runs
from orchestration.definition import Definition
from orchestration.flow.records import plan_id, store_steps
from orchestration.models import Task
from orchestration.rules.options import Options
from orchestration.rules.plans import PlanStep, plan_problems, spelt_out
from orchestration.rules.progress import Node, Progress


def _current(run: Run) -> Any:
    task = Task.objects.get(run=run)
    if run.kind == "workflow":
        return runs.launch_workflow(
            run.subject, {k: v for k, v in task.inputs.items() if v is not None}
        ).definition
    tools = [name for name in Stored.load(run.definition_id)["tools"] if not name.startswith("workflow_")]
    return runs.launch_task("", {"description": task.description, "tools": tools}).definition


def _check(source: Run, content: dict[str, Any]) -> None:
    definition = Definition(content)
    Options.model_validate(content["settings"])
    steps = [PlanStep.model_validate(step) for step in definition.steps or ()]
    inputs, tools = Task.objects.get(run=source).inputs, dict(definition.tools)
    if steps and (problems := plan_problems(steps, tools, inputs, definition.max_steps)):
        raise Invalid(problem.under("steps") for problem in problems)


def _begin(source: Run, fork: Run) -> None:
    task = Task.objects.get(run=source)
    Task.objects.create(run=fork, description=task.description, inputs=task.inputs)


def _adapt(source: Run, fork: Run, state: dict[str, Any]) -> dict[str, Any]:
    """A workflow's steps that have not begun become those of the fork's definition."""
    progress, written = Progress.model_validate(state), Stored.load(fork.definition_id).get("steps")
    if written is None or progress.round != 1 or fork.definition_id == source.definition_id:
        return state
    begun = {node.id: node for node in progress.nodes if node.status != "pending"}
    steps = [step for step in map(PlanStep.model_validate, written) if step.id not in begun]
    progress.nodes = [
        *begun.values(),
        *(Node.of(step, False) for step in spelt_out(steps, progress.inputs, begun)),
    ]
    progress.tools = list(Stored.load(fork.definition_id)["tools"])
    store_steps(plan_id(fork.id, progress.round), progress.nodes)
    return progress.model_dump(exclude_defaults=True)


FORKING = kinds.Forking(_current, _check, _begin, _adapt)
