import importlib
from typing import Any

from django.db import transaction
from django.dispatch import receiver

from core import background, metrics
from core.llm.targets import choose
from core.logs import activity
from core.operations import exposition, retention
from core.runs import status, worker
from core.runs.models import Run


@receiver(worker.started)
def start_chores(worker: worker.Worker, **_: Any) -> None:
    exposition.keep_sharing()
    background.every(3600, retention.tidy, worker.stopping)
    background.every(3600, warm_up, worker.stopping)


def warm_up() -> None:
    """The model client takes a second to import, which the first customers should not wait for."""
    if choose():
        importlib.import_module("openai")


@receiver(status.changed)
def report_change(run: Run, **_: Any) -> None:
    facts, finished = {"run": str(run.id), "kind": run.kind, "status": run.status}, run.finished

    def report() -> None:
        activity.info("Run %s", facts["status"], extra={"facts": facts})
        if finished:
            metrics.ended.labels(facts["kind"], facts["status"]).inc()

    transaction.on_commit(report)
