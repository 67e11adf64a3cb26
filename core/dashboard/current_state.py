"""What is running, waiting and failing now. Every query here is bounded, however much is stored."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any, Literal

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from core.dashboard.previews import preview
from core.dashboard.replies import FailedRuns, LivingWorker, ModelHealth, RunLine, RunLines, Workers
from core.dashboard.rollup import last_call
from core.inspector.describing import summary
from core.jsonutil import shorten
from core.llm.models import Model
from core.llm.targets import choose
from core.runs.kinds import KINDS
from core.runs.models import Call, Question, Run, Status
from core.runs.worker import living_workers, unserved_queues

SHOWN = 8
MOST_WAITING = 50
MOST_COUNTED = 10_000
NEWEST_CALLS = 1000
HEALTH_CALLS = 20  # a model is judged by so many of its latest
PROVIDER_FAULTS = ("timeout", "unreachable", "auth", "quota", "rate_limit", "server", "cut", "request")


def _count(rows: QuerySet[Any]) -> int:
    return rows.values("pk")[:MOST_COUNTED].count()


def _runs() -> QuerySet[Run]:
    return Run.objects.defer("state", "result")


def _line(run: Run, since: datetime, need: str | None = None) -> RunLine:
    line: RunLine = {**summary(run), "since": since}
    if need is not None:
        line["need"] = need
    return line


def running() -> RunLines:
    # With `parent=None`, SQLite would choose that index and read every run.
    runs = _runs().filter(status__in=[Status.QUEUED, Status.RUNNING], ancestors=[])
    return {
        "count": _count(runs),
        "runs": [_line(run, since=run.created_at) for run in runs.order_by("-created_at")[:SHOWN]],
    }


def latest() -> list[RunLine]:
    newest = _runs().order_by("-created_at")[: SHOWN * 5]
    roots = [run for run in newest if not run.parent_id]
    return [_line(run, since=run.created_at) for run in roots[:SHOWN]]


def _why_paused(run: Run) -> str:
    reasons = {"budget": _("Its budget is spent.")}
    if kind := KINDS.get(run.kind):
        reasons.update(kind.pause_reasons)
    return str(reasons.get(run.reason, _("It is paused.")))


def waiting() -> RunLines:
    """Open questions, handoffs among them, and runs that ran out of something; the oldest first."""
    questions = Question.objects.filter(open__in=[True])  # SQLite uses the index only for a comparison
    paused = _runs().filter(status=Status.PAUSED).exclude(reason="operator")
    asked = (
        questions.select_related("run")
        .defer("run__state", "run__result")
        .order_by("created_at")[:MOST_WAITING]
    )
    lines = [_line(each.run, need=preview(each.prompt), since=each.created_at) for each in asked]
    for run in paused.order_by("updated_at")[:MOST_WAITING]:
        lines.append(_line(run, since=run.updated_at, need=_why_paused(run)))
    return {
        "count": _count(questions) + _count(paused),
        "runs": sorted(lines, key=lambda line: line["since"])[:MOST_WAITING],
    }


def failed() -> FailedRuns:
    """The last week's, the newest first. A child's failure is its parent's to deal with."""
    now = timezone.now()
    runs = _runs().filter(status=Status.FAILED, updated_at__gte=now - timedelta(days=7), ancestors=[])
    return {
        "count": _count(runs),
        "last_day": _count(runs.filter(updated_at__gte=now - timedelta(days=1))),
        "runs": [
            _line(run, since=run.updated_at, need=shorten(run.error, 200))
            for run in runs.order_by("-updated_at")[:SHOWN]
        ],
    }


def workers() -> Workers:
    living = [
        LivingWorker(name=worker.name, queues=worker.queues, threads=worker.threads, busy=worker.busy)
        for worker in living_workers().order_by("name")
    ]
    return {"living": living, "unserved_queues": unserved_queues()}


def models() -> list[ModelHealth]:
    """Each model that is set up, judged by its latest calls. Nothing is contacted."""
    providers = dict(Model.objects.values_list("name", "provider__name"))
    if default := choose():
        providers.setdefault(default.name, _("Environment"))
    errors = defaultdict(list)
    newest = Call.objects.filter(id__gt=last_call() - NEWEST_CALLS, kind="model").order_by("-id")
    for name, fault, error in newest.values_list("name", "fault", "error"):
        if fault in PROVIDER_FAULTS:
            errors[name].append(error or fault)
        else:
            errors[name].append("")
    return [_health(name, provider, errors[name][:HEALTH_CALLS]) for name, provider in providers.items()]


def _health(name: str, provider: str, errors: list[str]) -> ModelHealth:
    """`errors` has a text for each call, the newest first. It is empty where the provider answered."""
    failures = [error for error in errors if error]
    state: Literal["idle", "ok", "unsteady", "failing"] = "ok"
    if not errors:
        state = "idle"
    elif errors[0]:
        state = "failing"
    elif len(failures) > 2:
        state = "unsteady"
    return {
        "name": name,
        "provider": provider,
        "state": state,
        "calls": len(errors),
        "failures": len(failures),
        "error": failures[0] if failures else None,
    }
