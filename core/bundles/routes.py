from django.urls import path

from core.bundles import views

api_routes = [path("bundles/preview", views.Preview.as_view())]
pages = [path("bundles/", views.bundles_page), path("bundles/export/", views.export)]
