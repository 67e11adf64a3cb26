from django.urls import path

from journeys.openai_api import api

pages = [
    path("v1/models", api.Models.as_view()),
    path("v1/models/<str:slug>", api.Model.as_view()),
    path("v1/chat/completions", api.Completions.as_view()),
]
