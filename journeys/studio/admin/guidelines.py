"""Guidelines, glossary terms, capabilities and variables."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from core.errors import Problem
from core.pages.forms import RowsField
from core.tools.registry import find_tools
from journeys import models, publishing
from journeys.rules.definition import schema, validation
from journeys.studio.admin.base import StudioAdmin, StudioForm
from journeys.studio.admin.inputs import lines, picker, words

RELATIONS = ("outranks", "depends_on", "entails")
SLUGS_HINT = _("Slugs of other guidelines, one on each line.")
EXAMPLES_HINT = _("Things that customers say, one on each line.")
PLACEHOLDERS = {
    "condition": _("the customer is upset"),
    "action": _("Apologise once, then say what you can do"),
    "expression": "variables.tier == 'gold'",
}


def _journey_for_checks(row: models.Journey) -> schema.Journey:
    """The published version or, since a draft may not parse, only the names of the draft's states."""
    if row.published:
        return schema.Journey.model_validate(row.published.content)
    states = dict.fromkeys(row.states.values_list("name", flat=True))
    return schema.Journey.model_validate({"slug": row.slug, "states": states})


def guidelines_that_name(guideline: models.Guideline, slug: str) -> list[models.Guideline]:
    others = guideline.agent.guidelines.exclude(pk=guideline.pk)
    return [other for other in others if any(slug in getattr(other, key) for key in RELATIONS)]


class GuidelineForm(StudioForm):
    shape = schema.Guideline
    examples = lines(_("Examples"), EXAMPLES_HINT)
    reply = words(_("Exact reply"), _("Used when there is no model, or the agent keeps to authored replies."))
    journey = picker(_("Only in the journey"))
    states = lines(_("Only at the states"))
    tools = lines(_("Tools to call"))
    outranks = lines(_("Outranks"), SLUGS_HINT)
    depends_on = lines(_("Depends on"), SLUGS_HINT)
    entails = lines(_("Entails"), SLUGS_HINT)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        rows = self.instance.agent.journeys if self.instance.pk else models.Journey.objects
        self.set_choices("journey", rows.values_list("slug", flat=True), _("Everywhere"))
        if tools := self.fields.get("tools"):
            tools.help_text = format_html(
                gettext("One on each line. There are: {}."), ", ".join(sorted(find_tools())[:60])
            )

    def further_problems(self, item: schema.Guideline) -> Iterable[Problem]:
        agent = self.instance.agent
        slugs = set(agent.guidelines.exclude(pk=self.instance.pk).values_list("slug", flat=True))
        if item.slug and item.slug in slugs:
            yield Problem(("slug",), str(_("Another guideline of this agent has this slug.")))
        before = self.initial.get("slug")
        if (
            self.instance.pk
            and before != item.slug
            and (users := guidelines_that_name(self.instance, before or ""))
        ):
            yield Problem(("slug",), _("It is still named by: %s.") % ", ".join(map(str, users)))
        journeys = {row.slug: _journey_for_checks(row) for row in agent.journeys.filter(slug=item.journey)}
        for found in validation.check_guideline(item, journeys, slugs, find_tools()):
            yield found.problem


class TermForm(StudioForm):
    shape = schema.Term
    synonyms = lines(_("Synonyms"))


class CapabilityForm(StudioForm):
    shape = schema.Capability
    examples = lines(_("Examples"), EXAMPLES_HINT)


class VariableForm(StudioForm):
    shape = schema.Variable
    default = RowsField("core/rows/common.js#value", label=_("Default"))
    tool = picker(_("Kept fresh by the tool"), _("Its result becomes the value."))
    args = RowsField(
        label=_("Arguments"), empty={}, help_text=_("A value may be a template, such as {{ customer }}.")
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.set_choices("tool", [name for name, tool in find_tools().items() if tool.idempotent])

    def further_problems(self, item: schema.Variable) -> Iterable[Problem]:
        others = self.instance.agent.variables.exclude(pk=self.instance.pk)
        if others.filter(name=item.name).exists():
            yield Problem(("name",), str(_("This agent has a variable of this name.")))
        alone = schema.Agent(slug="agent", variables=[item])
        for found in validation.check_agent(alone, publishing.tool_facts(), max_states=0):
            yield Problem(found.path[2:], found.message)  # without the leading ("variables", 0)


class AgentRowAdmin(StudioAdmin):
    """For rows that belong to an agent and have no draft."""

    fixed: tuple[str, ...] = ("agent",)
    list_filter = ["agent"]
    list_select_related = ["agent"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> forms.Field | None:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and db_field.name in PLACEHOLDERS:
            field.widget.attrs["placeholder"] = PLACEHOLDERS[db_field.name]
        return field


@admin.register(models.Guideline)
class GuidelineAdmin(AgentRowAdmin):
    form = GuidelineForm
    intro = _("A guideline says what to do when something is the case, wherever the conversation is.")
    list_display = ["__str__", "action", "journey", "agent"]
    search_fields = ["slug", "condition", "action", "examples", "reply"]
    fieldsets = [
        (None, {"fields": ["agent", "condition", "action", "examples", "reply"]}),
        (_("Where it applies"), {"classes": ["tab"], "fields": ["journey", "states", "expression", "once"]}),
        (_("Tools"), {"classes": ["tab"], "fields": ["tools"]}),
        (_("Other guidelines"), {"classes": ["tab"], "fields": ["slug", *RELATIONS]}),
    ]

    def users_of(self, row: models.Guideline) -> Iterable[Any]:
        return guidelines_that_name(row, row.slug)


@admin.register(models.Term)
class TermAdmin(AgentRowAdmin):
    form = TermForm
    intro = _("The words of your trade. The model is told about one when a customer uses it.")
    list_display = ["name", "description", "agent"]
    search_fields = ["name", "description", "synonyms"]
    fields = ["agent", "name", "description", "synonyms"]


@admin.register(models.Capability)
class CapabilityAdmin(AgentRowAdmin):
    form = CapabilityForm
    intro = _("What the agent can tell customers about without following a journey.")
    list_display = ["title", "description", "agent"]
    search_fields = ["title", "description", "examples"]
    fields = ["agent", "title", "description", "examples"]


@admin.register(models.Variable)
class VariableAdmin(AgentRowAdmin):
    form = VariableForm
    intro = _("What the agent remembers about a session or a customer.")
    list_display = ["name", "description", "scope", "once", "tool", "agent"]
    search_fields = ["name", "description", "tool"]
    fields = ["agent", "name", "description", "scope", "once", "default", "tool", "args", "fresh_seconds"]
