from django.urls import path

from core.api.records import Router
from orchestration import views
from orchestration.api import tasks, workflows

router = Router()
router.register("lessons", tasks.Lessons)

api_routes = [
    path("tasks", tasks.Tasks.as_view(), name="task-list"),
    path("tasks/<uuid:id>", tasks.TaskDetail.as_view(), name="task-detail"),
    path("tasks/<uuid:id>/history", tasks.TaskHistory.as_view(), name="task-history"),
    path("tasks/<uuid:id>/plans/<int:version>", tasks.PlanDetail.as_view(), name="task-plan"),
    path("tasks/<uuid:id>/download", tasks.Download.as_view(), name="task-download"),
    path("tasks/<uuid:id>/workflow", workflows.SaveWorkflow.as_view(), name="task-workflow"),
    path("task-settings", tasks.Defaults.as_view(), name="task-settings"),
    path("workflow-checks", workflows.CheckWorkflow.as_view(), name="workflow-check"),
    path("workflows/<str:key>/schedule", workflows.WorkflowSchedule.as_view(), name="workflow-schedule"),
    *router.urls,
]
pages = [
    path("tasks/", views.start, name="tasks-page"),
    path("tasks/<uuid:id>/", views.watch, name="task-page"),
]
