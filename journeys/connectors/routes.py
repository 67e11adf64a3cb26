from django.urls import path

from journeys.connectors import api, inbound, views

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
