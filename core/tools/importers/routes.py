from django.urls import path

from core.tools.importers import views

api_routes = [
    path("imports/mcp", views.FromMcp.as_view(), name="import-mcp"),
    path("imports/openapi", views.FromOpenApi.as_view(), name="import-openapi"),
]
pages = [path("tools/import/", views.import_page, name="import-tools")]
