"""Changing a plan while it waits for approval."""

import uuid
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from core.errors import Conflict, Invalid
from core.runs import control, events, status
from core.runs.models import Event, Question, Run, Status
from core.schema import parse
from orchestration.definition import definition_of, progress_of
from orchestration.execution.records import SOURCE, plan_event, step_rows, store_steps
from orchestration.models import Plan
from orchestration.parts.plan import APPROVAL, approval_prompt
from orchestration.rules.drafts import DraftContext, problems_of
from orchestration.rules.nodes import DONE, Node
from orchestration.rules.schema import Draft, PlanStep, WrittenStep, with_quoted_names


def _question(plan: Plan) -> QuerySet[Question]:
    return Question.objects.filter(id=uuid.uuid5(plan.task_id, f"approve/{plan.version}/{APPROVAL}"))


def is_editable(plan: Plan) -> bool:
    return plan.status == Plan.Status.PROPOSED and not _question(plan).filter(open=False).exists()


def open_steps(plan: Plan) -> list[WrittenStep]:
    """The steps that an editor may change: all but those kept from an earlier plan."""
    return [row.as_step().written() for row in plan.steps.exclude(status="kept")]


def checked(plan: Plan, written: Any) -> tuple[list[Node], list[PlanStep]]:
    """The finished steps and the edited ones. Raises `Invalid`."""
    run = Run.objects.get(id=plan.task_id)
    definition = definition_of(run)
    progress = progress_of(run)
    steps = parse(Draft, {"steps": written}).steps
    kept = progress.nodes.having(*DONE)
    context = DraftContext(definition.tools, progress.inputs, definition.max_steps, kept)
    if problems := problems_of(steps, context):
        raise Invalid(problem.under("steps") for problem in problems)
    return kept, with_quoted_names(steps, progress.inputs, [node.id for node in kept])


@transaction.atomic
def edit(plan: Plan, written: Any, by: str) -> None:
    """Under the run's lock, so an edit reaches the run before the approval or is refused."""
    run = status.lock(plan.task_id)
    plan.refresh_from_db()
    if not is_editable(plan):
        raise Conflict("Only a plan that waits for approval can be edited.")
    kept, steps = checked(plan, written)
    if not steps:
        raise Conflict("A plan needs a step. To run nothing, reject it.")
    plain = [step.written() for step in steps]
    nodes = kept + [Node.of(step) for step in steps]
    store_steps(plan.id, step_rows(plan.id, nodes))
    # The question may have been asked already, or be about to be.
    _question(plan).update(prompt=approval_prompt(plan.version, plain))
    run.parts.filter(key=f"approve/{plan.version}").update(payload={"version": plan.version, "steps": plain})
    if run.status == Status.PAUSED:
        # It takes no step in which to say so, and its page would go on showing, and saving, the old plan.
        events.append(
            run, [Event(kind="plan", source=SOURCE, data=plan_event(plan.version, plan.status, nodes, by))]
        )
        status.save(run)
    control.submit(plan.task_id, "edit", {"version": plan.version, "steps": plain, "by": by})
