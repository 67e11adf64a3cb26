"""What runs write: tasks, plans, steps, evaluations and reflections."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from core.access.principals import principal_of
from core.errors import Invalid
from core.formats.fields import YamlField
from core.pages.admin import LogAdmin, pretty, status_badge
from orchestration import plan_edits
from orchestration.models import Evaluation, Plan, Reflection, Step, Task


def links(task_id: Any) -> str:
    lists = {"plan": _("Plans"), "evaluation": _("Evaluations"), "reflection": _("Reflections")}
    found = [(reverse("task-page", args=[task_id]), _("Live page"))]
    for model, label in lists.items():
        found.append((reverse(f"admin:orchestration_{model}_changelist", query={"task": task_id}), label))
    return format_html_join(" · ", '<a class="r-link" href="{}">{}</a>', found)


def shown(name: str, label: Any) -> Any:
    """A read-only column that holds JSON."""
    return admin.display(description=label)(lambda self, row: pretty(getattr(row, name)))


class TaskRecordAdmin(LogAdmin):
    @admin.display(description=_("status"), ordering="status")
    def badge(self, row: Any) -> str:
        return status_badge(row.status, row.get_status_display())

    @admin.display(description=_("see"))
    def see(self, row: Any) -> str:
        return links(row.task_id)


@admin.register(Task)
class TaskAdmin(LogAdmin):
    list_display = ["__str__", "run__subject", "task_type", "badge", "run__total_tokens", "run__created_at"]
    list_filter = ["run__status"]
    search_fields = ["description", "run__subject", "run__id"]
    ordering = ["-run__created_at"]
    fields = ["description", "badge", "see", "given", "task_type", "scene", "outcome", "run"]
    given = shown("inputs", _("inputs"))

    def get_queryset(self, request: HttpRequest) -> QuerySet[Task]:
        return super().get_queryset(request).select_related("run").defer("run__state", "run__result")

    @admin.display(description=_("status"), ordering="run__status")
    def badge(self, task: Task) -> str:
        return status_badge(task.run.status, task.run.get_status_display())

    @admin.display(description=_("see"))
    def see(self, task: Task) -> str:
        return links(task.pk)

    @admin.display(description=_("result"))
    def outcome(self, task: Task) -> str:
        return pretty(task.run.result)


class PlanForm(forms.ModelForm):
    written = YamlField(
        label=_("Steps"),
        empty=[],
        help_text=_("As in a workflow. The plan runs once it is approved on its live page."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["written"] = plan_edits.open_steps(self.instance)

    def clean_written(self) -> Any:
        try:
            plan_edits.checked(self.instance, self.cleaned_data["written"])
        except Invalid as invalid:
            raise forms.ValidationError([str(problem) for problem in invalid.problems[:20]]) from None
        return self.cleaned_data["written"]


@admin.register(Plan)
class PlanAdmin(TaskRecordAdmin):
    form = PlanForm
    list_display = ["task", "version", "badge", "created_at"]
    list_filter = ["status"]
    list_select_related = ["task"]
    search_fields = ["task__description", "task__run__subject", "task__run__id", "steps__tool", "steps__name"]
    ordering = ["-created_at"]
    readonly_fields = ["task", "version", "badge", "see", "outline"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is not None and plan_edits.is_editable(obj) and principal_of(request).can("operate")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [*self.readonly_fields, *["written"] * self.has_change_permission(request, obj)]

    def save_model(self, request: HttpRequest, obj: Plan, form: Any, change: bool) -> None:
        plan_edits.edit(obj, form.cleaned_data["written"], principal_of(request).label)

    @admin.display(description=_("outline"))
    def outline(self, plan: Plan) -> str:
        link = '<a class="r-link" href="{}">{}</a>'
        row = f"<tr><td>{link}</td>{'<td>{}</td>' * 3}</tr>"
        steps = plan.steps.defer("output")
        rows = []
        for step in steps:
            url = reverse("admin:orchestration_step_change", args=[step.pk])
            rows.append((url, step.name, step.tool, step.description, self.badge(step)))
        return format_html(
            '<table class="r-table"><tbody>{}</tbody></table>', format_html_join("", row, rows)
        )


@admin.register(Step)
class StepAdmin(TaskRecordAdmin):
    list_display = ["name", "tool", "badge", "attempts", "plan", "plan__task"]
    list_filter = ["status"]
    list_select_related = ["plan__task"]
    search_fields = ["name", "tool", "description", "error"]
    ordering = ["-id"]
    fields = [
        "plan",
        "name",
        "description",
        "tool",
        "badge",
        "attempts",
        "for_each",
        "condition",
        "needs",
        "planned",
        "sent",
        "returned",
        "error",
    ]
    needs = shown("after", _("dependencies"))
    planned = shown("args", _("arguments as planned"))
    sent = shown("arguments", _("arguments as sent"))
    returned = shown("output", _("output"))


@admin.register(Evaluation)
class EvaluationAdmin(TaskRecordAdmin):
    list_display = ["task", "round", "score", "completeness", "correctness", "efficiency", "passed"]
    list_filter = ["passed"]
    list_select_related = ["task"]
    search_fields = ["task__description", "summary"]
    ordering = ["-id"]
    fields = [*list_display, "summary", "see"]


@admin.register(Reflection)
class ReflectionAdmin(TaskRecordAdmin):
    list_display = ["__str__", "task", "round", "step", "category", "action"]
    list_select_related = ["task"]
    search_fields = ["task__description", "content"]
    ordering = ["-id"]
    fields = ["task", "round", "step", "root_cause", "category", "action", "whole", "see"]
    whole = shown("content", _("content"))
