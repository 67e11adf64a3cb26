from django.urls import path

from agents import api, views

api_routes = [
    path("teams/<str:slug>/runs", api.StartTeam.as_view(), name="team-runs"),
    path("teams/<str:slug>/diagram", api.TeamDiagram.as_view(), name="team-diagram"),
    path("runs/<uuid:id>/messages", api.Messages.as_view(), name="team-run-messages"),
    path("runs/<uuid:id>/retry", api.Retry.as_view(), name="team-run-retry"),
    path("runs/<uuid:id>/artifacts", api.ArtifactList.as_view(), name="artifact-list"),
    path("runs/<uuid:id>/artifacts.zip", api.ArtifactZip.as_view(), name="artifact-zip"),
    path("runs/<uuid:id>/artifacts/<path:path>", api.ArtifactDetail.as_view(), name="artifact-detail"),
]
pages = [
    path("teams/", views.teams, name="teams-page"),
    path("teams/runs/<uuid:id>/", views.run, name="team-run-page"),
]
