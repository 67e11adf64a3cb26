"""Changing a plan while it waits for approval."""

import uuid
from typing import Any

from django.db import transaction

from core.errors import Conflict, Invalid
from core.runs import control, status
from core.runs.models import Question, Run
from core.schema import parse
from orchestration.definition import Definition
from orchestration.flow.records import store_steps
from orchestration.models import Plan
from orchestration.parts.planning import APPROVAL, approval_prompt
from orchestration.rules.drafts import Draft, Setting, problems_of
from orchestration.rules.plans import PlanStep, spelt_out
from orchestration.rules.progress import Node, Progress


def _question(plan: Plan) -> Any:
    return Question.objects.filter(id=uuid.uuid5(plan.task_id, f"approve/{plan.version}/{APPROVAL}"))


def is_editable(plan: Plan) -> bool:
    return plan.status == Plan.Status.PROPOSED and not _question(plan).filter(open=False).exists()


def open_steps(plan: Plan) -> list[dict[str, Any]]:
    """The steps that an editor may change: all but those kept from an earlier plan."""
    return [
        PlanStep(
            id=row.name,
            description=row.description,
            tool=row.tool,
            args=row.args,
            after=row.after,
            infer=row.infer,
        ).plain()
        for row in plan.steps.exclude(status="kept")
    ]


def checked(plan: Plan, written: Any) -> tuple[list[Node], list[PlanStep]]:
    """The finished steps and the edited ones. Raises `Invalid`."""
    run = Run.objects.select_related("definition").get(id=plan.task_id)
    assert run.definition
    definition, progress = Definition(run.definition.content), Progress.model_validate(run.state)
    steps, kept = parse(Draft, {"steps": written}).steps, progress.having("succeeded")
    setting = Setting(definition.tools, progress.inputs, definition.max_steps, kept)
    if problems := problems_of(steps, setting):
        raise Invalid(problem.under("steps") for problem in problems)
    return kept, spelt_out(steps, progress.inputs, [node.id for node in kept])


@transaction.atomic
def edit(plan: Plan, written: Any, by: str) -> None:
    """Under the run's lock, so an edit reaches the run before the approval or is refused."""
    status.lock(plan.task_id)
    plan.refresh_from_db()
    if not is_editable(plan):
        raise Conflict("Only a plan that waits for approval can be edited.")
    kept, steps = checked(plan, written)
    if not steps:
        raise Conflict("A plan needs a step. To run nothing, reject it.")
    plain = [step.plain() for step in steps]
    store_steps(plan.id, kept + [Node.of(step, guessed=False) for step in steps])
    _question(plan).update(prompt=approval_prompt(plan.version, plain))
    control.submit(plan.task_id, "edit", {"version": plan.version, "steps": plain, "by": by})
