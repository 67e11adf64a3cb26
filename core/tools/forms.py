"""The form of a tool, which applies the checks of a bundle."""

import re
from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from pydantic import TypeAdapter
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from core.bundles.sections import SECTIONS
from core.errors import Problem
from core.jsonutil import Schema, dumps
from core.pages.forms import RowsField, add_problem, tell_editor
from core.pages.schema_form import SchemaForm
from core.tools import function
from core.tools.bundles import authored_kinds, columns_of, section_of_kind
from core.tools.http import PLACEHOLDER
from core.tools.models import Tool
from core.tools.registry import find_tools
from core.tools.rules import Rules, rules_of
from core.tools.specs import TOOL_KINDS, ToolSpec

METHODS = [(method, method) for method in ("GET", "POST", "PUT", "PATCH", "DELETE")]
HTTP_FIELDS = ("method", "url", "headers")
RULE_FIELDS = tuple(Rules.model_fields)
VARIABLE = re.compile(r"\bvariables\.(\w+)")


def variables_read_by(tool: ToolSpec) -> set[str]:
    """To suggest to an author; the gate does not go by this."""
    return set(VARIABLE.findall(dumps([tool.rules, tool.approval])))


def _rows(editor: str, label: Any, hint: Any, empty: Any) -> RowsField:
    return RowsField(f"core/tools/editors.js#{editor}", label=label, help_text=hint, empty=empty)


def _configuration_of(kind: str) -> dict[str, Any]:
    """The names that a kind's configuration may be, or else its schema."""
    if kind == function.KIND.name:
        return {"names": sorted(function.functions())}
    if section := section_of_kind(kind):
        return {"names": list(section.rows().values_list(section.key, flat=True))}
    return {"schema": TypeAdapter(TOOL_KINDS[kind].config).json_schema()}


def _empty_questions(confirm: bool | str | dict[str, str] | None) -> Iterator[Problem]:
    """An empty question would turn the confirmation off, which is not what choosing one means."""
    questions: dict[str, Any] = {"": confirm}
    if isinstance(confirm, dict):
        questions = confirm
    for language, question in questions.items():
        if isinstance(question, str) and not question.strip():
            yield Problem(("confirm", language) if language else ("confirm",), str(_("Write the question.")))


class ToolForm(SchemaForm):
    kind = forms.ChoiceField(
        label=_("Kind"),
        widget=UnfoldAdminSelectWidget,
        choices=lambda: [(name, TOOL_KINDS[name].label) for name in authored_kinds()],
    )
    method = forms.ChoiceField(
        label=_("Method"), choices=METHODS, required=False, widget=UnfoldAdminSelectWidget
    )
    url = forms.CharField(
        label=_("Address"),
        required=False,
        widget=UnfoldAdminTextInputWidget,
        help_text=_(
            "Such as https://shop.example/orders/{number}. Other arguments go in the query or the JSON body."
        ),
    )
    headers = _rows("headers", _("Headers"), _("Write a secret as {{ secrets.NAME }}."), {})
    config = _rows("config", _("Configuration"), "", None)
    parameters = _rows(
        "parameters",
        _("Parameters"),
        _("What a caller gives. Those in the address are added for you, and other kinds bring their own."),
        {},
    )
    bind = _rows(
        "bind",
        _("Filled in by code"),
        _("A model never sees these parameters, and cannot choose them. An empty one stops the call."),
        {},
    )
    lookups = _rows(
        "lookups",
        _("Look-ups"),
        _("Tools that are safe to repeat. They are called afresh and in order, for the rules to read."),
        {},
    )
    requires = _rows(
        "requires",
        _("Rules"),
        _("Each must hold. One that reads result is checked afterwards, and withholds the reply."),
        [],
    )
    confirm = _rows(
        "confirm", _("Ask the customer"), _("A yes sends exactly the call that was shown, once."), None
    )
    reveal = _rows(
        "reveal",
        _("Private values"),
        _("These parameters get sensitive and masked values themselves. Any other gets a placeholder."),
        [],
    )
    sets = _rows("sets", _("Variables to set"), _("They are assigned after a call has succeeded."), {})

    class Meta:
        model = Tool
        fields = [
            "name",
            "description",
            "kind",
            "config",
            "parameters",
            "idempotent",
            "approval",
            "approval_if",
        ]
        widgets = {
            "description": UnfoldAdminTextareaWidget({"rows": 2}),
            "approval_if": UnfoldAdminTextInputWidget({"spellcheck": "false"}),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.shape = SECTIONS["tools"].shape
        self.problems: list[tuple[str, Problem]] = []  # by field, each with its path inside the field
        self.initial.update(self.instance.rules)
        if idempotent := self.fields.get("idempotent"):
            idempotent.widget.choices = [
                ("unknown", _("As its kind or method says")),
                *idempotent.widget.choices[1:],
            ]
        if self.instance.kind == "http":
            self.initial.update({name: self.instance.config.get(name) for name in HTTP_FIELDS})
            self.initial["config"] = None

    def offer_names(self) -> None:
        """Tell the editors what there is to choose from."""
        tools = find_tools()
        guarded = [tool for tool in tools.values() if tool.rules]
        variables = sorted(
            {name for tool in guarded for name in (*variables_read_by(tool), *rules_of(tool).sets)}
        )
        can_be_looked_up = {
            name: list(tool.parameters.get("properties", {}))
            for name, tool in sorted(tools.items())
            if tool.idempotent and name != self.instance.name
        }
        for name in RULE_FIELDS:
            tell_editor(self, name, variables=variables)
        tell_editor(self, "lookups", variables=variables, tools=can_be_looked_up)
        tell_editor(self, "config", kinds={kind: _configuration_of(kind) for kind in authored_kinds()})

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors.keys() - {"name"}:
            return data
        self.check(self._document())
        if self.item:
            columns = columns_of(self.item)
            self.instance.rules = columns["rules"]
            for name in ("config", "parameters"):
                if name not in self.errors:
                    data[name] = columns[name]
        return data

    def further_problems(self, item: Any) -> Iterator[Problem]:
        yield from SECTIONS["tools"].check(item)
        yield from _empty_questions(item.confirm)

    def _document(self) -> dict[str, Any]:
        data = self.cleaned_data
        if "approval_if" not in self.data:
            data["approval_if"] = self.initial.get("approval_if", "")
        # A request that leaves a rule's field out altogether does not remove the rule.
        rules = {name: data[name] if name in self.data else self.initial.get(name) for name in RULE_FIELDS}
        return {
            "name": data.get("name", "tool"),
            "description": data["description"],
            "parameters": self._parameters(),
            "idempotent": data["idempotent"],
            "approval": data["approval"] or data["approval_if"] or False,
            data["kind"]: self._config(),
            **{name: value for name, value in rules.items() if value is not None},
        }

    def _config(self) -> Any:
        data = self.cleaned_data
        if data["kind"] != "http":
            return {} if data["config"] is None else data["config"]
        kept = self.instance.config if self.instance.kind == "http" else {}
        return kept | {"method": data["method"] or "GET", "url": data["url"], "headers": data["headers"]}

    def _parameters(self) -> Schema:
        """An argument that is new in the address becomes a parameter."""
        data = self.cleaned_data
        schema = data["parameters"]
        properties = schema.get("properties", {})
        required = schema.get("required", [])
        if data["kind"] != "http" or not (isinstance(properties, dict) and isinstance(required, list)):
            return schema
        before = PLACEHOLDER.findall(self.initial.get("url") or "") if schema else []
        added = [name for name in PLACEHOLDER.findall(data["url"]) if name not in (*before, *properties)]
        if not added:
            return schema
        return {
            "type": "object",
            **schema,
            "properties": properties | {name: {"type": "string"} for name in added},
            "required": [*required, *(name for name in dict.fromkeys(added) if name not in required)],
        }

    def report(self, problem: Problem) -> None:
        name, *inside = problem.path or ["parameters"]
        message = problem.message
        if name == "http":
            name = "url"
            if inside and inside[0] in HTTP_FIELDS:
                name, *inside = inside
        elif name == self.data.get("kind"):
            name = "config"
            if not self.data.get("config"):
                message = str(_("Fill this in."))
        elif name == "approval":
            name = "approval_if"
        placed = Problem(tuple(inside), message)
        self.problems.append((str(name), placed))
        add_problem(self, str(name), placed)
