"""The form field for a structured value."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget

from core.errors import Refusal
from core.formats import reading
from core.formats.writing import to_yaml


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
