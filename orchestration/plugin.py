from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from core.bundles import sections
from core.pages import navigation
from core.runs import redaction, status
from core.runs.kinds import Kind, register
from core.runs.models import Event, Run
from core.tools.specs import register_kind
from orchestration import as_tools, builtin, erasure, runs  # noqa: F401  (two register themselves)
from orchestration.bundles import SceneSection, WorkflowSection
from orchestration.flow.records import close_rows, redact_rows
from orchestration.forking import FORKING
from orchestration.parts import PARTS
from orchestration.step import advance


def page_of(run: Run) -> str:
    return f"/tasks/{run.id}/"


register(Kind("task", _("Task"), advance, parts=PARTS, launch=runs.launch_task, url=page_of, forking=FORKING))
register(
    Kind(
        "workflow", _("Workflow"), advance, parts=PARTS, launch=runs.launch_workflow,
        offers=runs.workflow_offers, url=page_of, forking=FORKING,
    )
)  # fmt: skip
register_kind(as_tools.WORKFLOW)
register_kind(as_tools.TASK)

sections.register(WorkflowSection())
sections.register(SceneSection())
sections.register_examples(__file__)

navigation.add("tasks", _("Tasks"), "checklist", "/tasks/")
navigation.add("tasks", _("Workflows"), "account_tree", "/admin/orchestration/workflow/")
navigation.add("tasks", _("Lessons"), "lightbulb", "/admin/orchestration/lesson/")
navigation.add("tasks", _("Scenes"), "theater_comedy", "/admin/orchestration/scene/")
navigation.add("activity", _("Plans"), "schema", "/admin/orchestration/plan/")
navigation.add("setup", _("Task settings"), "tune", "/admin/orchestration/tasksettings/")


@receiver(status.changed)
def close_records(run: Run, **_: Any) -> None:
    if run.kind in ("task", "workflow") and run.finished:
        close_rows(run.id, run.status)


@receiver(redaction.redacted)
def redact_records(event: Event, **_: Any) -> None:
    redact_rows(event)
