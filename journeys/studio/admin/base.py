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
    """A row must fit its shape and have no further problems, so that what admin saves can always be loaded."""

    seen = forms.CharField(required=False, widget=forms.HiddenInput, label="")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["seen"] = digest(documents.read_row(self.instance, self.shape))

    def offer(self, name: str, values: Iterable[str], blank: Any = "—") -> None:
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
            self.cleaned_data[name] = value.replace("\r\n", "\n") if isinstance(value, str) else value
            if self.instance.pk and self._untouched(name):
                self.cleaned_data[name] = self.initial[name]
        return super().clean()

    def _untouched(self, name: str) -> bool:
        """A text box cannot show every structured value exactly, so one that was left alone keeps what it had."""
        field = self.fields[name]
        if name not in self.initial or not isinstance(field, LinesField | WordsField | YamlField):
            return False
        shown, sent = field.prepare_value(self.initial[name]) or "", self[name].data or ""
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
        return [*self.readonly_fields, *(self.fixed if obj else ())]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"sections": SECTIONS, "intro": self.intro})

    def users_of(self, row: Any) -> Iterable[Any]:
        """What would be left naming something that is not there."""
        return ()

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        *rest, protected = super().get_deleted_objects(objs, request)
        users = [user for row in objs for user in self.users_of(row) if user not in objs]
        return *rest, [*protected, *(f"{user._meta.verbose_name}: {user}" for user in users)]
