from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action
from unfold.widgets import UnfoldAdminDecimalFieldWidget, UnfoldAdminIntegerFieldWidget

from core.errors import Problem
from core.llm.models import Model
from journeys import models
from journeys.rules.definition import schema, validation
from journeys.rules.language import PHRASES
from journeys.studio.admin.base import ShapedForm, StudioAdmin
from journeys.studio.admin.inputs import picker, words
from journeys.studio.drafts import free_slug

# The inputs that together make up each structured column.
PARTS = {
    "models": ("understanding", "writing", "embedding"),
    "budget": ("tokens", "cost"),
}


class AgentForm(ShapedForm):
    shape = schema.Agent
    greeting = words(_("Greeting"))
    fallback = words(_("Fallback line"), _("Said when nothing else fits."))
    understanding = picker(_("Model that understands"))
    writing = picker(_("Model that writes"))
    embedding = picker(_("Embedding model"))
    tokens = forms.IntegerField(
        label=_("Tokens a session may use"), required=False, min_value=0, widget=UnfoldAdminIntegerFieldWidget
    )
    cost = forms.FloatField(
        label=_("Cost a session may reach"), required=False, min_value=0, widget=UnfoldAdminDecimalFieldWidget
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for column in PARTS:
            self.initial.update(getattr(self.instance, column) or {})
        for name in PARTS["models"]:
            self.offer(name, Model.objects.values_list("name", flat=True), _("The default"))
        if slug := self.fields.get("slug"):
            slug.required, slug.help_text = (
                False,
                _("Its name in addresses. Leave it empty to have one made."),
            )
        if phrases := self.fields.get("phrases"):
            phrases.help_text = _("One 'name: your words' on each line. The names: %s.") % ", ".join(PHRASES)

    def clean_slug(self) -> str:
        return self.cleaned_data["slug"] or free_slug(
            models.Agent.objects, self.data.get("name", ""), "agent"
        )

    def clean(self) -> dict[str, Any] | None:
        for column, names in PARTS.items():
            given = {name: self.cleaned_data.get(name) for name in names}
            kept = {name: value for name, value in given.items() if value not in (None, "", [])}
            if set(names) & set(self.changed_data):
                setattr(self.instance, column, kept)
        return super().clean()

    def problems(self, item: schema.Agent) -> Iterable[Problem]:
        return [found.problem for found in validation.check_agent(item, {}, 0) if found.error]


@admin.register(models.Agent)
class AgentAdmin(StudioAdmin):
    form = AgentForm
    intro = _("An agent talks with your customers. Give it journeys to follow and guidelines to keep.")
    fixed = ("slug",)
    list_display = ["__str__", "description", "journey_count"]
    search_fields = ["slug", "name", "description"]
    change_form_outer_before_template = "studio/agent.html"
    actions_detail = ["chat", "widget"]
    fieldsets = [
        (None, {"fields": ["name", "slug", "description", "greeting"]}),
        (
            _("Behaviour"),
            {"classes": ["tab"], "fields": ["language", "replies", "handoff", "fallback", "phrases"]},
        ),
        (_("Models and budget"), {"classes": ["tab"], "fields": [*PARTS["models"], *PARTS["budget"]]}),
    ]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).annotate(journey_total=Count("journeys"))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if self.has_change_permission(request):
            return self.fieldsets
        return [self.fieldsets[0], (None, {"fields": ["language", "replies", "handoff", "fallback", *PARTS]})]

    @action(description=_("Chat"), icon="chat")
    def chat(self, request: HttpRequest, object_id: str) -> HttpResponse:
        agent = self.get_object(request, object_id)
        return redirect(f"/chat/{agent.slug}/" if agent else "/chat/")

    @action(description=_("Widget"), icon="code")
    def widget(self, request: HttpRequest, object_id: str) -> HttpResponse:
        agent = self.get_object(request, object_id)
        return redirect(f"/widgets/?agent={agent.slug}" if agent else "/widgets/")

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        if "_save" in request.POST and "_popup" not in request.POST:
            return redirect("admin:journeys_agent_change", obj.pk)  # where it is given its first journey
        return super().response_add(request, obj, post_url_continue)

    @admin.display(description=_("journeys"), ordering="journey_total")
    def journey_count(self, agent: Any) -> int:
        return agent.journey_total
