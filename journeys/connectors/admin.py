import json
from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget

from core.errors import Problem
from core.pages.admin import ScopedAdmin
from core.pages.schema_form import SchemaForm
from journeys.connectors import bundles
from journeys.connectors.kinds import KINDS
from journeys.connectors.models import Connector


class ConnectorForm(SchemaForm):
    shape = bundles.Connector
    kind = forms.ChoiceField(
        label=_("Kind"),
        widget=UnfoldAdminSelectWidget,
        choices=lambda: [(name, kind.label) for name, kind in KINDS.items()],
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "secret" in self.fields:
            self.fields["secret"].required = False
            # Customers are named after the slug, and known by their ids at one service.
            self.fields["slug"].disabled = self.fields["kind"].disabled = bool(self.instance.pk)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        kind = KINDS[data["kind"]]
        for key in set(bundles.OPTIONAL_KEYS) - set(kind.keys):
            data[key] = ""  # its box was hidden
        for key in {"secret", *kind.secret_labels}:
            data[key] = data[key] or f"{data['slug'][:90]}_{key}"
        self.check(data | {"agent": data["agent"].slug})
        return data

    def further_problems(self, item: Any) -> Iterable[Problem]:
        return bundles.problems(Connector(**self.cleaned_data))


@admin.register(Connector)
class ConnectorAdmin(ScopedAdmin):
    form = ConnectorForm
    fields = ["kind", "slug", "agent", "account", "sender", "url", "secret", "token"]
    list_display = ["slug", "kind", "agent"]
    search_fields = ["slug"]
    view_on_site = False

    @property
    def conditional_fields(self) -> dict[str, str]:
        """Each optional key is shown for the kinds that take it."""
        return {
            key: f"{json.dumps([name for name, kind in KINDS.items() if key in kind.keys])}.includes(kind)"
            for key in bundles.OPTIONAL_KEYS
        }

    def response_post_save_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        return redirect(obj)

    response_post_save_add = response_post_save_change
