"""Starting workflows on time. Every worker looks, and the one that moves a schedule's row on starts the run."""

import logging
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from core import fast_sql
from core.db import UNAVAILABLE
from core.errors import Refusal
from core.runs import control
from core.runs.kinds import Launch
from orchestration.models import Schedule
from orchestration.runs import launch_workflow

log = logging.getLogger(__name__)
OWNER = "schedule"
LOOK_SECONDS = 1.0
MAX_LAG = timedelta(seconds=30)


class Scheduler:
    def __init__(self) -> None:
        self.looked_at: datetime | None = None

    def start_due(self) -> None:
        now = timezone.now()
        # A time that came while this worker was looking is owed its run, even if the next has come too.
        # Times that passed with nobody looking get one run between them.
        watched_from = now
        if self.looked_at is not None and now - self.looked_at < MAX_LAG:
            watched_from = self.looked_at
        self.looked_at = now
        if not fast_sql.exists(Schedule, next_at__lte=now):  # as at nearly every look
            return
        while due := list(Schedule.objects.filter(next_at__lte=now).select_related("workflow")):
            for schedule in due:
                assert schedule.next_at
                _start(schedule, following=schedule.next_at if schedule.next_at > watched_from else now)


def _start(schedule: Schedule, following: datetime) -> None:
    """The next run is the first after `following`."""
    workflow = schedule.workflow
    launch: Launch | None = None
    error = ""
    try:
        launch = launch_workflow(workflow.slug, (workflow.schedule or {}).get("inputs", {}))
    except UNAVAILABLE:
        raise
    except Exception as problem:  # one broken workflow must not hold up the others
        error = problem.message if isinstance(problem, Refusal) else repr(problem)
    unchanged = Schedule.objects.filter(pk=schedule.pk, next_at=schedule.next_at)
    with transaction.atomic():
        if not unchanged.update(
            next_at=schedule.time_after(following), last_at=timezone.now(), last_error=error
        ):
            return  # another worker was first, or the schedule was edited
        run = control.start(launch, owner=OWNER) if launch else None
        Schedule.objects.filter(pk=schedule.pk).update(last_run=run)
    if error:
        log.warning("The scheduled workflow %s could not start: %s", workflow.slug, error)
