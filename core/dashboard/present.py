"""How things stand now. Every query here is bounded, however much is stored."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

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
FAULTS = (
    "timeout",
    "unreachable",
    "auth",
    "quota",
    "rate_limit",
    "server",
    "cut",
    "request",
)  # the provider's


def _count(rows: QuerySet[Any]) -> int:
    return rows.values("pk")[:MOST_COUNTED].count()


def _runs() -> QuerySet[Run]:
    return Run.objects.defer("state", "result")


def _line(run: Run, **more: Any) -> dict[str, Any]:
    return summary(run) | {"since": run.updated_at} | more


def running() -> dict[str, Any]:
    # With `parent=None`, SQLite would choose that index and read every run.
    runs = _runs().filter(status__in=[Status.QUEUED, Status.RUNNING], ancestors=[])
    return {
        "count": _count(runs),
        "runs": [_line(run, since=run.created_at) for run in runs.order_by("-created_at")[:SHOWN]],
    }


def latest() -> list[dict[str, Any]]:
    return [
        _line(run, since=run.created_at)
        for run in _runs().order_by("-created_at")[: SHOWN * 5]
        if not run.parent_id
    ][:SHOWN]


def _why_paused(run: Run) -> str:
    reasons = {"budget": _("Its budget is spent.")}
    if kind := KINDS.get(run.kind):
        reasons.update(kind.pause_reasons)
    return str(reasons.get(run.reason, _("It is paused.")))


def waiting() -> dict[str, Any]:
    """Open questions, handoffs among them, and runs that ran out of something; the oldest first."""
    questions = Question.objects.filter(open__in=[True])  # SQLite uses the index only for a comparison
    paused = _runs().filter(status=Status.PAUSED).exclude(reason="operator")
    asked = (
        questions.select_related("run")
        .defer("run__state", "run__result")
        .order_by("created_at")[:MOST_WAITING]
    )
    lines = [_line(each.run, need=shorten(each.prompt, 200), since=each.created_at) for each in asked]
    for run in paused.order_by("updated_at")[:MOST_WAITING]:
        lines.append(_line(run, need=_why_paused(run)))
    return {
        "count": _count(questions) + _count(paused),
        "runs": sorted(lines, key=lambda line: line["since"])[:MOST_WAITING],
    }


def failed() -> dict[str, Any]:
    """The last week's, the newest first. A child's failure is its parent's to deal with."""
    now = timezone.now()
    runs = _runs().filter(status=Status.FAILED, updated_at__gte=now - timedelta(days=7), ancestors=[])
    return {
        "count": _count(runs),
        "last_day": _count(runs.filter(updated_at__gte=now - timedelta(days=1))),
        "runs": [_line(run, need=shorten(run.error, 200)) for run in runs.order_by("-updated_at")[:SHOWN]],
    }


def workers() -> dict[str, Any]:
    living = list(living_workers().order_by("name").values("name", "queues", "threads", "busy"))
    return {"living": living, "unserved_queues": unserved_queues()}


def models() -> list[dict[str, Any]]:
    """Each model that is set up, judged by its latest calls. Nothing is contacted."""
    providers = dict(Model.objects.values_list("name", "provider__name"))
    if default := choose():
        providers.setdefault(default.name, _("Environment"))
    calls = defaultdict(list)
    newest = Call.objects.filter(id__gt=last_call() - NEWEST_CALLS, kind="model").order_by("-id")
    for name, fault, error in newest.values_list("name", "fault", "error"):
        calls[name].append(error or fault if fault in FAULTS else "")
    return [
        {"name": name, "provider": provider, **_health(calls[name][:20])}
        for name, provider in providers.items()
    ]


def _health(errors: list[str]) -> dict[str, Any]:
    """Given each call's error, or nothing; the newest first."""
    failures = [error for error in errors if error]
    state = "idle" if not errors else "failing" if errors[0] else "unsteady" if len(failures) > 2 else "ok"
    return {
        "state": state,
        "calls": len(errors),
        "failures": len(failures),
        "error": failures[0] if failures else None,
    }
