from django.urls import path

from core.api.records import record_routes
from orchestration import api
from orchestration.views import start, watch

api_routes = [
    path("tasks", api.Tasks.as_view()),
    path("tasks/<uuid:id>", api.TaskDetail.as_view()),
    path("tasks/<uuid:id>/history", api.TaskHistory.as_view()),
    path("tasks/<uuid:id>/plans/<int:version>", api.PlanDetail.as_view()),
    path("tasks/<uuid:id>/workflow", api.SaveWorkflow.as_view()),
    path("task-settings", api.Defaults.as_view()),
    *record_routes("lessons", api.LessonSerializer),
]
pages = [path("tasks/", start), path("tasks/<uuid:id>/", watch)]
