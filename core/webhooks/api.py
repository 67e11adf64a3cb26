from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.params import PAGED, paged
from core.api.records import CheckedSerializer, SealedText
from core.api.views import ApiView
from core.webhooks.models import EVENTS, Delivery, Webhook
from core.webhooks.outbox import send_again


class WebhookSerializer(CheckedSerializer):
    secret = SealedText(required=False, help_text="If left out, one is made and shown once, in the reply.")
    events = serializers.ListField(child=serializers.ChoiceField(list(EVENTS)), required=False)
    made = ""

    class Meta:
        model = Webhook
        fields = ["id", "url", "description", "secret", "events", "child_runs", "active"]

    def create(self, validated_data: dict[str, Any]) -> Webhook:
        webhook = Webhook(**validated_data)
        self.made = webhook.ensure_secret()
        webhook.save()
        return webhook

    def to_representation(self, instance: Webhook) -> dict[str, Any]:
        return super().to_representation(instance) | ({"secret": self.made} if self.made else {})


def describe(delivery: Delivery) -> dict[str, Any]:
    names = ("id", "event", "status", "attempts", "due_at", "error", "created_at", "payload")
    return {name: getattr(delivery, name) for name in names}


class Deliveries(ApiView):
    read_scope = "admin"

    @extend_schema(parameters=PAGED, responses=dict)
    def get(self, request: Request, pk: int) -> Response:
        """What was sent to a webhook, the newest first."""
        return paged(request, get_object_or_404(Webhook, pk=pk).deliveries.order_by("-created_at"), describe)


class Retry(ApiView):
    @extend_schema(request=None, responses={202: dict})
    def post(self, request: Request, pk: int, id: UUID) -> Response:
        """Send a delivery again, under the same id."""
        delivery = Delivery.objects.filter(webhook_id=pk, id=id)
        send_again(delivery)
        return Response(describe(get_object_or_404(delivery)), status=202)
