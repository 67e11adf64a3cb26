"""A base's settings. Its documents have a page of their own."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from core.knowledge import documents
from core.knowledge.models import Document, KnowledgeBase
from core.knowledge.schema import KnowledgeShape
from core.pages.admin import ScopedAdmin
from core.pages.schema_form import SchemaForm


class KnowledgeBaseForm(SchemaForm):
    shape = KnowledgeShape

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            self.check({"slug": self.instance.slug, **self.cleaned_data})
        return self.cleaned_data


@admin.register(KnowledgeBase)
class KnowledgeBaseAdmin(ScopedAdmin):
    form = KnowledgeBaseForm
    fields = ["name", "slug", "refresh_hours"]
    list_display = ["slug", "name"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["slug"] if obj else []  # agents and tools know it by that

    def save_model(self, request: HttpRequest, obj: KnowledgeBase, form: Any, change: bool) -> None:
        # The other columns belong to the indexing run, which may have changed them since the row was read.
        obj.save(update_fields=["name", "refresh_hours"] if change else None)

    def view_on_site(self, obj: KnowledgeBase) -> str:
        return reverse("knowledge-base", args=[obj.slug])

    def response_post_save_add(self, request: HttpRequest, obj: KnowledgeBase) -> HttpResponse:
        return redirect(self.view_on_site(obj))

    response_post_save_change = response_post_save_add

    def delete_queryset(self, request: HttpRequest, queryset: Any) -> None:
        for base in queryset:  # one by one, since each takes its lock
            base.delete()

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every passage."""
        counts = {Document._meta.verbose_name_plural: sum(documents.listed(base).count() for base in objs)}
        return [str(base) for base in objs], counts, set(), []
