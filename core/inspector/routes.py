from django.urls import path

from core.inspector import api, views

api_routes = [
    path("runs/<uuid:id>/tree", api.Tree.as_view(), name="run-tree"),
    path("runs/<uuid:id>/calls", api.Calls.as_view(), name="run-calls"),
    path("runs/<uuid:id>/calls/<int:call>", api.CallDetail.as_view(), name="run-call"),
    path("runs/<uuid:id>/definition", api.RunDefinition.as_view(), name="run-definition"),
    path("runs/<uuid:id>/replay", api.Replay.as_view(), name="run-replay"),
    path("runs/<uuid:id>/fork", api.Fork.as_view(), name="run-fork"),
]
pages = [path("runs/<uuid:id>/", views.inspector, name="inspector")]
