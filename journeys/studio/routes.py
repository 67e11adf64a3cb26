from django.urls import path

from journeys.studio import api, workbench

JOURNEY = "agents/<str:agent>/journeys/<str:slug>"

api_routes = [
    path("agents/<str:agent>/journeys", api.Journeys.as_view(), name="journey-list"),
    path(f"{JOURNEY}/draft", api.JourneyDraft.as_view(), name="journey-draft"),
    path(f"{JOURNEY}/check", api.Check.as_view(), name="journey-check"),
    path(f"{JOURNEY}/publish", api.Publish.as_view(), name="journey-publish"),
    path(f"{JOURNEY}/withdraw", api.Withdraw.as_view(), name="journey-withdraw"),
    path(f"{JOURNEY}/rollback", api.RollBack.as_view(), name="journey-rollback"),
    path(f"{JOURNEY}/versions", api.Versions.as_view(), name="journey-versions"),
    path(f"{JOURNEY}/versions/<int:number>", api.VersionDetail.as_view(), name="journey-version"),
    path(f"{JOURNEY}/diff", api.Diff.as_view(), name="journey-diff"),
    path(f"{JOURNEY}/palette", workbench.Palette.as_view(), name="journey-palette"),
    path(f"{JOURNEY}/trials", workbench.Trials.as_view(), name="journey-trials"),
    path(f"{JOURNEY}/describe", workbench.Describe.as_view(), name="journey-describe"),
    path(f"{JOURNEY}/analytics", workbench.Analytics.as_view(), name="journey-analytics"),
    path(f"{JOURNEY}/analytics/dismiss", workbench.Dismiss.as_view(), name="journey-dismiss"),
    path("sessions/<uuid:id>/turns/<uuid:message>", workbench.TurnDetail.as_view(), name="session-turn"),
]
