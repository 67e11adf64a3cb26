"""Forms for the rows of a draft. A draft may be unfinished, so what the checks find is only reported."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldBooleanSwitchWidget

from core.errors import Problem
from core.pages.forms import RowsField
from core.schema import parse
from core.tools.registry import find_tools
from journeys import models
from journeys.rules.definition import schema
from journeys.studio.admin.base import StudioForm
from journeys.studio.admin.inputs import BoundField, ListingField, line, lines, names, picker, words

SYNONYMS = _("One on each line. Synonyms follow an equals sign: large = big, XL")


class JourneyForm(StudioForm):
    shape = schema.Journey
    when = lines(_("Starts when"), _("Such as: the customer wants to return an item. One on each line."))
    examples = lines(_("Examples"), _("Things that customers say, one on each line."))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.make_slug_optional()

    def clean_slug(self) -> str:
        rows = models.Journey.objects.filter(agent=self.cleaned_data.get("agent"))
        return self.slug_or_one_from("title", rows, "journey")


class NamedForm(StudioForm):
    key: str  # where in a journey such rows are

    def further_problems(self, item: Any) -> Iterable[Problem]:
        row = self.instance
        parse(
            schema.Journey, {"slug": "journey", self.key: {row.name: {}}}
        )  # raises if the name is not valid
        if getattr(row.journey, self.key).exclude(pk=row.pk).filter(name=row.name).exists():
            yield Problem(("name",), str(_("This journey already has one of this name.")))


class FieldForm(NamedForm):
    shape = schema.Field
    key = "fields"
    choices = ListingField(label=_("Only these values"), required=False, help_text=SYNONYMS)
    suggestions = ListingField(label=_("Likely values"), required=False, help_text=SYNONYMS)
    pattern = line(_("Pattern"), _("A regular expression that a value must fit."))
    options = line(_("List to choose from"), _("An expression, such as results.find_orders"))
    value = line(_("Value to keep"), _("An expression, such as item.id"))
    label = words(_("Label of each"))
    min = BoundField(label=_("Least"), required=False)
    max = BoundField(label=_("Most"), required=False)


class StateForm(NamedForm):
    shape = schema.State
    key = "states"
    ask = line(_("Ask for the field"))
    reply = words(_("Exact words"))
    tool = picker(_("Tool"))
    subjourney = line(_("Run the journey"), _("Its slug."))
    handoff = forms.BooleanField(label=_("Call a person"), required=False, widget=UnfoldBooleanSwitchWidget)
    args = RowsField(label=_("Arguments"), help_text=_("With none, fields of the same names are used."))
    for_each = line(_("Repeat for each item of"), _("An expression for a list."))
    tools = names(_("Tools it may call"))
    fills = lines(_("Fields it must settle"))
    assign = RowsField(label=_("Set"), empty={})
    forget = lines(_("Forget the fields"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.set_choices("tool", find_tools())
        self.set_choices("tools", find_tools())

    def clean_handoff(self) -> bool | str:
        if not self.cleaned_data["handoff"]:
            return False
        return self.instance.handoff or True  # a note for the operator stays


class TransitionForm(StudioForm):
    shape = schema.Transition
    expression = line(_("If"), _("An expression, such as: quantity > 10"))
    after = line(_("After a silence of"), _("Such as 30s, 10m, 2h or 1d. Nothing else takes it then."))
    when = line(_("When"), _("In plain words, such as: they want to cancel"))
    label = words(_("Button"))
    examples = lines(_("Examples"), _("Things that customers say, one on each line."))
