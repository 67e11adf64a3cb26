from django.urls import path

from core.dashboard import views

api_routes = [path("dashboard", views.Overview.as_view(), name="dashboard")]
pages = [path("", views.home, name="home")]
