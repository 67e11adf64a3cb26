from django.urls import path

from core.api.plain_routes import JSON, REFUSALS, PlainRoute, Reply
from journeys.connectors import api, inbound, views
from journeys.connectors.kinds.webhook import Posted
from journeys.connectors.replies import Received, SlackChallenge, TelegramAnswer

DELIVERIES = "connectors/<str:slug>/deliveries"

api_routes = [
    path("connectors/<str:slug>/test", api.Test.as_view(), name="connector-test"),
    path("connectors/<str:slug>/register", api.Register.as_view(), name="connector-register"),
    path("connectors/<str:slug>/sessions", api.Sessions.as_view(), name="connector-sessions"),
    path(DELIVERIES, api.Deliveries.as_view(), name="connector-deliveries"),
    path(f"{DELIVERIES}/<int:pk>/retry", api.Retry.as_view(), name="connector-delivery-retry"),
    path(f"{DELIVERIES}/<int:pk>/cancel", api.Cancel.as_view(), name="connector-delivery-cancel"),
]
pages = [
    path("connectors/", views.list_page, name="connector-list"),
    path("connectors/<str:slug>", inbound.receive, name="connector-inbound"),
    path("connectors/<str:slug>/setup/", views.setup_page, name="connector-setup"),
]
plain_routes = [
    PlainRoute(
        "connectors_receive",
        "POST",
        "/connectors/{slug}",
        "Where a service delivers, signed in its own way. The body shown is a webhook's, which is signed in the "
        "Standard Webhooks format. Slack, Telegram and Twilio send their own.",
        {
            "200": Reply(
                "It is stored, and answered later. Twilio gets XML, and Slack and Telegram mostly no body.",
                {JSON: (Received, SlackChallenge, TelegramAnswer), "text/xml": (str,)},
            ),
            **REFUSALS,
        },
        body=Posted,
    )
]
