from django.urls import path

from core.bundles import views

api_routes = [path("bundles/preview", views.Preview.as_view(), name="bundle-preview")]
