"""What a fork of a task or a workflow needs."""

from typing import Any

from core.errors import Invalid
from core.runs import kinds
from core.runs.models import Run
from orchestration import files, runs
from orchestration.definition import Definition, definition_of
from orchestration.execution.records import plan_id, step_rows, store_steps
from orchestration.models import Task
from orchestration.rules.nodes import Node, Stored
from orchestration.rules.progress import Progress
from orchestration.rules.schema import PlanStep, with_quoted_names
from orchestration.rules.validation import plan_problems


def _current(run: Run) -> dict[str, Any]:
    if run.kind == "workflow":
        return dict(runs.workflow_definition(runs.find_workflow(run.subject), runs.RunOptions()))
    tools = [name for name in definition_of(run).tools if not name.startswith("workflow_")]
    return dict(runs.task_definition(runs.RunOptions(tools=tools)))


def _check(source: Run, content: dict[str, Any]) -> None:
    definition = Definition(content)
    steps = [PlanStep.model_validate(step) for step in definition.steps or ()]
    inputs = Task.objects.get(run=source).inputs
    tools = dict(definition.tools)  # which checks each
    if steps and (problems := plan_problems(steps, tools, inputs, definition.max_steps)):
        raise Invalid(problem.under("steps") for problem in problems)


def _begin(source: Run, fork: Run) -> None:
    task = Task.objects.get(run=source)
    Task.objects.create(run=fork, description=task.description, inputs=task.inputs)
    files.copy(source.id, fork.id)


def _adapt(source: Run, fork: Run, state: Stored) -> Stored:
    """A workflow's steps that have not begun become those of the fork's definition."""
    progress = Progress.load(state, definition_of(source).graph)
    definition = definition_of(fork)
    if progress.round != 1 or fork.definition_id == source.definition_id:
        return state
    if definition.steps is None:
        progress.adopt(list(progress.nodes))
        return progress.stored()
    begun = {node.id: node for node in progress.nodes if node.status != "pending"}
    steps = [step for step in map(PlanStep.model_validate, definition.steps) if step.id not in begun]
    progress.adopt([*begun.values(), *map(Node.of, with_quoted_names(steps, progress.inputs, begun))])
    progress.tools = list(definition.tools)
    plan = plan_id(fork.id, progress.round)
    store_steps(plan, step_rows(plan, progress.nodes))
    return progress.stored()


FORKING = kinds.Forking(_current, _check, _begin, _adapt)
