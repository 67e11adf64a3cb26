"""Starting tasks, reading what they did, editing their plans, and their settings and lessons."""

import contextlib
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, PolymorphicProxySerializer, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.access.principals import Principal, readable_run
from core.activity.api import run_response
from core.api.paging import ListView
from core.api.params import text
from core.api.records import CheckedSerializer, RecordViewSet
from core.api.responses import download
from core.api.uploads import UploadView
from core.api.views import ApiView
from core.errors import NotFound, Refusal
from core.runs import control
from core.runs.kinds import Launch
from core.runs.models import Run
from core.runs.replies import RunReply
from core.schema import parse
from orchestration import downloads, plan_edits, runs
from orchestration.api import replies
from orchestration.definition import progress_of
from orchestration.execution.outcomes import Outcomes
from orchestration.models import Lesson, Plan, Step, Task, TaskSettings
from orchestration.rules import history
from orchestration.rules.options import Options
from orchestration.rules.schema import FILE_FORMATS, Draft

ANY_TASK = PolymorphicProxySerializer("NewTask", [runs.FreeTask, runs.WorkflowTask], None)
FILE_TYPES = [content_type.partition(";")[0] for content_type in downloads.CONTENT_TYPES.values()]


def readable_task(principal: Principal, id: UUID) -> Run:
    if (run := readable_run(principal, id)).kind not in runs.KINDS:
        raise NotFound(f"There is no task {id}.")
    return run


class Tasks(UploadView, ListView):
    write_scope = "run"
    prepared: Launch | None = None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # Reading files can take seconds, and with an Idempotency-Key `post` runs inside a transaction.
        # A refusal is left to `post`, since a repeated request must get its first answer.
        if request.method == "POST" and "Idempotency-Key" in request.headers:
            with contextlib.suppress(Refusal):
                self.prepared = self._launch(request)

    @extend_schema(responses=RunReply)
    def get(self, request: Request) -> Response:
        """Tasks and runs of workflows, the newest first."""
        found = Run.objects.filter(kind__in=runs.KINDS).defer("state").order_by("-created_at")
        return self.page(found, control.describe)

    @extend_schema(request={"application/json": ANY_TASK}, responses={202: RunReply})
    def post(self, request: Request) -> Response:
        """Start a task from a `description`, or a saved `workflow` with its `inputs`."""
        run = control.start(self.prepared or self._launch(request), owner=self.principal.name)
        return run_response(run.id, status=202)

    def _launch(self, request: Request) -> Launch:
        if self.is_form:
            raise Refusal("Send JSON, with each file as {name, text} or {name, base64}.")
        given = request.data if isinstance(request.data, dict) else {}
        if "workflow" in given and "description" in given:
            raise Refusal("Give a 'description' or a 'workflow', not both.")
        body: runs.WorkflowTask | runs.FreeTask
        if "workflow" in given:
            body = self.body(runs.WorkflowTask)
        else:
            body = self.body(runs.FreeTask)
        if body.settings.get("approve_plan") is False:  # skipping an approval is as good as giving it
            self.principal.require("operate")
        if isinstance(body, runs.WorkflowTask):
            return runs.workflow_task(body)
        return runs.free_task(body)


class TaskView(ApiView):
    read_scope = None  # whoever started a task may read it


class TaskDetail(TaskView):
    @extend_schema(responses=replies.TaskReply)
    def get(self, request: Request, id: UUID) -> Response:
        """The run, with its plans, evaluations and reflections."""
        run = readable_task(self.principal, id)
        task = Task.objects.filter(run=run).first()
        records = _records(task) if task else replies.TaskRecords(description=run.title)
        return Response({**control.describe(run), **records.model_dump(by_alias=True)})


def _records(task: Task) -> replies.TaskRecords:
    reflections = [
        {"round": row.round, "step": row.step or None, "action": row.action, **row.content}
        for row in task.reflections.all()
    ]
    return replies.TaskRecords(
        description=task.description,
        inputs=task.inputs,
        task_type=task.task_type,
        scene=task.scene,
        plans=[replies.PlanReply.of(plan) for plan in task.plans.prefetch_related("steps")],
        evaluations=[replies.EvaluationReply.model_validate(row) for row in task.evaluations.all()],
        reflections=[replies.ReflectionReply.model_validate(each) for each in reflections],
    )


class TaskHistory(TaskView):
    @extend_schema(responses=history.History)
    def get(self, request: Request, id: UUID) -> Response:
        """The execution history that reflections are given, before it is fitted to the model."""
        progress = progress_of(readable_task(self.principal, id))
        whole = history.assemble(progress, Outcomes(id).of(progress.nodes))
        return Response(whole, headers={"Content-Disposition": f'attachment; filename="history-{id}.json"'})


class Download(TaskView):
    @extend_schema(
        parameters=[OpenApiParameter("step", required=True), OpenApiParameter("as", enum=FILE_FORMATS)],
        responses={(200, *FILE_TYPES): bytes},
    )
    def get(self, request: Request, id: UUID) -> HttpResponse:
        """The output of a step that succeeded, as a file."""
        run = readable_task(self.principal, id)
        if not (step := text(request.query_params, "step")):
            raise Refusal("Name the 'step' whose output you want.")
        row = Step.objects.filter(plan__task_id=run.id, name=step, status=Step.Status.SUCCEEDED).last()
        if not row:
            raise NotFound(f"This task has no step '{step[:100]}' that succeeded.")
        name = PurePosixPath(row.file or f"{row.name}.{downloads.usual_format(row.output)}")
        format = text(request.query_params, "as") or name.suffix[1:]
        content = downloads.as_file(row.output, format)
        return download(content, f"{name.stem}.{format}", downloads.CONTENT_TYPES[format])


class PlanDetail(TaskView):
    write_scope = "operate"

    def plan(self, id: UUID, version: int) -> Plan:
        plans = Plan.objects.filter(task_id=readable_task(self.principal, id).id, version=version)
        if not (plan := plans.first()):
            raise NotFound(f"This task has no plan {version}.")
        return plan

    @extend_schema(responses=replies.PlanReply)
    def get(self, request: Request, id: UUID, version: int) -> Response:
        """One of a task's plans, with its steps."""
        return Response(replies.PlanReply.of(self.plan(id, version)).model_dump(by_alias=True))

    @extend_schema(request=Draft, responses=replies.PlanReply)
    def put(self, request: Request, id: UUID, version: int) -> Response:
        """Replace the unfinished steps of a plan that waits for approval."""
        plan = self.plan(id, version)
        plan_edits.edit(plan, [step.plain() for step in self.body(Draft).steps], self.principal.label)
        return Response(replies.PlanReply.of(plan).model_dump(by_alias=True))


@extend_schema(request=Options, responses=Options)
class Defaults(ApiView):
    write_scope = "author"

    def get(self, request: Request) -> Response:
        """The settings that tasks start with."""
        return Response(TaskSettings.current().values())

    def put(self, request: Request) -> Response:
        """Replace the settings."""
        return self._store(self.body(Options))

    def patch(self, request: Request) -> Response:
        """Change the settings that are given."""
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


class Lessons(RecordViewSet):
    """What earlier tasks have taught the planner."""

    queryset = Lesson.objects.order_by("pk")
    serializer_class = LessonSerializer
    write_scope = "author"
