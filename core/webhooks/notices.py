"""Turning what happens to a run into deliveries. All of this runs inside the run's own transaction."""

from typing import Any

from django.conf import settings
from django.utils import timezone

from core.models import Setting
from core.runs import control
from core.runs.kinds import KINDS, page_of
from core.runs.models import Question, Run, Status
from core.webhooks.models import Delivery, Webhook


def on_change(sender: Any, run: Run, **_: Any) -> None:
    if run.finished or run.status == Status.PAUSED:
        # A child that is paused at its budget, say, needs a person as much as its parent would.
        is_routine = run.reason in ("", "operator")
        _notify(f"run.{run.status}", run, of_child=bool(run.parent_id) and is_routine)


def on_question(sender: Any, question: Question, **_: Any) -> None:
    _notify("run.waiting", question.run, question=control.describe_question(question))


def on_trouble(sender: Any, run: Run, reason: str = "", **_: Any) -> None:
    _notify("run.attention", run, reason=reason)


def _notify(event: str, run: Run, of_child: bool = False, **more: Any) -> None:
    hooks = [
        hook
        for hook in Webhook.objects.filter(active=True)
        if event in (hook.events or [event]) and (hook.child_runs or not of_child)
    ]
    if not hooks or _is_trial(run):
        return
    site = settings.REPERTORY_PUBLIC_URL or Setting.get("address", "")
    stored = Run.objects.defer("state").get(id=run.id)
    data = {"run": control.describe(stored), "url": site + page_of(stored), **more}
    payload = {"type": event, "timestamp": timezone.now().isoformat(), "data": data}
    Delivery.objects.bulk_create(
        Delivery(webhook=hook, run_id=run.id, event=event, payload=payload) for hook in hooks
    )


def _is_trial(run: Run) -> bool:
    root = run
    if run.ancestors:
        root = Run.objects.defer("state").get(id=run.ancestors[-1])
    return root.kind in KINDS and KINDS[root.kind].is_trial(root)
