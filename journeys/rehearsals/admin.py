from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from core.errors import Problem
from core.pages.admin import ScopedAdmin, status_badge
from core.pages.forms import LinesField, RowsField, add_problem, tell_editor
from core.pages.schema_form import SchemaForm
from core.tools.registry import find_tools
from journeys.models import Journey
from journeys.rehearsals import schema
from journeys.rehearsals.models import Rehearsal


class RehearsalForm(SchemaForm):
    shape = schema.Rehearsal
    real_tools = LinesField(
        label=_("Real tools"),
        required=False,
        help_text=_("Tools that change things and may really be called."),
    )

    turns = RowsField(
        "rehearsals/editors.js#turns",
        label=_("Turns"),
        required=True,
        empty=[],
        help_text=_(
            "What a turn leaves out is not checked. An empty list of states, calls or sources expects none."
        ),
    )
    stubs = RowsField(label=_("Stubs"), empty={}, help_text=_("Each tool's result, by its name."))
    variables = RowsField(label=_("Variables"), empty={})

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        tools = sorted(find_tools())
        journeys = sorted(set(Journey.objects.values_list("slug", flat=True)))
        tell_editor(self, "turns", tools=tools, journeys=journeys)
        tell_editor(self, "stubs", names=tools)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        self.check(data | {"agent": data["agent"].slug})
        if self.item:
            data["turns"] = self.item.plain()["turns"]
        self.instance.outcome = None
        return data

    def report(self, problem: Problem) -> None:
        name, *inside = problem.path
        message = problem.message
        if name == "turns" and inside:
            message = _("Turn %s: ") % (int(inside[0]) + 1) + message
        add_problem(self, str(name), Problem(tuple(inside), message))


@admin.register(Rehearsal)
class RehearsalAdmin(ScopedAdmin):
    form = RehearsalForm
    list_display = ["__str__", "agent", "last_outcome"]
    list_filter = ["agent"]
    search_fields = ["slug", "name", "turns"]
    prepopulated_fields = {"slug": ["name"]}
    fields = [
        ("name", "slug"),
        "agent",
        "turns",
        "model",
        "stubs",
        "real_tools",
        ("customer", "today"),
        "variables",
    ]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"turns": [{"say": "Hello"}], **super().get_changeform_initial_data(request)}

    def response_post_save_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        return redirect(reverse("rehearsals-page", query={"agent": obj.agent.slug}))

    response_post_save_add = response_post_save_change

    @admin.display(description=_("last outcome"))
    def last_outcome(self, row: Rehearsal) -> str:
        if not row.outcome:
            return status_badge("", _("not run"))
        if row.outcome["problems"]:
            return status_badge("failed", _("failed"))
        return status_badge("success", _("passed"))
