from django.urls import path

from core.knowledge import api, views

api_routes = [
    path("knowledge/<str:slug>/status", api.StatusView.as_view(), name="knowledge-status"),
    path("knowledge/<str:slug>/documents", api.DocumentsView.as_view(), name="knowledge-documents"),
    path("knowledge/<str:slug>/documents/<path:id>", api.DocumentView.as_view(), name="knowledge-document"),
    path("knowledge/<str:slug>/passages", api.PassagesView.as_view(), name="knowledge-passages"),
    path("knowledge/<str:slug>/refresh", api.RefreshView.as_view(), name="knowledge-refresh"),
    path("knowledge/<str:slug>/search", api.SearchView.as_view(), name="knowledge-search"),
    path("unanswered", api.QuestionsView.as_view(), name="unanswered-list"),
    path("unanswered/<uuid:id>", api.QuestionView.as_view(), name="unanswered-question"),
    path("unanswered/<uuid:id>/answer", api.AnswerView.as_view(), name="unanswered-answer"),
]
pages = [
    path("knowledge/", views.bases_page, name="knowledge-bases"),
    path("knowledge/<str:slug>/", views.base_page, name="knowledge-base"),
    path("unanswered/", views.unanswered_page, name="unanswered"),
]
