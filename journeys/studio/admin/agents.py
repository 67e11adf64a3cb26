from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action
from unfold.widgets import (
    UnfoldAdminCheckboxSelectMultipleWidget,
    UnfoldAdminDecimalFieldWidget,
    UnfoldAdminIntegerFieldWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextareaWidget,
)

from core.errors import Problem
from core.knowledge.models import KnowledgeBase
from core.llm.models import Model
from core.pages.forms import RowsField, tell_editor
from core.tools.registry import find_tools
from journeys import models, publishing
from journeys.rules.definition import schema, validation
from journeys.rules.language import PHRASES
from journeys.studio.admin.base import StudioAdmin, StudioForm
from journeys.studio.admin.inputs import line, names, picker, words

# The inputs that together make up each structured column.
PARTS = {
    "models": ("understanding", "writing", "embedding"),
    "budget": ("tokens", "cost"),
}
POLICY = ["instructions", "tools", "max_steps"]
GENERAL = ["name", "slug", "description", "greeting", "knowledge"]
BEHAVIOUR = ["language", "region", "replies", "handoff", "handoff_wait", "fallback"]
CONSENT = ["consent", "read_back"]
MASKED = [
    ("card", _("Card numbers")),
    ("iban", _("IBANs")),
    ("email", _("Email addresses")),
    ("phone", _("Phone numbers")),
]


def _regions() -> list[tuple[str, str]]:
    from babel import Locale  # both are slow to import
    from phonenumbers import SUPPORTED_REGIONS

    countries = Locale.parse(to_locale(get_language())).territories
    known = sorted((countries.get(code, code), code) for code in SUPPORTED_REGIONS)
    return [("", str(_("None"))), *((code, f"{country} ({code})") for country, code in known)]


class AgentForm(StudioForm):
    shape = schema.Agent
    tools = names(
        _("Tools"), _("With a model, these serve whatever no journey claims. Their rules always hold.")
    )
    knowledge = names(_("Knowledge bases"), _("It answers questions from their documents, with sources."))
    region = forms.ChoiceField(
        label=_("Region"),
        required=False,
        choices=_regions,
        widget=UnfoldAdminSelectWidget,
        help_text=_("It gives phone numbers their country, and dates the order of day and month."),
    )
    handoff_wait = line(
        _("Ask for an address after"),
        _("How long a customer waits for a person first, such as 5m. Leave it empty to never ask."),
    )
    mask = forms.MultipleChoiceField(
        label=_("Mask in every message"),
        required=False,
        choices=MASKED,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text=_(
            "Models, staff and the records get a placeholder. Only a tool that reveals it gets the value."
        ),
    )
    greeting = words(_("Greeting"))
    fallback = words(_("Fallback line"), _("Said when nothing else fits."))
    phrases = RowsField(
        label=_("Built-in lines"),
        empty={},
        help_text=_("Your own words for a line such as not_understood or handoff."),
    )
    understanding = picker(_("Model that understands"))
    writing = picker(_("Model that writes"))
    embedding = picker(_("Embedding model"))
    tokens = forms.IntegerField(
        label=_("Tokens a session may use"), required=False, min_value=0, widget=UnfoldAdminIntegerFieldWidget
    )
    cost = forms.FloatField(
        label=_("Cost a session may reach"), required=False, min_value=0, widget=UnfoldAdminDecimalFieldWidget
    )

    class Meta:
        widgets = {"instructions": UnfoldAdminTextareaWidget({"rows": 12})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for column in PARTS:
            self.initial.update(getattr(self.instance, column) or {})
        for name in PARTS["models"]:
            self.set_choices(name, Model.objects.values_list("name", flat=True), _("The default"))
        self.set_choices("tools", find_tools())
        self.set_choices("knowledge", KnowledgeBase.objects.values_list("slug", flat=True))
        for name in {"max_steps", "consent"} & self.fields.keys():
            self.fields[name].required = False
        self.make_slug_optional()
        tell_editor(self, "phrases", names=list(PHRASES))

    def clean_slug(self) -> str:
        return self.slug_or_one_from("name", models.Agent.objects, "agent")

    def clean_max_steps(self) -> int:
        if self.cleaned_data["max_steps"] is None:
            return schema.Agent.model_fields["max_steps"].default
        return self.cleaned_data["max_steps"]

    def clean(self) -> dict[str, Any] | None:
        for column, parts in PARTS.items():
            given = {name: self.cleaned_data.get(name) for name in parts}
            kept = {name: value for name, value in given.items() if value not in (None, "", [])}
            if set(parts) & set(self.changed_data):
                setattr(self.instance, column, kept)
        return super().clean()

    def further_problems(self, item: schema.Agent) -> Iterable[Problem]:
        findings = validation.check_agent(item, publishing.tool_facts(), max_states=0)  # it has no journeys
        return [found.problem for found in findings if found.error]


@admin.register(models.Agent)
class AgentAdmin(StudioAdmin):
    form = AgentForm
    intro = _("An agent talks with your customers. Give it journeys to follow, or a policy and tools.")
    fixed = ("slug",)
    list_display = ["__str__", "description", "journey_count"]
    search_fields = ["slug", "name", "description"]
    change_form_outer_before_template = "studio/agent.html"
    actions_detail = ["chat", "widget"]
    fieldsets = [
        (None, {"fields": GENERAL}),
        (_("Policy and tools"), {"classes": ["tab"], "fields": POLICY}),
        (_("Behaviour"), {"classes": ["tab"], "fields": [*BEHAVIOUR, "phrases"]}),
        (_("Confirming"), {"classes": ["tab"], "fields": CONSENT}),
        (_("Private data"), {"classes": ["tab"], "fields": ["mask"]}),
        (
            _("Models and budget"),
            {"classes": ["tab"], "fields": [*PARTS["models"], "context_tokens", *PARTS["budget"]]},
        ),
    ]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).annotate(journey_total=Count("journeys"))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if self.has_change_permission(request):
            return self.fieldsets
        # A read-only page can show only columns, and not the form's own inputs.
        return [
            self.fieldsets[0],
            (None, {"fields": [*POLICY, *BEHAVIOUR, *CONSENT, "mask", "context_tokens", *PARTS]}),
        ]

    @action(description=_("Chat"), icon="chat")
    def chat(self, request: HttpRequest, object_id: str) -> HttpResponse:
        agent = self.get_object(request, object_id)
        if agent is None:
            return redirect("chat-page")
        return redirect("agent-chat-page", agent.slug)

    @action(description=_("Widget"), icon="code")
    def widget(self, request: HttpRequest, object_id: str) -> HttpResponse:
        agent = self.get_object(request, object_id)
        if agent is None:
            return redirect("widget-page")
        return redirect(reverse("widget-page", query={"agent": agent.slug}))

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        if "_save" in request.POST and "_popup" not in request.POST:
            messages.success(request, _("The agent is saved. Now give it a journey, or a policy and tools."))
            return redirect("admin:journeys_agent_change", obj.pk)
        return super().response_add(request, obj, post_url_continue)

    @admin.display(description=_("journeys"), ordering="journey_total")
    def journey_count(self, agent: Any) -> int:
        return agent.journey_total
