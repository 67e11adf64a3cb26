from django.urls import path

from journeys.rehearsals import api, views

api_routes = [
    path("sessions/<uuid:id>/rehearsal", api.SaveRehearsal.as_view()),
    path("agents/<str:slug>/rehearse", api.Rehearse.as_view()),
    path("agents/<str:slug>/simulations", api.Simulate.as_view()),
    path("rehearsals/<str:slug>/accept", api.Accept.as_view()),
]
pages = [
    path("rehearsals/", views.rehearsals_page),
    path("simulations/", views.simulations_page),
    path("simulations/<uuid:id>/", views.simulation_page),
]
