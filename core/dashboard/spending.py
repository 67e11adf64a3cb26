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
from core.dashboard.replies import Decisions, Figures, Series, Spending
from core.inspector.describing import label_of
from core.runs.models import Tally
from core.runs.tallies import decisions_by

HOURS_A_POINT = {1: 1, 7: 6, 30: 24}  # by the number of days shown
NEWEST_CALLS = 3000  # how many that have not been added up yet are read directly
MAX_SERIES = 6

Points = dict[int, Counter[str]]  # the amounts of `Usage`, by point in time


class Period:
    """The last days, cut into points of `width` hours. A point's number counts from 1970."""

    def __init__(self, days: int) -> None:
        self.width = HOURS_A_POINT[days]
        last = int(time.time() // 3600) // self.width
        self.points = range(last + 1 - days * 24 // self.width, last + 1)
        self.first_hour = self.points[0] * self.width


def _amounts(period: Period, counted: int, last: int) -> Iterator[tuple[int, str, str, str, Any]]:
    """Each point, kind, subject and model with its amounts: from the hourly totals, then from newer calls."""
    rows = Usage.objects.filter(hour__gte=period.first_hour).annotate(point=F("hour") / period.width)
    totals = rows.values_list("point", "kind", "subject", "model").annotate(*map(Sum, Usage.AMOUNTS))
    for point, kind, subject, model, *sums in totals:
        yield point, kind, subject, model, dict(zip(Usage.AMOUNTS, sums, strict=True))
    uncounted = rollup.added_up(max(counted, last - NEWEST_CALLS), last)
    for (hour, kind, subject, model), amounts in uncounted.items():
        yield hour // period.width, kind, subject, model, amounts


def spending(period: Period) -> Spending:
    counted = rollup.last_counted()
    last = rollup.last_call()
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


def _figures(sums: Counter[str]) -> Figures:
    """`cost` covers the priced calls, and is null if there were only unpriced ones."""
    answered = sums["calls"] - sums["failures"]
    only_unpriced = sums["unpriced_tokens"] == sums["tokens"] > 0
    return {
        "calls": sums["calls"],
        "failures": sums["failures"],
        "tokens": sums["tokens"],
        "unpriced_tokens": sums["unpriced_tokens"],
        "cost": None if only_unpriced else round(sums["cost"], 8),
        "latency": round(sums["seconds"] / answered, 3) if answered else None,
    }


def _total(points: Points) -> Counter[str]:
    return sum(points.values(), Counter())


def _series(groups: dict[tuple[str, str], Points], period: Period) -> list[Series]:
    """The biggest spenders, and the rest together."""
    totals = {key: _total(points) for key, points in groups.items()}
    ranked = sorted(groups, key=lambda key: (-totals[key]["cost"], -totals[key]["tokens"], key))
    named = []
    for name, kind in ranked:
        if name:
            named.append((name, label_of(kind), groups[name, kind]))
        else:
            named.append((label_of(kind) or _("Outside runs"), "", groups[name, kind]))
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


def decisions(period: Period) -> Decisions:
    since = datetime.fromtimestamp(period.first_hour * 3600, UTC)
    names = [decisions_by("rules"), decisions_by("matching"), decisions_by("model")]
    tallies = Tally.objects.filter(hour__gte=since, name__in=names)
    sums = dict(tallies.values_list("name").annotate(Sum("count")))
    rules, matching, model = (sums.get(name, 0) for name in names)
    total = rules + matching + model
    return {
        "rules": rules,
        "matching": matching,
        "model": model,
        "without_model": (rules + matching) / total if total else None,
    }
