"""Admin forms, checked by the same shapes as bundles and the API."""

from typing import Any, Literal, get_args, get_origin

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from core.errors import Path
from core.pages.forms import LinesField, RowsField, tell_editor
from core.pages.schema_form import SchemaForm
from core.schema import Shape
from world import definitions, editing, labels, providers
from world.models import NpcProfile, World
from world.rules.schema import ITEMS, PLAYER, RESOURCES, Profile, Rules, Settings

RULES = labels.GOODS | labels.RULES
MOST_SUGGESTED = 200
EDITORS = {"recipes": "recipes", "prices": "prices", "starting_goods": "amounts", "caps": "amounts"}


def _field(shape: type[Shape], name: str, label: Any) -> forms.Field:
    """The form field for one rule or setting."""
    kind = shape.model_fields[name].annotation
    options = {"label": label, "initial": getattr(shape(), name)}
    if name in EDITORS:
        return RowsField(f"world/editors.js#{EDITORS[name]}", empty={}, **options)
    if get_origin(kind) is Literal:
        choices = [(value, value) for value in get_args(kind)]
        return forms.ChoiceField(choices=choices, widget=widgets.UnfoldAdminSelectWidget, **options)
    if kind is bool:
        return forms.BooleanField(required=False, widget=widgets.UnfoldBooleanSwitchWidget, **options)
    if kind is str:
        return forms.CharField(required=False, widget=widgets.UnfoldAdminTextInputWidget, **options)
    number = forms.IntegerField if kind is int else forms.FloatField
    return number(widget=widgets.UnfoldAdminIntegerFieldWidget, **options)


class BaseWorldForm(SchemaForm):
    shape = definitions.WorldShape
    terrain = LinesField(
        label=_("Painted map"),
        required=False,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 12, "class": "r-code", "spellcheck": "false"}),
        help_text=_(
            "A line for each row, of g (grass), f (forest), r (rock) and o (town). Empty: grown from the seed. "
            "It can also be painted on the live map."
        ),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial |= self.instance.rules | self.instance.settings
        items = list(dict.fromkeys([*ITEMS, *self.instance.rules.get("prices", ())]))
        for name in EDITORS:
            tell_editor(self, name, items=RESOURCES if name == "caps" else items)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        world = self.instance
        if self.errors:
            return data
        given = {name: data[name] for name in labels.SETTINGS if name in data}
        if not world.pk and not given["player_name"]:
            del given["player_name"]
        values = {name: data.get(name, getattr(world, name)) for name in definitions.OWN_FIELDS}
        values |= {"rules": {name: data[name] for name in RULES}, "settings": world.settings | given}
        self.check(values)
        if self.item:
            world.rules = self.item.rules.plain()
            world.settings = self.item.settings.model_dump()
            providers.drop_stray_key(world)
            if "local_llm_base_url" in self.fields:  # only those who manage models are given it
                providers.approve(world)
        return data

    def field_at(self, path: Path) -> str | None:
        """Each key of `rules` and `settings` has a field of its own."""
        return next((str(key) for key in path if key in self.fields), None)


# There are some sixty rules and settings, so the form's fields are made from their schemas.
_fields = {name: _field(Rules, name, label) for name, label in RULES.items()}
_fields |= {name: _field(Settings, name, label) for name, label in labels.SETTINGS.items()}
_fields["player_name"].initial = ""  # a new world names the player in its own language
WorldForm = type("WorldForm", (BaseWorldForm,), _fields)


class ProfileForm(SchemaForm):
    shape = Profile
    goals = LinesField(label=_("Goals"), required=False, help_text=_("One on each line."))
    sayings = LinesField(label=_("Sayings"), required=False, help_text=_("Small talk that needs no model."))
    gathers = forms.MultipleChoiceField(
        label=_("Gathers"),
        required=False,
        choices=[(item, item) for item in RESOURCES],
        widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget,
    )
    crafts = LinesField(label=_("Crafts"), required=False, help_text=_("One on each line."))
    relationships = RowsField("world/editors.js#relationships", label=_("Relationships"), empty={})

    class Meta:
        widgets = {
            "color": widgets.UnfoldAdminColorInputWidget,
            **dict.fromkeys(
                ["backstory", "personality", "speech_style"], widgets.UnfoldAdminTextareaWidget({"rows": 3})
            ),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        others = NpcProfile.objects.filter(world_id=self.instance.world_id).exclude(pk=self.instance.pk)
        people = [PLAYER, *others.values_list("npc_id", flat=True)[:MOST_SUGGESTED]]
        tell_editor(self, "relationships", people=people)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        row = self.instance
        if self.errors:
            return data
        self.check({name: data.get(name, getattr(row, name)) for name in Profile.model_fields})
        if data.get("agent") not in (None, "", row.agent, *editing.agent_slugs()):
            self.add_error("agent", _("There is no agent with this slug."))
        if not row.pk and _is_full(data["world"]):
            self.add_error(
                "world", _("The limit is %d characters a world.") % settings.REPERTORY_MAX_WORLD_CHARACTERS
            )
        return data


def _is_full(world: World) -> bool:
    return NpcProfile.objects.filter(world=world).count() >= settings.REPERTORY_MAX_WORLD_CHARACTERS
