from django.urls import path

from agents import api, views

api_routes = [
    path("teams/<str:slug>/runs", api.StartTeam.as_view()),
    path("teams/<str:slug>/diagram", api.TeamDiagram.as_view()),
    path("runs/<uuid:id>/messages", api.Messages.as_view()),
    path("runs/<uuid:id>/retry", api.Retry.as_view()),
    path("runs/<uuid:id>/artifacts", api.ArtifactList.as_view()),
    path("runs/<uuid:id>/artifacts.zip", api.ArtifactZip.as_view()),
    path("runs/<uuid:id>/artifacts/<path:path>", api.ArtifactDetail.as_view()),
]
pages = [path("teams/", views.teams), path("teams/runs/<uuid:id>/", views.run)]
