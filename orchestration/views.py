"""The pages: starting a task, watching one, and the workflow editor."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from core.access.principals import principal_of
from core.bundles.sections import SECTIONS
from core.llm.targets import choose
from core.pages.shell import page, render_page
from core.runs.models import Run, Status
from core.tools.registry import find_tools
from orchestration.api.replies import ScheduleReply
from orchestration.api.tasks import readable_task
from orchestration.definition import definition_of
from orchestration.models import Schedule, TaskSettings, Workflow
from orchestration.rules.signatures import properties
from orchestration.runs import KINDS


@page("read")
def start(request: HttpRequest) -> HttpResponse:
    defaults = TaskSettings.current()
    schedules = Schedule.objects.select_related("workflow", "last_run").defer(
        "last_run__state", "last_run__result"
    )
    return render_page(
        request,
        "orchestration/start.html",
        _("Tasks"),
        has_model=choose("writing", defaults.model) is not None,
        approve_plan=defaults.approve_plan,
        tools=sorted(find_tools()),
        workflows=list(Workflow.objects.values("slug", "description", "inputs")),
        schedules=[(each.workflow, ScheduleReply.of(each)) for each in schedules.order_by("next_at")],
        recent=Run.objects.filter(kind__in=KINDS).defer("state", "result").order_by("-created_at")[:15],
    )


@page("read")
def watch(request: HttpRequest, id: UUID) -> HttpResponse:
    principal = principal_of(request)
    run = readable_task(principal, id)
    setup = {
        "id": str(run.id),
        "tools": {name: list(properties(tool)) for name, tool in definition_of(run).tools.items()},
        "mayControl": principal.can("operate") or (principal.can("run") and run.owner == principal.name),
        "mayOperate": principal.can("operate"),
        "mayAuthor": principal.can("author"),
    }
    return render_page(request, "orchestration/task.html", run.subject or _("Task"), run=run, setup=setup)


@page("read")
def editor(request: HttpRequest, workflow: Workflow | None) -> HttpResponse:
    principal = principal_of(request)
    tools = [
        {
            "name": name,
            "description": tool.description,
            "properties": properties(tool),
            "required": tool.parameters.get("required", []),
            "additionalProperties": tool.parameters.get("additionalProperties", True),
            "idempotent": tool.idempotent,
        }
        for name, tool in sorted(find_tools().items())
    ]
    setup: dict[str, Any] = {
        "workflow": SECTIONS["workflows"].export(workflow) if workflow else None,
        "tools": tools,
        "timezone": settings.TIME_ZONE,
        "hasModel": choose("writing", TaskSettings.current().model) is not None,
        "author": principal.can("author"),
        "mayRun": principal.can("run"),
        "mayOperate": principal.can("operate"),
        "lastRun": _last_run(workflow) if workflow else None,
    }
    title = workflow.slug if workflow else _("New workflow")
    return render_page(request, "orchestration/editor.html", title, setup=setup, workflow=workflow)


def _last_run(workflow: Workflow) -> UUID | None:
    """Its outputs tell the editor which keys there are to refer to."""
    runs = Run.objects.filter(kind="workflow", subject=workflow.slug, status=Status.SUCCEEDED)
    return runs.order_by("-created_at").values_list("id", flat=True).first()
