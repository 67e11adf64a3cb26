from typing import Any

from django.db import transaction
from django.dispatch import receiver

from core import background, metrics
from core.logs import activity
from core.operations import exposition, retention
from core.runs import status, worker
from core.runs.models import Run


@receiver(worker.started)
def start_housekeeping(worker: worker.Worker, **_: Any) -> None:
    exposition.keep_storing_samples()
    background.every(3600, retention.tidy, worker.stopping)


@receiver(status.changed)
def report_change(run: Run, **_: Any) -> None:
    # Read now, since the run may change again before the commit.
    facts = {"run": str(run.id), "kind": run.kind, "status": run.status}
    finished = run.finished

    def report() -> None:
        activity.info("Run %s", facts["status"], extra={"facts": facts})
        if finished:
            metrics.ended.labels(facts["kind"], facts["status"]).inc()

    transaction.on_commit(report)
