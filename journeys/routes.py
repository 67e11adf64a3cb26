from django.urls import path

from journeys import api, views

api_routes = [
    path("sessions", api.Sessions.as_view()),
    path("sessions/<uuid:id>", api.SessionDetail.as_view()),
    path("sessions/<uuid:id>/messages", api.Messages.as_view()),
    path("sessions/<uuid:id>/skip", api.SkipWait.as_view(), name="session-skip"),
    path("sessions/<uuid:id>/takeover", api.TakeOver.as_view()),
    path("sessions/<uuid:id>/replies", api.Replies.as_view()),
    path("sessions/<uuid:id>/handback", api.HandBack.as_view()),
]
pages = [
    path("chat/", views.chat),
    path("chat/sessions/<uuid:id>/", views.chat),
    path("chat/<str:slug>/", views.chat),
]
