"""Where customers go in a journey, and where they leave it."""

from collections import Counter
from datetime import timedelta
from itertools import pairwise
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone

from journeys import models
from journeys.inbox.outcomes import QUIET
from journeys.rules.definition import schema
from journeys.studio.replies import Traffic


def recent(rows: Any, journey: models.Journey, days: int, trials: bool) -> Any:
    rows = rows.filter(agent=journey.agent.slug, created_at__gte=timezone.now() - timedelta(days=days))
    if trials:
        return rows
    return rows.filter(session__trial=False)


def traffic(journey: models.Journey, days: int, trials: bool) -> Traffic:
    """Each pass through the journey counts once at a state, however often it came back to it."""
    left = Q(status="cancelled") | (~Q(status="completed") & Q(updated_at__lt=timezone.now() - QUIET))
    paths = (
        recent(models.Visit.objects.filter(journey=journey.slug), journey, days, trials)
        .values_list("lines", "state")
        .annotate(
            started=Count("id"),
            completed=Count("id", filter=Q(status="completed")),
            abandoned=Count("id", filter=left),
        )
    )
    totals = Counter[str]()
    reached: Counter[str] = Counter()
    left_at: Counter[str] = Counter()
    moves: Counter[tuple[str, str]] = Counter()
    for lines, last, started, completed, abandoned in paths:
        path = models.Visit(lines=lines).path
        totals.update(started=started, completed=completed, abandoned=abandoned)
        reached.update(dict.fromkeys(path, started))
        moves.update(dict.fromkeys(pairwise(path), started))
        moves[last, schema.END] += completed
        left_at[last] += abandoned
    return {
        "started": totals["started"],
        "completed": totals["completed"],
        "abandoned": totals["abandoned"],
        "states": [{"name": name, "reached": n, "abandoned": left_at[name]} for name, n in reached.items()],
        "transitions": [{"from": source, "to": to, "taken": n} for (source, to), n in moves.items() if n],
    }
