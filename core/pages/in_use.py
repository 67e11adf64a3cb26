"""Before a record is renamed or deleted in admin, what uses it is listed."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import messages
from django.db import models
from django.http import HttpRequest
from django.urls import NoReverseMatch, reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext as _
from unfold.admin import ModelAdmin

from core.bundles import usage

RENAME_ANYWAY = "_rename_anyway"
MOST_LISTED = 20


def _link(row: models.Model) -> str:
    meta = row._meta
    try:
        url = reverse(f"admin:{meta.app_label}_{meta.model_name}_change", args=[row.pk])
    except NoReverseMatch:
        return format_html("{} {}", meta.verbose_name, row)
    return format_html('{} <a class="r-link" href="{}">{}</a>', meta.verbose_name, url, row)


def _listed(rows: list[models.Model]) -> str:
    links = [_link(row) for row in rows[:MOST_LISTED]]
    if len(rows) > MOST_LISTED:
        links.append(_("and %(count)s more") % {"count": len(rows) - MOST_LISTED})
    return format_html_join(", ", "{}", ((link,) for link in links))


def _rename_warning(users: list[models.Model]) -> str:
    return format_html(
        '{} {}. <label class="r-row"><input type="checkbox" name="{}"> {}</label>',
        _("These use it, and may stop working under a new name:"),
        _listed(users),
        RENAME_ANYWAY,
        _("Rename it anyway"),
    )


class InUseAdmin(ModelAdmin):
    """It only warns: a leaked secret, say, has to go whoever uses it."""

    def names_of(self, row: Any) -> set[str]:
        """How bundles' items name the row and what is deleted with it, as `section/key`."""
        return usage.names_of(row)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        if obj is None or request.method != "POST" or RENAME_ANYWAY in request.POST:
            return super().get_form(request, obj, change, **kwargs)
        names_of = self.names_of
        before = names_of(obj)

        class Checked(forms.ModelForm):
            def _post_clean(self) -> None:
                super()._post_clean()  # type: ignore[misc]
                if self.errors:
                    return
                lost = before - names_of(self.instance)
                if users := list(usage.users_of(lost)):
                    self.add_error(None, _rename_warning(users))

        own: Any = kwargs.get("form", self.form)
        if own is forms.ModelForm:
            kwargs["form"] = Checked
        else:
            metaclass = type(own)
            kwargs["form"] = metaclass(own.__name__, (own, Checked), {})
        return super().get_form(request, obj, change, **kwargs)

    def get_deleted_objects(self, objs: Iterable[Any], request: HttpRequest) -> Any:
        if not request.POST.get("post"):  # not yet confirmed
            self.warn_of_deleting(request, list(objs))
        return super().get_deleted_objects(objs, request)

    def warn_of_deleting(self, request: HttpRequest, rows: list[Any]) -> None:
        names = {name for row in rows for name in self.names_of(row)}
        if users := [user for user in usage.users_of(names) if user not in rows]:
            lead = _("These use it, and may stop working without it:")
            messages.warning(request, format_html("{} {}.", lead, _listed(users)))
