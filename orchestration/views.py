from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from core.access.principals import principal_of
from core.llm.targets import choose
from core.pages.shell import page, render_page
from core.runs.models import Run
from core.tools.registry import find_tools
from orchestration.api import KINDS, readable_task
from orchestration.models import TaskSettings, Workflow


@page("read")
def start(request: HttpRequest) -> HttpResponse:
    defaults = TaskSettings.current()
    return render_page(
        request, "orchestration/start.html", _("Tasks"),
        has_model=choose("writing", defaults.model) is not None,
        approve_plan=defaults.approve_plan,
        tools=sorted(find_tools()),
        workflows=list(Workflow.objects.values("slug", "description", "inputs")),
        recent=Run.objects.filter(kind__in=KINDS).defer("state", "result").order_by("-created_at")[:15],
    )  # fmt: skip


@page("read")
def watch(request: HttpRequest, id: UUID) -> HttpResponse:
    principal = principal_of(request)
    run = readable_task(principal, id)
    tools = run.definition.content["tools"] if run.definition else {}
    setup = {
        "id": str(run.id),
        "tools": {name: list(tool["parameters"].get("properties", {})) for name, tool in tools.items()},
        "mayControl": principal.can("operate") or (principal.can("run") and run.owner == principal.name),
        "mayOperate": principal.can("operate"),
        "mayAuthor": principal.can("author"),
    }
    return render_page(request, "orchestration/task.html", run.subject or _("Task"), run=run, setup=setup)
