"""Spend and latency over time, and who made the decisions."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from django.db.models import F, Sum
from django.utils.translation import gettext as _

from core.dashboard import rollup
from core.dashboard.models import Usage
from core.inspector.describing import label_of
from core.runs.models import Tally

HOURS_A_POINT = {1: 1, 7: 6, 30: 24}  # by the number of days shown
NEWEST_CALLS = 3000  # how many that have not been added up yet are read directly
MAX_SERIES = 6
RUNGS = ("rules", "matching", "model")

Points = dict[int, Counter[str]]


class Period:
    def __init__(self, days: int) -> None:
        self.width = HOURS_A_POINT[days]
        last = int(time.time() // 3600) // self.width
        self.points = range(last + 1 - days * 24 // self.width, last + 1)
        self.first_hour = self.points[0] * self.width


def _amounts(period: Period, counted: int, last: int) -> Iterator[tuple[int, str, str, str, Any]]:
    rows = Usage.objects.filter(hour__gte=period.first_hour).annotate(point=F("hour") / period.width)
    for point, kind, subject, model, *sums in rows.values_list("point", "kind", "subject", "model").annotate(
        *map(Sum, Usage.AMOUNTS)
    ):
        yield point, kind, subject, model, dict(zip(Usage.AMOUNTS, sums, strict=True))
    for (hour, kind, subject, model), amounts in rollup.added_up(
        max(counted, last - NEWEST_CALLS), last
    ).items():
        yield hour // period.width, kind, subject, model, amounts


def spending(period: Period) -> dict[str, Any]:
    counted, last = rollup.last_counted(), rollup.last_call()
    by_agent: dict[tuple[str, str], Points] = defaultdict(lambda: defaultdict(Counter))
    by_model: dict[tuple[str, str], Points] = defaultdict(lambda: defaultdict(Counter))
    total: Counter[str] = Counter()
    for point, kind, subject, model, amounts in _amounts(period, counted, last):
        if point in period.points:
            for sums in (by_agent[subject, kind][point], by_model[model, ""][point], total):
                sums.update(amounts)
    return {
        "times": [point * period.width * 3600 for point in period.points],
        "total": _figures(total),
        "by_agent": _series(by_agent, period),
        "by_model": _series(by_model, period),
        "catching_up": last - counted > NEWEST_CALLS,
    }


def _figures(sums: Counter[str]) -> dict[str, Any]:
    """`cost` covers the priced calls, and is null if there were only unpriced ones."""
    answered, only_unpriced = sums["calls"] - sums["failures"], sums["unpriced_tokens"] == sums["tokens"] > 0
    return {
        **{name: sums[name] for name in ("calls", "failures", "tokens", "unpriced_tokens")},
        "cost": None if only_unpriced else round(sums["cost"], 8),
        "latency": round(sums["seconds"] / answered, 3) if answered else None,
    }


def _total(points: Points) -> Counter[str]:
    return sum(points.values(), Counter())


def _series(groups: dict[tuple[str, str], Points], period: Period) -> list[dict[str, Any]]:
    """The biggest spenders, and the rest together."""
    totals = {key: _total(points) for key, points in groups.items()}
    ranked = sorted(groups, key=lambda key: (-totals[key]["cost"], -totals[key]["tokens"], key))
    named = [
        (name or label_of(kind) or _("Outside runs"), label_of(kind) if name else "", groups[name, kind])
        for name, kind in ranked
    ]
    if len(named) > MAX_SERIES:
        rest: Points = defaultdict(Counter)
        for *_names, points in named[MAX_SERIES - 1 :]:
            for point, sums in points.items():
                rest[point].update(sums)
        named[MAX_SERIES - 1 :] = [(_("%s others") % (len(named) - MAX_SERIES + 1), "", rest)]
    return [
        {
            "name": name,
            "label": label,
            **_figures(_total(points)),
            "points": [_figures(points[p]) for p in period.points],
        }
        for name, label, points in named
    ]


def decisions(period: Period) -> dict[str, Any]:
    since = datetime.fromtimestamp(period.first_hour * 3600, UTC)
    tallies = Tally.objects.filter(hour__gte=since, name__in=[f"decision.{rung}" for rung in RUNGS])
    sums = dict(tallies.values_list("name").annotate(Sum("count")))
    counts = {rung: sums.get(f"decision.{rung}", 0) for rung in RUNGS}
    total = sum(counts.values())
    return {**counts, "without_model": (total - counts["model"]) / total if total else None}
