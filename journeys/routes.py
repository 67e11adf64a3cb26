from django.urls import path

from journeys import api, views

api_routes = [
    path("sessions", api.Sessions.as_view(), name="session-list"),
    path("sessions/<uuid:id>", api.SessionDetail.as_view(), name="session-detail"),
    path("sessions/<uuid:id>/messages", api.Messages.as_view(), name="session-messages"),
    path("sessions/<uuid:id>/skip", api.SkipWait.as_view(), name="session-skip"),
    path("sessions/<uuid:id>/takeover", api.TakeOver.as_view(), name="session-takeover"),
    path("sessions/<uuid:id>/replies", api.Replies.as_view(), name="session-replies"),
    path("sessions/<uuid:id>/handback", api.HandBack.as_view(), name="session-handback"),
]
pages = [
    path("chat/", views.chat, name="chat-page"),
    path("chat/sessions/<uuid:id>/", views.chat, name="session-page"),
    path("chat/<str:slug>/", views.chat, name="agent-chat-page"),
]
