from django.urls import path

from journeys.widget import public, views

pages = [
    path("widgets/", views.widget_page, name="widget-page"),
    path("widget/<str:slug>", public.look, name="widget"),
    path("widget/<str:slug>/sessions", public.begin, name="widget-sessions"),
    path("widget/<str:slug>/sign-out", public.sign_out, name="widget-sign-out"),
    path("widget/<str:slug>/messages", public.send, name="widget-messages"),
    path("widget/<str:slug>/rating", public.rate, name="widget-rating"),
    path("widget/<str:slug>/events", public.follow, name="widget-events"),
]
