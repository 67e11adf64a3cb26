from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget as Checkboxes

from core.access.principals import principal_of
from core.pages.admin import LogAdmin, ScopedAdmin, pretty, status_badge
from core.webhooks.models import EVENTS, Delivery, Webhook
from core.webhooks.outbox import send_again


class WebhookForm(forms.ModelForm):
    events = forms.MultipleChoiceField(
        label=_("Events"),
        required=False,
        widget=Checkboxes,
        choices=list(EVENTS.items()),
        help_text=_("Choose none to be told of all."),
    )


@admin.register(Webhook)
class WebhookAdmin(ScopedAdmin):
    read_scope = write_scope = "admin"
    form = WebhookForm
    fields = ["url", "description", "events", "child_runs", "secret", "active"]
    list_display = ["url", "description", "active", "latest"]
    search_fields = ["url", "description"]

    @admin.display(description=_("deliveries"))
    def latest(self, webhook: Webhook) -> str:
        last = webhook.deliveries.defer("payload").order_by("-created_at").first()
        badge = status_badge(last.status, last.get_status_display()) if last else ""
        url = reverse("admin:webhooks_delivery_changelist", query={"webhook": webhook.pk})
        return format_html('<a class="r-link" href="{}">{}</a> {}', url, _("See them"), badge)

    def save_model(self, request: HttpRequest, obj: Webhook, form: Any, change: bool) -> None:
        if made := obj.ensure_secret():
            text = _("Copy the signing secret now; it is not shown again:")
            self.message_user(request, format_html("{} <code>{}</code>", text, made), "warning")
        super().save_model(request, obj, form, change)


@admin.register(Delivery)
class DeliveryAdmin(LogAdmin):
    read_scope = "admin"
    list_display = ["created_at", "webhook", "event", "badge", "attempts", "due_at", "error"]
    list_filter = ["status"]
    search_fields = ["event", "error"]
    ordering = ["-created_at"]
    fields = ["webhook", "run", "event", "badge", "attempts", "due_at", "error", "sent", "created_at"]
    actions = ["retry"]

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return principal_of(request).can("admin")

    @admin.display(description=_("status"))
    def badge(self, delivery: Delivery) -> str:
        return status_badge(delivery.status, delivery.get_status_display())

    @admin.display(description=_("payload"))
    def sent(self, delivery: Delivery) -> str:
        return pretty(delivery.payload)

    @admin.action(description=_("Send again"), permissions=["retry"])
    def retry(self, request: HttpRequest, deliveries: QuerySet[Delivery]) -> None:
        self.message_user(request, _("Deliveries queued: %s.") % send_again(deliveries))
