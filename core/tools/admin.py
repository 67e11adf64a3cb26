from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from core.bundles.sections import SECTIONS
from core.pages.admin import ScopedAdmin
from core.tools.forms import HTTP_FIELDS, ToolForm
from core.tools.models import Tool


@admin.register(Tool)
class ToolAdmin(ScopedAdmin):
    form = ToolForm
    list_display = ["name", "description", "kind", "has_rules", "approval"]
    search_fields = ["name", "description"]
    change_form_outer_after_template = "core/tool_trial.html"
    fieldsets = [
        (None, {"fields": ["name", "description"]}),
        (_("What it calls"), {"fields": ["kind", *HTTP_FIELDS, "config", "parameters", "idempotent"]}),
        (_("When it may be called"), {"fields": ["bind", "lookups", "requires"]}),
        (_("Who must agree"), {"fields": ["confirm", "approval", "approval_if"]}),
        (_("Private data"), {"fields": ["reveal"]}),
        (_("Afterwards"), {"fields": ["sets"]}),
    ]
    conditional_fields = {
        **dict.fromkeys(HTTP_FIELDS, "kind == 'http'"),
        "config": "kind != 'http'",
        "approval_if": "!approval",
    }

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if self.has_change_permission(request):
            return self.fieldsets
        return [(None, {"fields": [*ToolForm.Meta.fields, "rules"]})]

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context["adminform"].form.offer_names()
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Tool, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        for warning in SECTIONS["tools"].warnings(form.item):
            messages.warning(request, format_html("{}", warning))

    @admin.display(description=_("rules"), boolean=True)
    def has_rules(self, tool: Tool) -> bool:
        return bool(tool.rules or tool.approval_if)
