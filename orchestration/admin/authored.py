"""What people write: workflows, scenes, lessons and the settings."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from core.bundles.sections import SECTIONS
from core.errors import Invalid
from core.pages.admin import ScopedAdmin
from core.pages.forms import LinesField
from core.schema import parse
from orchestration.models import Lesson, Scene, TaskSettings, Workflow


class SectionForm(forms.ModelForm):
    """Holds a record to the same checks as an item of a bundle."""

    section: str

    def clean(self) -> dict[str, Any] | None:
        section, data = SECTIONS[self.section], super().clean()
        if self.errors or data is None:
            return data
        try:
            item = parse(section.shape, data)
            problems = list(section.check(item))
            data |= item.plain()
        except Invalid as invalid:
            problems = invalid.problems
        for problem in problems[:20]:
            self.add_error(
                next((str(key) for key in problem.path[:1] if key in self.fields), None), str(problem)
            )
        return data


class WorkflowForm(SectionForm):
    section = "workflows"


class SceneForm(SectionForm):
    section = "scenes"
    keywords = LinesField(
        label=_("Keywords"), required=False,
        help_text=_("One on each line. Used when no scene has the task's type as its name."),
    )  # fmt: skip


@admin.register(Workflow)
class WorkflowAdmin(ScopedAdmin):
    form = WorkflowForm
    list_display = ["slug", "description", "size", "start"]
    search_fields = ["slug", "description"]

    @admin.display(description=_("steps"))
    def size(self, workflow: Workflow) -> int:
        return len(workflow.steps)

    @admin.display(description="")
    def start(self, workflow: Workflow) -> str:
        return format_html('<a class="r-link" href="/tasks/#{}">{}</a>', workflow.slug, _("Run"))


@admin.register(Scene)
class SceneAdmin(ScopedAdmin):
    form = SceneForm
    list_display = ["slug", "name", "planning"]
    search_fields = ["slug", "name", "keywords"]


@admin.register(Lesson)
class LessonAdmin(ScopedAdmin):
    list_display = ["text", "active", "created_at"]
    list_filter = ["active"]
    search_fields = ["text", "about"]
    readonly_fields = ["task", "created_at"]
    ordering = ["-id"]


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
