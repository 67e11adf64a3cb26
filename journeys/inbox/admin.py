from typing import Any

from django.contrib import admin
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from core.access.principals import principal_of
from core.jsonutil import shorten
from core.pages.admin import LogAdmin, ScopedAdmin, status_badge
from journeys.inbox import erasure, search, transcripts
from journeys.models import Customer, Session

TONES = {Session.Mode.WAITING.value: "waiting", Session.Mode.OPERATOR.value: "active"}


class Erasable(ScopedAdmin):
    """Deleting is erasure: it lists sessions rather than every event, and admin's log keeps no name."""

    write_scope = "operate"
    actions = ["export_json", "export_csv"]

    def sessions_of(self, rows: Any) -> QuerySet[Session]:
        raise NotImplementedError

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return principal_of(request).can("operate")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        counts = {self.opts.verbose_name_plural: len(objs), _("sessions"): self.sessions_of(objs).count()}
        also = capfirst(_("their messages, calls and child runs, and rehearsals saved from them"))
        return [*map(str, objs[:100]), also], counts, set(), []

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        return []

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.model.objects.filter(pk=obj.pk))

    @admin.action(description=_("Export as JSON"))
    def export_json(self, request: HttpRequest, rows: QuerySet[Any]) -> HttpResponseBase:
        return transcripts.download(self.sessions_of(rows), "json")

    @admin.action(description=_("Export as CSV"))
    def export_csv(self, request: HttpRequest, rows: QuerySet[Any]) -> HttpResponseBase:
        return transcripts.download(self.sessions_of(rows), "csv")


@admin.register(Session)
class SessionAdmin(Erasable, LogAdmin):
    list_display = ["__str__", "badge", "last_message", "attention_needed", "rating", "created_at"]
    list_filter = ["mode", "trial", "agent", "rating", "created_at"]
    search_fields = ["customer"]
    search_help_text = _("Words in a message, a customer, or an id")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Session]:
        return search.summarised(super().get_queryset(request))

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        return search.search(queryset, search_term[:1000]), False

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        return redirect(reverse("inbox-page", query={"view": "all", "session": object_id}))

    def sessions_of(self, rows: Any) -> QuerySet[Session]:
        if isinstance(rows, QuerySet):
            return Session.objects.filter(pk__in=rows.values("pk"))
        return Session.objects.filter(pk=rows[0].pk)  # a row's own delete page gives a list of one

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Session]) -> None:
        erasure.erase_sessions(queryset.values_list("pk", flat=True), principal_of(request).label)

    @admin.display(description=_("mode"), ordering="mode")
    def badge(self, session: Session) -> str:
        if session.trial:
            return status_badge("", _("trial"))
        return status_badge(TONES.get(session.mode, ""), session.get_mode_display())

    @admin.display(description=_("last message"))
    def last_message(self, session: Any) -> str:
        return shorten(session.last["text"], 80) if session.last else ""

    @admin.display(description=_("needs attention"))
    def attention_needed(self, session: Session) -> str:
        return shorten(session.attention, 60)


@admin.register(Customer)
class CustomerAdmin(Erasable):
    list_display = ["name", "conversations"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Customer]:
        theirs = Session.objects.filter(customer=OuterRef("name"), trial=False).order_by().values("customer")
        count = Subquery(theirs.annotate(count=Count("pk")).values("count"))
        return super().get_queryset(request).annotate(session_count=count)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["name", "conversations"] if obj else []

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj:
            return ["name", "variables", "conversations"]
        return ["name", "variables"]

    def sessions_of(self, rows: Any) -> QuerySet[Session]:
        return Session.objects.filter(customer__in=[row.name for row in rows])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Customer]) -> None:
        for name in list(queryset.values_list("name", flat=True)):
            erasure.erase_customer(name, principal_of(request).label)

    @admin.display(description=_("sessions"))
    def conversations(self, customer: Any) -> str:
        url = reverse("inbox-page", query={"view": "all", "customer": customer.name})
        return format_html('<a class="r-link" href="{}">{}</a>', url, customer.session_count or 0)
