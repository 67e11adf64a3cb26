"""Saving a plan as a workflow, checking one that is being written, and its schedule."""

import contextlib
import itertools
from typing import Any
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.views import ApiView
from core.bundles.sections import SECTIONS
from core.errors import Invalid, NotFound, Problem
from core.schema import parse
from orchestration import runs, saved_plans
from orchestration.api import replies
from orchestration.api.tasks import readable_task
from orchestration.bundles import WorkflowShape
from orchestration.models import Schedule, Workflow
from orchestration.rules import cron
from orchestration.rules.reuse import Choices
from orchestration.rules.schema import PlanStep, with_quoted_names

TIMES_SHOWN = 3
MAX_PROBLEMS = 200


class SaveWorkflow(ApiView):
    write_scope = "author"

    @extend_schema(responses=replies.SavePreview)
    def get(self, request: Request, id: UUID) -> Response:
        """How each argument of the plan would be saved: fixed, as a reference, or left to inference."""
        found = saved_plans.preview(readable_task(self.principal, id), Choices())
        return Response(
            replies.SavePreview(arguments=found.arguments, obstacles=found.obstacles).model_dump()
        )

    @extend_schema(request=saved_plans.SaveRequest, responses={201: WorkflowShape})
    def post(self, request: Request, id: UUID) -> Response:
        """Save the plan of a task that succeeded as a workflow."""
        run = readable_task(self.principal, id)
        body = self.body(saved_plans.SaveRequest)
        saved_plans.save_as_workflow(run, body)
        return Response(SECTIONS["workflows"].export(Workflow.objects.get(slug=body.slug)), status=201)


class WorkflowSchedule(ApiView):
    @extend_schema(responses=replies.ScheduleReply)
    def get(self, request: Request, key: str) -> Response:
        """When a workflow runs next, and how its last scheduled run went."""
        if not (schedule := Schedule.objects.filter(workflow=runs.find_workflow(key)).first()):
            raise NotFound(f"The workflow '{key}' has no schedule.")
        return Response(replies.ScheduleReply.of(schedule).model_dump(mode="json"))


class CheckWorkflow(ApiView):
    write_scope = "read"  # it stores nothing, and a viewer's editor draws its graph from this
    idempotent_posts = False

    @extend_schema(request=WorkflowShape, responses=replies.CheckReply)
    def post(self, request: Request) -> Response:
        """What is wrong with a workflow that may be unfinished, and what its steps wait for."""
        draft = request.data if isinstance(request.data, dict) else {}
        findings = [
            replies.WorkflowProblem(path=list(each.path), message=each.message) for each in _problems(draft)
        ]
        reply = replies.CheckReply(problems=findings[:MAX_PROBLEMS], needs=_needs(draft))
        with contextlib.suppress(Invalid):
            timing = parse(cron.ScheduleShape, draft.get("schedule"))
            times = cron.times_after(timing.cron, timing.timezone or settings.TIME_ZONE, timezone.now())
            reply.schedule = cron.in_words(timing.cron)
            reply.next_times = list(itertools.islice(times, TIMES_SHOWN))
        return Response(reply.model_dump(mode="json"))


def _problems(draft: dict[str, Any]) -> list[Problem]:
    try:
        return list(SECTIONS["workflows"].check(parse(WorkflowShape, draft)))
    except Invalid as invalid:
        problems = invalid.problems
    # A missing name or a half-typed schedule should not hide what is wrong with the steps.
    with contextlib.suppress(Invalid):
        steps_alone = {"slug": "draft", "inputs": draft.get("inputs", {}), "steps": draft.get("steps")}
        problems += SECTIONS["workflows"].check(parse(WorkflowShape, steps_alone))
    return problems


def _needs(draft: dict[str, Any]) -> dict[str, list[str]]:
    """A step that cannot be read yet is left out."""
    written = draft.get("steps")
    if not isinstance(written, list):
        return {}
    steps = []
    for each in written[: settings.REPERTORY_MAX_PLAN_STEPS]:
        with contextlib.suppress(Invalid):
            steps.append(parse(PlanStep, each))
    needs = {}
    for step in with_quoted_names(steps, ()):
        with contextlib.suppress(ValueError):
            needs[step.id] = step.needs
    return needs
