from django.urls import path

from journeys.widget import public, views

pages = [
    path("widgets/", views.widget_page),
    path("widget/<str:slug>", public.look),
    path("widget/<str:slug>/sessions", public.begin),
    path("widget/<str:slug>/sign-out", public.sign_out, name="widget-sign-out"),
    path("widget/<str:slug>/messages", public.send),
    path("widget/<str:slug>/rating", public.rate, name="widget-rating"),
    path("widget/<str:slug>/events", public.follow),
]
