from typing import Any
from uuid import UUID

from django.forms import model_to_dict
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.access.principals import Principal, readable_run
from core.api.params import PAGED, paged
from core.api.records import CheckedSerializer
from core.api.views import ApiView
from core.bundles.sections import SECTIONS
from core.errors import NotFound, Refusal
from core.runs import control
from core.runs.api import RunReply, run_response
from core.runs.models import Run
from core.schema import parse
from orchestration import editing, runs, saving
from orchestration.bundles import WorkflowShape
from orchestration.flow.turn import Outcomes
from orchestration.models import Lesson, Plan, TaskSettings, Workflow
from orchestration.rules import history
from orchestration.rules.drafts import Draft
from orchestration.rules.options import Options
from orchestration.rules.progress import Progress

KINDS = ("task", "workflow")
ANY_TASK = PolymorphicProxySerializer("NewTask", [runs.FreeTask, runs.WorkflowTask], None)


def readable_task(principal: Principal, id: UUID) -> Run:
    if (run := readable_run(principal, id)).kind not in KINDS:
        raise NotFound(f"There is no task {id}.")
    return run


def describe_plan(plan: Plan) -> dict[str, Any]:
    steps = [
        {"id": row.name} | model_to_dict(row, exclude=["id", "plan", "name"]) for row in plan.steps.all()
    ]
    return {"version": plan.version, "status": plan.status, "steps": steps}


class Tasks(ApiView):
    write_scope = "run"

    @extend_schema(operation_id="tasks_list", parameters=PAGED, responses=dict)
    def get(self, request: Request) -> Response:
        """Tasks and runs of workflows, the newest first."""
        found = Run.objects.filter(kind__in=KINDS).defer("state").order_by("-created_at")
        return paged(request, found, control.describe)

    @extend_schema(request=ANY_TASK, responses={202: RunReply})
    def post(self, request: Request) -> Response:
        """Start a task from a `description`, or a saved `workflow` with its `inputs`."""
        given = request.data if isinstance(request.data, dict) else {}
        if "workflow" in given and "description" in given:
            raise Refusal("Give a 'description' or a 'workflow', not both.")
        if "workflow" in given:
            body: runs.Terms = (saved := self.body(runs.WorkflowTask))
            launch = runs.workflow_task(saved)
        else:
            body = free = self.body(runs.FreeTask)
            launch = runs.free_task(free)
        if body.settings.get("approve_plan") is False:  # skipping an approval is as good as giving it
            self.principal.require("operate")
        return run_response(control.start(launch, owner=self.principal.name).id, status=202)


class TaskView(ApiView):
    read_scope = None  # whoever started a task may read it


class TaskDetail(TaskView):
    @extend_schema(responses=dict)
    def get(self, request: Request, id: UUID) -> Response:
        """The run, with its plans, evaluations and reflections."""
        run = readable_task(self.principal, id)
        found = {"description": run.title, "plans": [], "evaluations": [], "reflections": []}
        if task := getattr(run, "task", None):
            found = model_to_dict(task, exclude=["run"]) | {
                "plans": [describe_plan(plan) for plan in task.plans.prefetch_related("steps")],
                "evaluations": [model_to_dict(row, exclude=["id", "task"]) for row in task.evaluations.all()],
                "reflections": [
                    {"round": row.round, "step": row.step or None, "action": row.action, **row.content}
                    for row in task.reflections.all()
                ],
            }
        return Response(control.describe(run) | found)


class TaskHistory(TaskView):
    @extend_schema(responses=dict)
    def get(self, request: Request, id: UUID) -> Response:
        """The execution history that reflections are given, before it is fitted to the model."""
        progress = Progress.model_validate(readable_task(self.principal, id).state)
        whole = history.assemble(progress, Outcomes(id).of(progress.nodes))
        return Response(whole, headers={"Content-Disposition": f'attachment; filename="history-{id}.json"'})


class PlanDetail(TaskView):
    write_scope = "operate"

    def plan(self, id: UUID, version: int) -> Plan:
        plans = Plan.objects.filter(task_id=readable_task(self.principal, id).id, version=version)
        if not (plan := plans.first()):
            raise NotFound(f"This task has no plan {version}.")
        return plan

    @extend_schema(responses=dict)
    def get(self, request: Request, id: UUID, version: int) -> Response:
        return Response(describe_plan(self.plan(id, version)))

    @extend_schema(request=Draft, responses=dict)
    def put(self, request: Request, id: UUID, version: int) -> Response:
        """Replace the unfinished steps of a plan that waits for approval."""
        plan = self.plan(id, version)
        editing.edit(plan, [step.plain() for step in self.body(Draft).steps], self.principal.label)
        return Response(describe_plan(plan))


class SaveWorkflow(ApiView):
    write_scope = "author"

    @extend_schema(request=saving.SaveRequest, responses={201: WorkflowShape})
    def post(self, request: Request, id: UUID) -> Response:
        """Save the plan of a task that succeeded as a workflow."""
        run, body = readable_task(self.principal, id), self.body(saving.SaveRequest)
        saving.save_as_workflow(run, body)
        return Response(SECTIONS["workflows"].export(Workflow.objects.get(slug=body.slug)), status=201)


@extend_schema(request=Options, responses=Options)
class Defaults(ApiView):
    write_scope = "author"

    def get(self, request: Request) -> Response:
        """The settings that tasks start with."""
        return Response(TaskSettings.current().values())

    def put(self, request: Request) -> Response:
        return self._store(self.body(Options))

    def patch(self, request: Request) -> Response:
        changes = self.body(Options).model_dump(exclude_unset=True)
        return self._store(parse(Options, TaskSettings.current().values() | changes))

    def _store(self, options: Options) -> Response:
        whole_seconds = {"task_timeout_secs": max(1, round(options.task_timeout_secs))}
        TaskSettings(pk=1, **options.model_dump() | whole_seconds).save()
        return Response(TaskSettings.current().values())


class LessonSerializer(CheckedSerializer):
    class Meta:
        model = Lesson
        fields = ["id", "text", "about", "active", "task", "created_at"]
