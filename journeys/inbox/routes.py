from django.urls import path

from journeys.inbox import api, views
from journeys.inbox import sockets as live

api_routes = [
    path("inbox", api.Inbox.as_view()),
    path("inbox/<uuid:id>", api.InboxEntry.as_view()),
    path("transcripts", api.Transcripts.as_view()),
    path("sessions/<uuid:id>/resolve", api.Resolve.as_view()),
    path("sessions/<uuid:id>/erase", api.EraseSession.as_view()),
    path("customers", api.Customers.as_view()),
    path("customers/<path:name>", api.OneCustomer.as_view()),
]
pages = [path("inbox/", views.inbox_page)]
sockets = [path("ws/inbox", live.InboxSocket.as_asgi())]
