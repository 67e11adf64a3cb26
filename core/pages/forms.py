"""Form fields for structured values and secrets."""

import contextlib
from typing import Any

from django import forms
from django.templatetags.static import static
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminTextareaWidget

from core.access.vault import Sealed
from core.bundles import reading
from core.bundles.writing import to_yaml
from core.errors import Problem, Refusal
from core.jsonutil import dumps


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


class RowsWidget(UnfoldAdminTextareaWidget):
    """A text box for a structured value, which a script replaces with rows of plain inputs."""

    class Media:
        css = {"all": ["core/rows/rows.css"]}
        js = [forms.Script("core/rows/mount.js", type="module")]

    def __init__(self, editor: str) -> None:
        super().__init__({"rows": 3, "class": "r-code", "spellcheck": "false"})
        self.editor = editor
        self.known: dict[str, Any] = {}
        self.problems: list[Problem] = []

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        module, _, export = self.editor.partition("#")
        more = {
            "data-editor": f"{static(module)}#{export}",
            "data-known": dumps(self.known),
            "data-problems": dumps([{"path": each.path, "message": each.message} for each in self.problems]),
        }
        with contextlib.suppress(Refusal):  # text that cannot be read is shown as text
            more["data-value"] = dumps(reading.read(value or "").data)
        return super().get_context(name, value, (attrs or {}) | more)


class RowsField(YamlField):
    """A structured value, edited as rows. `editor` is a static module and its export, as in `a/b.js#name`."""

    widget: RowsWidget

    def __init__(self, editor: str = "core/rows/common.js#values", **kwargs: Any) -> None:
        super().__init__(**{"required": False, "widget": RowsWidget(editor), **kwargs})


def tell_editor(form: forms.BaseForm, name: str, **known: Any) -> None:
    """Give a field's editor what it offers, such as names to suggest. A read-only form lacks the field."""
    if name in form.fields:
        form.fields[name].widget.known = known


def add_problem(form: forms.BaseForm, name: str, problem: Problem) -> None:
    """Report a problem whose path is inside this field's value. Rows show it at the input that it is about."""
    widget = form.fields[name].widget
    if isinstance(widget, RowsWidget):
        widget.problems = [*widget.problems, problem]
    form.add_error(name, problem.message)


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
