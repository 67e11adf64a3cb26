from datetime import datetime
from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import JsonValue
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from core.api.paging import ListView
from core.api.records import CheckedSerializer, RecordViewSet, SecretText
from core.api.views import ApiView
from core.webhooks.models import EVENTS, Delivery, Webhook
from core.webhooks.outbox import send_again


class WebhookSerializer(CheckedSerializer):
    secret = SecretText(required=False, help_text="If left out, one is made and shown once, in the reply.")
    events = serializers.ListField(child=serializers.ChoiceField(list(EVENTS)), required=False)
    new_secret = ""

    class Meta:
        model = Webhook
        fields = ["id", "url", "description", "secret", "events", "child_runs", "active"]

    def create(self, validated_data: dict[str, Any]) -> Webhook:
        webhook = Webhook(**validated_data)
        self.new_secret = webhook.ensure_secret()
        webhook.save()
        return webhook

    def to_representation(self, instance: Webhook) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if self.new_secret:
            shown["secret"] = self.new_secret
        return shown


class Webhooks(RecordViewSet):
    """Addresses that are told when something happens to a run."""

    queryset = Webhook.objects.order_by("pk")
    serializer_class = WebhookSerializer
    read_scope = "admin"
    shown_once = "secret"


class WebhookDelivery(TypedDict):
    id: UUID
    event: str
    status: str
    attempts: int
    due_at: datetime | None
    error: str
    created_at: datetime
    payload: dict[str, JsonValue]


def describe(delivery: Delivery) -> WebhookDelivery:
    return {
        "id": delivery.id,
        "event": delivery.event,
        "status": delivery.status,
        "attempts": delivery.attempts,
        "due_at": delivery.due_at,
        "error": delivery.error,
        "created_at": delivery.created_at,
        "payload": delivery.payload,
    }


class Deliveries(ListView):
    read_scope = "admin"

    @extend_schema(operation_id="webhooks_deliveries_retrieve", responses=WebhookDelivery)
    def get(self, request: Request, pk: int) -> Response:
        """What was sent to a webhook, the newest first."""
        webhook = get_object_or_404(Webhook, pk=pk)
        return self.page(webhook.deliveries.order_by("-created_at"), describe)


class Retry(ApiView):
    @extend_schema(request=None, responses={202: WebhookDelivery})
    def post(self, request: Request, webhook: int, id: UUID) -> Response:
        """Send a delivery again, under the same id."""
        delivery = Delivery.objects.filter(webhook_id=webhook, id=id)
        send_again(delivery)
        return Response(describe(get_object_or_404(delivery)), status=202)
