"""Bases for admin screens, whose permissions are scopes."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from unfold.admin import StackedInline
from unfold.paginator import InfinitePaginator

from core.access.principals import principal_of
from core.access.vault import SealedField
from core.pages.in_use import InUseAdmin

BACK = "_back"  # in a link to a form: the page to return to after saving or deleting


def _way_back(request: HttpRequest) -> str:
    path = request.GET.get(BACK, "")
    is_ours = path.startswith("/") and url_has_allowed_host_and_scheme(path, allowed_hosts=None)
    return path if is_ours else ""


class Scoped:
    """Answers admin's permission checks from the person's scopes."""

    read_scope = "read"
    write_scope = "author"

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return principal_of(request).can(self.read_scope)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return principal_of(request).can(self.write_scope)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return principal_of(request).can(self.write_scope)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return principal_of(request).can(self.write_scope)


class ScopedAdmin(Scoped, InUseAdmin):
    """Something that people write."""

    warn_unsaved_form = True

    def get_preserved_filters(self, request: HttpRequest) -> str:
        """Admin adds these to each link and redirect of a form, and in the end to the list's address."""
        if back := _way_back(request):
            return urlencode({BACK: back})
        return super().get_preserved_filters(request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if back := _way_back(request):
            return HttpResponseRedirect(back)
        return super().changelist_view(request, extra_context)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """The theme's Delete link drops the preserved filters, so the way back is taken from the form's address."""
        form_query = QueryDict(request.headers.get("Referer", "").partition("?")[2])
        if request.method == "GET" and not request.GET and BACK in form_query:
            return HttpResponseRedirect("?" + urlencode({BACK: form_query[BACK]}))
        return super().delete_view(request, object_id, extra_context)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        names = super().get_fields(request, obj)
        if self.has_change_permission(request, obj):
            return names
        # A read-only form would print the encrypted text.
        sealed = {field.name for field in self.opts.fields if isinstance(field, SealedField)}
        return [name for name in names if name not in sealed]

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Whoever may delete a record may delete what belongs to it."""
        deleted, counts, _, protected = super().get_deleted_objects(objs, request)
        return deleted, counts, set(), protected


class ScopedInline(Scoped, StackedInline):
    extra = 0


class LogAdmin(ScopedAdmin):
    """Something that the engine writes: read-only, and never counted, since there may be millions."""

    paginator = InfinitePaginator
    show_full_result_count = False
    list_per_page = 50

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_operate_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return principal_of(request).can("operate")


def pretty(value: Any) -> str:
    if value is None:
        return "-"
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False, indent=2)
    return format_html('<pre class="r-pre">{}</pre>', value)


def status_badge(status: str, label: Any = None) -> str:
    return format_html('<span class="r-badge {}">{}</span>', status, label or status)
