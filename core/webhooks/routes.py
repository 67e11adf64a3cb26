from django.urls import path

from core.api.records import Router
from core.webhooks import api

router = Router()
router.register("webhooks", api.Webhooks)

api_routes = [
    *router.urls,
    path("webhooks/<int:pk>/deliveries", api.Deliveries.as_view(), name="webhook-deliveries"),
    path(
        "webhooks/<int:webhook>/deliveries/<uuid:id>/retry",
        api.Retry.as_view(),
        name="webhook-delivery-retry",
    ),
]
