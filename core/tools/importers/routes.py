from django.urls import path

from core.tools.importers import views

api_routes = [
    path("imports/mcp", views.FromMcp.as_view()),
    path("imports/openapi", views.FromOpenApi.as_view()),
]
pages = [path("tools/import/", views.import_page)]
