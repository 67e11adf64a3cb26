from django.urls import path

from core.api.records import record_routes
from core.llm import api, views

api_routes = [
    *record_routes("providers", api.ProviderSerializer, write="admin"),
    *record_routes("models", api.ModelSerializer, write="admin"),
    path("models/<int:pk>/test", api.TestModel.as_view(), name="model-test"),
]
pages = [path("setup/", views.setup, name="setup")]
