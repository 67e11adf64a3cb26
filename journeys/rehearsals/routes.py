from django.urls import path

from journeys.rehearsals import api, views

api_routes = [
    path("sessions/<uuid:id>/rehearsal", api.SaveRehearsal.as_view(), name="session-rehearsal"),
    path("agents/<str:slug>/rehearse", api.Rehearse.as_view(), name="agent-rehearse"),
    path("agents/<str:slug>/simulations", api.Simulate.as_view(), name="agent-simulations"),
    path("rehearsals/<str:slug>/accept", api.Accept.as_view(), name="rehearsal-accept"),
]
pages = [
    path("rehearsals/", views.rehearsals_page, name="rehearsals-page"),
    path("simulations/", views.simulations_page, name="simulations-page"),
    path("simulations/<uuid:id>/", views.simulation_page, name="simulation-page"),
]
