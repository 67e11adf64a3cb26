"""Registers the app's run kinds, tool kinds, bundle sections, links and signal receivers."""

from typing import Any

from django.dispatch import receiver
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from core import background
from core.bundles import sections
from core.pages import navigation
from core.runs import redaction, status, worker
from core.runs.kinds import Kind, register
from core.runs.models import Event, Question, Run
from core.tools.specs import register_kind
from orchestration import builtin, erasure, runs, schedules, supplied_results, tool_kinds  # noqa: F401  (two register themselves)
from orchestration.bundles import SceneSection, WorkflowSection
from orchestration.execution.records import close_rows, redact_rows
from orchestration.forks import FORKING
from orchestration.parts import PARTS
from orchestration.step import advance


def page_of(run: Run) -> str:
    return reverse("task-page", args=[run.id])


COMMON: dict[str, Any] = {"step": advance, "parts": PARTS, "url": page_of, "forking": FORKING}
register(Kind("task", _("Task"), launch=runs.launch_task, needs_model=True, **COMMON))
register(Kind("workflow", _("Workflow"), launch=runs.launch_workflow, offers=runs.workflow_offers, **COMMON))
register_kind(tool_kinds.WORKFLOW)
register_kind(tool_kinds.TASK)

sections.register(WorkflowSection())
sections.register(SceneSection())
sections.register_examples(__file__)

navigation.add_group(
    "tasks",
    _("Tasks"),
    order=30,
    card=navigation.Card(
        _("Run a task or a workflow"), _("Tool calls are planned, run in parallel and mended.")
    ),
)
navigation.add("tasks", _("Tasks"), "checklist", reverse_lazy("tasks-page"))
navigation.add(
    "tasks", _("Workflows"), "account_tree", reverse_lazy("admin:orchestration_workflow_changelist")
)
navigation.add("tasks", _("Lessons"), "lightbulb", reverse_lazy("admin:orchestration_lesson_changelist"))
navigation.add("tasks", _("Scenes"), "theater_comedy", reverse_lazy("admin:orchestration_scene_changelist"))
navigation.add("activity", _("Plans"), "schema", reverse_lazy("admin:orchestration_plan_changelist"))
navigation.add(
    "setup", _("Task settings"), "tune", reverse_lazy("admin:orchestration_tasksettings_changelist")
)


@receiver(status.changed)
def close_records(run: Run, **_: Any) -> None:
    if run.kind in runs.KINDS and run.finished:
        close_rows(run.id, run.status)


@receiver(redaction.redacted)
def redact_records(event: Event, **_: Any) -> None:
    redact_rows(event)


@receiver(status.asked)
def warn_of_later_steps(question: Question, **_: Any) -> None:
    supplied_results.warn(question)


@receiver(status.answering)
def check_supplied_result(question: Question, reply: dict[str, Any], **_: Any) -> None:
    supplied_results.check(question, reply)


@receiver(worker.started)
def watch_schedules(worker: worker.Worker, **_: Any) -> None:
    background.every(schedules.LOOK_SECONDS, schedules.Scheduler().start_due, worker.stopping)
