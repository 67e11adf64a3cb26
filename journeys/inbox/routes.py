from django.urls import path

from journeys.inbox import api, views
from journeys.inbox import sockets as live

api_routes = [
    path("inbox", api.Inbox.as_view(), name="inbox-list"),
    path("inbox/<uuid:id>", api.InboxEntry.as_view(), name="inbox-entry"),
    path("transcripts", api.Transcripts.as_view(), name="transcripts"),
    path("insights", api.Insights.as_view(), name="insights"),
    path("sessions/<uuid:id>/rating", api.Rate.as_view(), name="session-rating"),
    path("sessions/<uuid:id>/resolve", api.Resolve.as_view(), name="session-resolve"),
    path("sessions/<uuid:id>/erase", api.EraseSession.as_view(), name="session-erase"),
    path("customers", api.Customers.as_view(), name="customer-list"),
    path("customers/<path:name>", api.OneCustomer.as_view(), name="customer"),
]
pages = [
    path("inbox/", views.inbox_page, name="inbox-page"),
    path("insights/", views.insights_page, name="insights-page"),
]
sockets = [path("ws/inbox", live.InboxSocket.as_asgi(), name="inbox-socket")]
