"""Admin forms. They check what was typed with the same shapes as bundles do."""

import re
from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminSelectMultipleWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
    UnfoldBooleanSwitchWidget,
)

from agents.rules import command_line, schema
from core.errors import Invalid
from core.llm.models import Model
from core.pages.forms import RowsField, tell_editor
from core.pages.schema_form import SchemaForm
from core.schema import parse
from core.tools.registry import find_tools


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


class CommandField(forms.CharField):
    """A command's words, typed as one line. The shape splits it."""

    widget = UnfoldAdminTextareaWidget({"rows": 2, "class": "r-code", "spellcheck": "false"})

    def prepare_value(self, value: Any) -> Any:
        return command_line.join(value) if isinstance(value, list) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.prepare_value(initial or []) != self.to_python(data)


def _choices(names: Iterable[str], blank: Any = None) -> list[tuple[str, Any]]:
    choices: list[tuple[str, Any]] = [(name, name) for name in sorted(set(names) - {""})]
    if blank:
        choices.insert(0, ("", blank))
    return choices


def _pass_or_fail(send_back_to: list[str], *, is_command: bool, is_person: bool) -> list[dict[str, Any]]:
    """The routes that "Approve or reject the work" fills in, as they would stand in a bundle."""
    passed: dict[str, Any] = {"cause_by": "Approved"}
    failed: dict[str, Any] = {"cause_by": "Rejected"}
    if is_command:
        passed = {"cause_by": "Passed", "if": "output.exit_code == 0"}
        failed = {"cause_by": "Failed"}
    elif not is_person:
        passed["when"] = "the work is ready"
        failed["when"] = "it must be changed"
    if send_back_to:
        failed["send_to"] = send_back_to
        if is_command or not is_person:
            failed["limit"] = 3
    return [passed, failed]


class ItemForm(SchemaForm):
    def document(self) -> dict[str, Any]:
        """What was typed, as it would stand in a bundle."""
        given = self.cleaned_data.items()
        return {
            name: value
            for name, value in given
            if name in self.shape.model_fields and value not in ("", None, [])
        }

    def clean(self) -> dict[str, Any]:
        for name, value in self.cleaned_data.items():
            if isinstance(value, str):  # browsers send CRLF
                self.cleaned_data[name] = value.replace("\r\n", "\n")
        if not self.errors:
            self.check(self.document())
        return self.cleaned_data


class RoleForm(ItemForm):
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

    def document(self) -> dict[str, Any]:
        return super().document() | {"actions": [{"name": "Any"}]}  # the real ones are checked by ActionForms


class ActionForm(ItemForm):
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
    run = CommandField(
        label=_("Or just run this command"),
        required=False,
        help_text=_(
            "It runs in the sandbox, on a copy of the newest files. Such as: python3 -m unittest discover"
        ),
    )
    decides = forms.BooleanField(
        label=_("Approve or reject the work"),
        required=False,
        widget=UnfoldBooleanSwitchWidget,
        help_text=_(
            "Fills in the routes for you: Approved and Rejected, or Passed and Failed for a command."
        ),
    )
    send_back_to = NamesField(
        label=_("Send rejected work back to"), help_text=_("Roles, with commas between.")
    )
    routes = RowsField(
        "agents/editors.js#routes", label=_("Routes"), empty=[],
        help_text=_("Publish the output under one of several causes. The model picks by 'when', or a rule by "
                    "'if'. A person approves (the first route) or rejects (the second)."),
    )  # fmt: skip
    args = RowsField("agents/editors.js#args", label=_("Arguments"), empty={})
    output = RowsField(
        "agents/editors.js#output",
        label=_("Output"),
        empty={},
        help_text=_("Later prompts and routes can then read its parts. Otherwise the reply is free text."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        tools = find_tools()
        names = [*tools, *self.instance.tools, self.instance.tool]
        self.fields["tools"].choices = _choices(names)  # type: ignore[attr-defined]
        self.fields["tool"].choices = _choices(names, "—")  # type: ignore[attr-defined]
        parameters = {name: list(tool.parameters.get("properties", {})) for name, tool in tools.items()}
        tell_editor(self, "args", tools=parameters, names=schema.TEMPLATE_NAMES)
        tell_editor(self, "routes", names=schema.CONDITION_NAMES)

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given.get("decides") or given.get("send_back_to"):
            if given.get("routes"):
                self.add_error(
                    "decides", _("This action has routes already. Change those, or empty them first.")
                )
            given["routes"] = _pass_or_fail(
                given.get("send_back_to", []),
                is_command=bool(given.get("run")),
                is_person="human" in self.data,
            )
        super().clean()
        given["run"] = (self.item and self.item.run) or []
        return given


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
            parse(schema.Role, role | {"actions": [form.document() for form in self.kept()]})
        except Invalid as invalid:
            raise forms.ValidationError([problem.message for problem in invalid.problems]) from None


class TeamForm(ItemForm):
    shape = schema.Team

    def document(self) -> dict[str, Any]:
        budget = {name: self.cleaned_data.get(f"budget_{name}") for name in ("tokens", "cost")}
        return super().document() | {"budget": budget, "roles": ["any"]}  # MemberForms checks the real ones


class MemberForms(OrderedForms):
    def clean(self) -> None:
        super().clean()
        if any(self.errors):
            return
        roles = [form.cleaned_data["role"] for form in self.kept()]
        if not roles:
            raise forms.ValidationError(_("A team needs at least one role."))
        if len(set(roles)) < len(roles):
            raise forms.ValidationError(_("A role can be in a team only once."))
