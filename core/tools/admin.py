from typing import Any

from django import forms
from django.contrib import admin
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from core.bundles.sections import SECTIONS
from core.errors import Invalid
from core.pages.admin import ScopedAdmin
from core.pages.forms import YamlField
from core.schema import parse
from core.tools.bundles import authored_kinds
from core.tools.http import PLACEHOLDER
from core.tools.models import Tool
from core.tools.specs import TOOL_KINDS

METHODS = [(method, method) for method in ("GET", "POST", "PUT", "PATCH", "DELETE")]
HTTP_FIELDS = ("method", "url", "headers")


class ToolForm(forms.ModelForm):
    kind = forms.ChoiceField(
        label=_("Kind"), widget=UnfoldAdminSelectWidget,
        choices=lambda: [(name, TOOL_KINDS[name].label) for name in authored_kinds()],
    )  # fmt: skip
    method = forms.ChoiceField(
        label=_("Method"), choices=METHODS, required=False, widget=UnfoldAdminSelectWidget
    )
    url = forms.CharField(
        label=_("Address"), required=False, widget=UnfoldAdminTextInputWidget,
        help_text=_("Such as https://shop.example/orders/{number}. Other arguments go in the query or the JSON body."),
    )  # fmt: skip
    headers = YamlField(
        label=_("Headers"),
        required=False,
        empty={},
        help_text=_("Such as Authorization: Bearer {{ secrets.shop }}"),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.kind == "http":
            self.initial.update({name: self.instance.config.get(name) for name in HTTP_FIELDS})

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        if data["kind"] == "http":
            kept = self.instance.config if self.instance.kind == "http" else {}
            data["config"] = kept | {
                "method": data["method"] or "GET",
                "url": data["url"],
                "headers": data["headers"],
            }
            if not data["parameters"] and (names := PLACEHOLDER.findall(data["url"])):
                properties = {name: {"type": "string"} for name in names}
                data["parameters"] = {"type": "object", "properties": properties, "required": names}
        item = {name: data[name] for name in ("name", "description", "parameters")} | {
            data["kind"]: data["config"]
        }
        try:
            data["config"] = parse(SECTIONS["tools"].shape, item).plain()[data["kind"]]
            if trouble := TOOL_KINDS[data["kind"]].problem(data["config"]):
                self.add_error(None, trouble)
        except Invalid as invalid:
            for problem in invalid.problems:
                self.add_error(
                    next((str(p) for p in problem.path if p in self.fields), None), problem.message
                )
        return data


@admin.register(Tool)
class ToolAdmin(ScopedAdmin):
    form = ToolForm
    list_display = ["name", "description", "kind", "approval"]
    search_fields = ["name", "description"]
    fields = ["name", "description", "kind", *HTTP_FIELDS, "config", "parameters", "idempotent", "approval"]
    conditional_fields = {**dict.fromkeys(HTTP_FIELDS, "kind == 'http'"), "config": "kind != 'http'"}

    def get_fields(self, request: Any, obj: Any = None) -> Any:
        return [
            name for name in self.fields if self.has_change_permission(request) or name not in HTTP_FIELDS
        ]
