"""Admin forms. They check what was typed with the same shapes as bundles do."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminSelectMultipleWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextInputWidget,
)

from agents.rules import schema
from core.errors import Invalid
from core.llm.models import Model
from core.pages.forms import YamlField
from core.schema import Shape, parse
from core.tools.registry import find_tools

ROUTES = """- {cause_by: Approved, when: it is ready}
- {cause_by: Revise, when: it needs work, send_to: [writer], limit: 2}"""


class NamesField(forms.CharField):
    """A list, typed with commas between its names."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=UnfoldAdminTextInputWidget, **options)

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return [name.strip() for name in re.split("[,，、]", super().to_python(value) or "") if name.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(data) != (initial or [])


def _choices(names: Any, blank: Any = None) -> list[tuple[str, Any]]:
    return [*([("", blank)] if blank else []), *((name, name) for name in sorted(set(names) - {""}))]


class ShapedForm(forms.ModelForm):
    shape: type[Shape]

    def item(self) -> dict[str, Any]:
        """What was typed, as it would stand in a bundle."""
        given = self.cleaned_data.items()
        return {
            name: value
            for name, value in given
            if name in self.shape.model_fields and value not in ("", None)
        }

    def clean(self) -> dict[str, Any]:
        for name, value in self.cleaned_data.items():
            if isinstance(value, str):  # browsers send CRLF
                self.cleaned_data[name] = value.replace("\r\n", "\n")
        if not self.errors:
            try:
                parse(self.shape, self.item())
            except Invalid as invalid:
                for problem in invalid.problems:
                    name = str(problem.path[0]) if problem.path else ""
                    name = f"budget_{problem.path[1]}" if name == "budget" else name
                    self.add_error(name if name in self.fields else None, problem.message)
        return self.cleaned_data


class RoleForm(ShapedForm):
    shape = schema.Role
    watch = NamesField(
        label=_("Watches"),
        help_text=_("Actions whose output wakes this role, with commas between. UserRequirement is the idea. "
                    "Leave empty to hear everything."),
    )  # fmt: skip
    model = forms.ChoiceField(label=_("Model"), required=False, widget=UnfoldAdminSelectWidget)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = [*Model.objects.values_list("name", flat=True), self.instance.model]
        self.fields["model"].choices = _choices(names, _("The default model"))  # type: ignore[attr-defined]

    def item(self) -> dict[str, Any]:
        return super().item() | {"actions": [{"name": "Any"}]}  # the real ones are checked by ActionForms


class ActionForm(ShapedForm):
    shape = schema.Action
    send_to = NamesField(
        label=_("Send to"), help_text=_("Roles that get the output even if they do not watch it.")
    )
    tools = forms.MultipleChoiceField(
        label=_("Tools that the model may call"), required=False, widget=UnfoldAdminSelectMultipleWidget
    )
    tool = forms.ChoiceField(
        label=_("Or just call this tool"), required=False, widget=UnfoldAdminSelectWidget
    )
    routes = YamlField(
        label=_("Routes"), required=False, empty=[],
        help_text=_("Publish the output under one of several causes. The model picks by 'when', or a rule by "
                    "'if'. A person approves (the first route) or rejects (the second)."),
    )  # fmt: skip

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = [*find_tools(), *self.instance.tools, self.instance.tool]
        self.fields["tools"].choices = _choices(names)  # type: ignore[attr-defined]
        self.fields["tool"].choices = _choices(names, "—")  # type: ignore[attr-defined]
        self.fields["routes"].widget.attrs["placeholder"] = ROUTES


class OrderedForms(forms.BaseInlineFormSet):
    """Rows keep the order in which they stand on the page, new ones last."""

    def kept(self) -> list[Any]:
        rows = [form for form in self.forms if form.cleaned_data and not form.cleaned_data.get("DELETE")]
        return sorted(rows, key=lambda form: (not form.instance.pk, form.cleaned_data.get("position") or 0))

    def save(self, commit: bool = True) -> Any:
        rows = [form.instance for form in self.kept()]
        saved = super().save(commit)
        for position, row in enumerate(rows):
            type(row).objects.filter(pk=row.pk).update(position=position)
        return saved


class ActionForms(OrderedForms):
    def clean(self) -> None:
        super().clean()
        if any(self.errors):
            return
        role = {"slug": "role", "mode": self.instance.mode, "human": self.instance.human}
        try:
            parse(schema.Role, role | {"actions": [form.item() for form in self.kept()]})
        except Invalid as invalid:
            raise forms.ValidationError([problem.message for problem in invalid.problems]) from None


class TeamForm(ShapedForm):
    shape = schema.Team

    def item(self) -> dict[str, Any]:
        budget = {name: self.cleaned_data.get(f"budget_{name}") for name in ("tokens", "cost")}
        return super().item() | {
            "budget": budget,
            "roles": ["any"],
        }  # the real ones are checked by MemberForms


class MemberForms(OrderedForms):
    def clean(self) -> None:
        super().clean()
        roles = [] if any(self.errors) else [form.cleaned_data["role"] for form in self.kept()]
        if not (roles or any(self.errors)):
            raise forms.ValidationError(_("A team needs at least one role."))
        if len(set(roles)) < len(roles):
            raise forms.ValidationError(_("A role can be in a team only once."))
