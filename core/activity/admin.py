from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from core.access.principals import principal_of
from core.errors import Conflict
from core.pages.admin import LogAdmin, pretty, status_badge
from core.runs import control, redaction
from core.runs.kinds import page_of
from core.runs.models import Call, Event, Run


@admin.register(Run)
class RunAdmin(LogAdmin):
    list_display = ["__str__", "kind", "subject", "badge", "llm_calls", "total_tokens", "created_at"]
    list_filter = ["status"]
    search_fields = ["title", "subject", "id"]
    ordering = ["-created_at"]
    fields = ["title", "kind", "subject", "badge", "links", "owner", "error", "outcome", "llm_calls", "tool_calls",
              "total_tokens", "spent", "budget_tokens", "budget_cost", "created_at", "updated_at"]  # fmt: skip
    actions = ["pause", "resume", "cancel"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return super().get_queryset(request).defer("state")

    @admin.display(description=_("status"), ordering="status")
    def badge(self, run: Run) -> str:
        return status_badge(run.status, run.get_status_display())

    @admin.display(description=_("result"))
    def outcome(self, run: Run) -> str:
        return pretty(run.result)

    @admin.display(description=_("cost"))
    def spent(self, run: Run) -> Any:
        return _("unknown") if run.cost is None else f"{run.cost:.4f}"

    @admin.display(description=_("see"))
    def links(self, run: Run) -> str:
        links = [
            (page_of(run), _("Live page")),
            (reverse("admin:runs_event_changelist", query={"run": run.id}), _("Events")),
            (reverse("admin:runs_call_changelist", query={"run": run.id}), _("Calls")),
        ]
        return format_html_join(" · ", '<a class="r-link" href="{}">{}</a>', links)

    def _apply(self, request: HttpRequest, runs: QuerySet[Run], action: Any) -> None:
        for run in runs:
            try:
                action(run.id)
            except Conflict as error:
                self.message_user(request, f"{run}: {error.message}", "warning")

    @admin.action(description=_("Pause"), permissions=["operate"])
    def pause(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        self._apply(request, runs, control.pause)

    @admin.action(description=_("Resume"), permissions=["operate"])
    def resume(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        self._apply(request, runs, control.resume)

    @admin.action(description=_("Cancel"), permissions=["operate"])
    def cancel(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        self._apply(request, runs, control.cancel)


@admin.register(Event)
class EventAdmin(LogAdmin):
    list_display = ["created_at", "run", "offset", "kind", "source", "summary"]
    list_select_related = ["run"]
    search_fields = ["data"]
    ordering = ["-created_at"]
    fields = ["run", "offset", "kind", "source", "content", "correlation_id", "created_at"]
    actions = ["redact"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Event]:
        return super().get_queryset(request).defer("run__state", "run__result")

    @admin.display(description=_("summary"))
    def summary(self, event: Event) -> str:
        gist = event.data.get("text") or event.data.get("tool_name") or event.data.get("status") or ""
        return str(gist)[:120]

    @admin.display(description=_("data"))
    def content(self, event: Event) -> str:
        return pretty(event.data)

    @admin.action(description=_("Redact the text"), permissions=["operate"])
    def redact(self, request: HttpRequest, events: QuerySet[Event]) -> None:
        for event in events:
            redaction.redact(event, principal_of(request).label)
            self.log_change(request, event, "Redacted")
        self.message_user(request, _("The text is gone. The events keep their place in the log."))


@admin.register(Call)
class CallAdmin(LogAdmin):
    list_display = ["created_at", "kind", "name", "purpose", "badge", "tokens", "duration", "error"]
    list_filter = ["status"]
    search_fields = ["name", "error"]
    ordering = ["-created_at"]
    fields = ["run", "kind", "name", "purpose", "badge", "error", "sent", "received", "prompt_tokens",
              "completion_tokens", "cost", "duration", "created_at"]  # fmt: skip

    @admin.display(description=_("status"))
    def badge(self, call: Call) -> str:
        return status_badge(call.status, call.get_status_display())

    @admin.display(description=_("duration"), ordering="seconds")
    def duration(self, call: Call) -> str:
        return f"{call.seconds:.2f} s"

    @admin.display(description=_("request"))
    def sent(self, call: Call) -> str:
        return pretty(call.request)

    @admin.display(description=_("response"))
    def received(self, call: Call) -> str:
        return pretty(call.response)
