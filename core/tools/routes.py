from django.urls import path

from core.tools import api

api_routes = [
    path("tool-form/check", api.Check.as_view(), name="tool-form-check"),
    path("tool-form/try", api.Try.as_view(), name="tool-form-try"),
]
