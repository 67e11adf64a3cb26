from django.urls import path

from core.bundles import views

api_routes = [path("bundles/preview", views.Preview.as_view(), name="bundle-preview")]
pages = [
    path("bundles/", views.bundles_page, name="bundles-page"),
    path("bundles/export/", views.export, name="bundle-export"),
]
