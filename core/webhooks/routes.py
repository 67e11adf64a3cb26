from django.urls import path

from core.api.records import record_routes
from core.webhooks import api

api_routes = [
    *record_routes("webhooks", api.WebhookSerializer, read="admin", write="admin"),
    path("webhooks/<int:pk>/deliveries", api.Deliveries.as_view(), name="webhook-deliveries"),
    path("webhooks/<int:pk>/deliveries/<uuid:id>/retry", api.Retry.as_view(), name="webhook-delivery-retry"),
]
