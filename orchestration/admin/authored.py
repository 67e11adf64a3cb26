"""What people write: workflows, scenes, lessons and the settings."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from core.bundles.sections import SECTIONS
from core.errors import Problem
from core.pages.admin import ScopedAdmin, status_badge
from core.pages.forms import LinesField
from core.pages.schema_form import SchemaForm
from orchestration.bundles import SceneShape, WorkflowShape
from orchestration.models import Lesson, Scene, TaskSettings, Workflow


class SectionForm(SchemaForm):
    """Holds a record to the same checks as an item of a bundle."""

    section: str

    def clean(self) -> dict[str, Any]:
        super().clean()
        if not self.errors:
            self.check(self.cleaned_data)
        if self.item:
            self.cleaned_data |= self.item.plain()
        return self.cleaned_data

    def further_problems(self, item: Any) -> Iterable[Problem]:
        return SECTIONS[self.section].check(item)

    def report(self, problem: Problem) -> None:
        """One field holds all of a workflow's steps, so the message says where in them."""
        self.add_error(self.field_at(problem.path), str(problem))


class WorkflowForm(SectionForm):
    section = "workflows"
    shape = WorkflowShape


class SceneForm(SectionForm):
    section = "scenes"
    shape = SceneShape
    keywords = LinesField(
        label=_("Keywords"), required=False,
        help_text=_("One on each line. Used when no scene has the task's type as its name."),
    )  # fmt: skip


@admin.register(Workflow)
class WorkflowAdmin(ScopedAdmin):
    form = WorkflowForm
    list_display = ["slug", "description", "size", "next_run", "last_run", "start"]
    search_fields = ["slug", "description"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Workflow]:
        rows = super().get_queryset(request).select_related("timer__last_run")
        return rows.defer("timer__last_run__state", "timer__last_run__result")

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> HttpResponse:
        """The editor, unless the plain form is asked for or sent."""
        # The editor knows only the slug of a workflow that it has just made.
        if not object_id and (saved := Workflow.objects.filter(slug=request.GET.get("slug")).first()):
            return redirect("admin:orchestration_workflow_change", saved.pk)
        workflow = self.get_object(request, object_id) if object_id else None
        may_open = workflow is not None if object_id else self.has_add_permission(request)
        if request.method == "GET" and "form" not in request.GET and may_open:
            from orchestration import views  # it loads the REST framework, which a worker can do without

            return views.editor(request, workflow)
        return super().changeform_view(request, object_id, form_url, extra_context)

    @admin.display(description=_("next run"), ordering="timer__next_at")
    def next_run(self, workflow: Workflow) -> datetime | None:
        return workflow.timer.next_at if hasattr(workflow, "timer") else None

    @admin.display(description=_("last scheduled run"))
    def last_run(self, workflow: Workflow) -> str | None:
        if not hasattr(workflow, "timer"):
            return None
        if run := workflow.timer.last_run:
            badge = status_badge(run.status, run.get_status_display())
            return format_html('<a href="{}">{}</a>', reverse("task-page", args=[run.id]), badge)
        return status_badge("failed", _("could not start")) if workflow.timer.last_error else None

    @admin.display(description=_("steps"))
    def size(self, workflow: Workflow) -> int:
        return len(workflow.steps)

    @admin.display(description="")
    def start(self, workflow: Workflow) -> str:
        return format_html(
            '<a class="r-link" href="{}#{}">{}</a>', reverse("tasks-page"), workflow.slug, _("Run")
        )


@admin.register(Scene)
class SceneAdmin(ScopedAdmin):
    form = SceneForm
    list_display = ["slug", "name", "planning"]
    search_fields = ["slug", "name", "keywords"]


@admin.register(Lesson)
class LessonAdmin(ScopedAdmin):
    list_display = ["text", "active", "is_shared", "created_at"]
    list_filter = ["active"]
    search_fields = ["text", "about"]
    readonly_fields = ["task", "is_shared", "created_at"]
    ordering = ["-id"]

    @admin.display(description=_("for every customer"), boolean=True)
    def is_shared(self, lesson: Lesson) -> bool:
        return not lesson.audience


@admin.register(TaskSettings)
class TaskSettingsAdmin(ScopedAdmin):
    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:orchestration_tasksettings_change", 1)

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> TaskSettings:
        return TaskSettings.current()
