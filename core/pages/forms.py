"""Form fields for structured values and secrets."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminTextareaWidget

from core.access.vault import Sealed
from core.bundles import reading
from core.bundles.writing import to_yaml
from core.errors import Refusal


class Typed(str):
    """Text as it was submitted, to be shown again unchanged."""


class YamlField(forms.Field):
    """A structured value, typed as YAML or JSON. A blank box means `empty`, whose type the value must have."""

    def __init__(self, *, empty: Any = None, **kwargs: Any) -> None:
        self.empty = empty
        kwargs.setdefault(
            "widget", UnfoldAdminTextareaWidget({"rows": 3, "class": "r-code", "spellcheck": "false"})
        )
        super().__init__(**kwargs)

    def bound_data(self, data: Any, initial: Any) -> Any:
        return Typed(data or "")

    def prepare_value(self, value: Any) -> str:
        if isinstance(value, Typed):
            return value
        return "" if value in (None, {}, []) else to_yaml(value).rstrip("\n")

    def to_python(self, value: Any) -> Any:
        try:
            data = reading.read((value or "").replace("\r\n", "\n")).data
        except Refusal as refusal:
            raise forms.ValidationError(refusal.message) from None
        if data is None:
            return type(self.empty)() if isinstance(self.empty, dict | list) else self.empty
        if isinstance(self.empty, dict) and not isinstance(data, dict):
            raise forms.ValidationError(_("Write one 'key: value' on each line."))
        return [data] if isinstance(self.empty, list) and not isinstance(data, list) else data

    def has_changed(self, initial: Any, data: Any) -> bool:
        try:
            return repr(self.to_python(data) or None) != repr(initial or None)
        except forms.ValidationError:
            return True


class LinesField(forms.CharField):
    """A list of texts, one on each line."""

    widget = UnfoldAdminTextareaWidget({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.prepare_value(initial) or "").split() != (data or "").split()


class SecretField(forms.CharField):
    """Write-only: the stored value is never sent to the browser, and a blank box keeps it."""

    stored: Any = None

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"widget": UnfoldAdminPasswordWidget({"autocomplete": "new-password"})})

    def get_bound_field(self, form: Any, field_name: str) -> forms.BoundField:
        self.stored = form.initial.get(field_name)
        if self.stored:
            self.required = False
            self.widget.attrs["placeholder"] = _("Stored. Leave it empty to keep it.")
        return super().get_bound_field(form, field_name)

    def clean(self, value: Any) -> Sealed:
        given = super().clean(value)
        return Sealed.of(given) if given else Sealed(self.stored or "")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(data)
