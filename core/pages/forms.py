"""Form fields for structured values and lists."""

import contextlib
from typing import Any

from django import forms
from django.templatetags.static import static
from unfold.widgets import UnfoldAdminTextareaWidget

from core.errors import Problem, Refusal
from core.formats import reading
from core.formats.fields import YamlField
from core.jsonutil import dumps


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
