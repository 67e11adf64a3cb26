from django.urls import path

from core.api.records import Router
from core.llm import api, views

router = Router()
router.register("providers", api.Providers)
router.register("models", api.Models)

api_routes = [
    *router.urls,
    path("models/<int:pk>/test", api.TestModel.as_view(), name="model-test"),
]
pages = [path("setup/", views.setup, name="setup")]
