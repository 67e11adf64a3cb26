from django.urls import path

from core.activity import api
from core.activity.sockets import RunSocket

api_routes = [
    path("runs", api.RunList.as_view(), name="run-list"),
    path("runs/<uuid:id>", api.RunDetail.as_view(), name="run-detail"),
    path("runs/<uuid:id>/events", api.RunEvents.as_view(), name="run-events"),
    path("runs/<uuid:id>/pause", api.Pause.as_view(), name="run-pause"),
    path("runs/<uuid:id>/resume", api.ResumeRun.as_view(), name="run-resume"),
    path("runs/<uuid:id>/cancel", api.Cancel.as_view(), name="run-cancel"),
    path("runs/<uuid:id>/answer", api.AnswerRun.as_view(), name="run-answer"),
]
sockets = [path("ws/runs/<uuid:id>", RunSocket.as_asgi(), name="run-socket")]
