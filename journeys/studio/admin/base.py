"""What the studio's admin forms share: the checks of a bundle, and no silent overwriting."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db import models
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget

from core.errors import Path
from core.formats.fields import YamlField
from core.jsonutil import digest
from core.pages.admin import ScopedAdmin
from core.pages.forms import LinesField
from core.pages.schema_form import SchemaForm
from journeys import documents
from journeys.studio.admin.inputs import NamesField, WordsField
from journeys.studio.drafts import free_slug

COLUMNS = {key: column for column, key in documents.KEYS.items()}
SHORT_TEXTS: Any = {models.TextField: {"widget": UnfoldAdminTextareaWidget({"rows": 2})}}
SECTIONS = {
    "agent": _("Agents"),
    "journey": _("Journeys"),
    "guideline": _("Guidelines"),
    "term": _("Glossary"),
    "capability": _("Capabilities"),
    "variable": _("Variables"),
    "state": _("States"),
    "field": _("Fields"),
    "transition": _("Transitions"),
    "version": _("Versions"),
}


class StudioForm(SchemaForm):
    """Saves only a row that passes a bundle's checks, so that whatever admin saves can be loaded again."""

    # A digest of the row when the form was opened, which tells whether someone else has changed it since.
    seen = forms.CharField(required=False, widget=forms.HiddenInput, label="")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["seen"] = digest(documents.read_row(self.instance, self.shape))

    def make_slug_optional(self) -> None:
        if slug := self.fields.get("slug"):
            slug.required = False
            slug.help_text = _("Its name in addresses. Leave it empty to have one made.")

    def slug_or_one_from(self, name_field: str, rows: Any, otherwise: str) -> str:
        """A slug cannot be changed later, so none is made up for a row that has no name."""
        if slug := self.cleaned_data["slug"]:
            return slug
        name = self.data.get(name_field, "").strip()
        if not name:
            self.add_error(name_field, forms.Field.default_error_messages["required"])
        return free_slug(rows, name, otherwise)

    def set_choices(self, name: str, values: Iterable[str], blank: Any = "—") -> None:
        """Set a drop-down's choices. The saved value stays among them, even if it names something deleted."""
        field = self.fields.get(name)
        if isinstance(field, NamesField):  # those that are chosen come first, which keeps their order
            known = dict.fromkeys([*(self.initial.get(name) or []), *sorted(values)])
            field.choices = [(each, each) for each in known]
        elif isinstance(field, forms.ChoiceField):
            known = dict.fromkeys([*sorted(values), self.initial.get(name)])
            field.choices = [("", blank), *((each, each) for each in known if each)]

    def clean(self) -> dict[str, Any] | None:
        if self.cleaned_data.get("seen") not in ("", None, self.initial.get("seen")):
            raise forms.ValidationError(
                _("Someone else changed this after you opened it. Copy your changes, then open it again.")
            )
        for name, value in self.cleaned_data.items():
            if isinstance(value, str):
                self.cleaned_data[name] = value.replace("\r\n", "\n")
            if self.instance.pk and self._untouched(name):
                self.cleaned_data[name] = self.initial[name]
        return super().clean()

    def _untouched(self, name: str) -> bool:
        """A text box cannot show every structured value exactly, so one that was left alone keeps what it had."""
        field = self.fields[name]
        if name not in self.initial or not isinstance(field, LinesField | WordsField | YamlField):
            return False
        shown = field.prepare_value(self.initial[name]) or ""
        sent = self[name].data or ""
        return shown.strip().splitlines() == sent.strip().splitlines()

    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]
        if not self.errors:
            self.check(documents.read_row(self.instance, self.shape))

    def field_at(self, path: Path) -> str | None:
        if path and COLUMNS.get(str(path[0])) in self.fields:
            return COLUMNS[str(path[0])]
        return super().field_at(path[:1])


class StudioAdmin(ScopedAdmin):
    formfield_overrides = SHORT_TEXTS
    list_before_template = "studio/sections.html"
    change_form_before_template = "studio/seen.html"
    intro: Any = ""
    fixed: tuple[str, ...] = ()  # others refer to these, so they cannot be changed once the row exists

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj:
            return [*self.readonly_fields, *self.fixed]
        return list(self.readonly_fields)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"sections": SECTIONS, "intro": self.intro})

    def users_of(self, row: Any) -> Iterable[Any]:
        """The rows that refer to this one by name, and so block its deletion."""
        return ()

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        *rest, protected = super().get_deleted_objects(objs, request)
        users = [user for row in objs for user in self.users_of(row) if user not in objs]
        return *rest, [*protected, *(f"{user._meta.verbose_name}: {user}" for user in users)]
