"""Where customers go in a journey, where they leave it, and what they say that is not understood."""

from collections import Counter
from datetime import timedelta
from itertools import pairwise
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone

from core.runs.models import Event
from journeys import models
from journeys.rules.definition import schema

QUIET = timedelta(minutes=30)  # a customer who has said nothing for this long has left
MISSES_READ = 500


def _recent(rows: Any, journey: models.Journey, days: int, trials: bool) -> Any:
    rows = rows.filter(agent=journey.agent.slug, created_at__gte=timezone.now() - timedelta(days=days))
    return rows if trials else rows.filter(session__trial=False)


def traffic(journey: models.Journey, days: int, trials: bool) -> dict[str, Any]:
    """Each pass through the journey counts once at a state, however often it came back to it."""
    left = Q(status="cancelled") | (~Q(status="completed") & Q(updated_at__lt=timezone.now() - QUIET))
    paths = (
        _recent(models.Visit.objects.filter(journey=journey.slug), journey, days, trials)
        .values_list("lines", "state")
        .annotate(
            started=Count("id"),
            completed=Count("id", filter=Q(status="completed")),
            abandoned=Count("id", filter=left),
        )
    )
    totals = Counter(started=0, completed=0, abandoned=0)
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
        **totals,
        "states": [{"name": name, "reached": n, "abandoned": left_at[name]} for name, n in reached.items()],
        "transitions": [{"from": source, "to": to, "taken": n} for (source, to), n in moves.items() if n],
    }


def _taught(item: schema.Journey, state: str) -> set[str]:
    """What the draft already lists for a message at this state, or for one that should start it."""
    texts = list(item.examples)
    if here := item.states.get(state):
        texts += [text for edge in here.next for text in edge.examples]
        texts += item.fields[here.ask].suggestions if here.ask in item.fields else []
    return {text.strip().casefold() for text in texts}


def misses(journey: models.Journey, item: schema.Journey, days: int, trials: bool) -> list[dict[str, Any]]:
    """Recent messages that rules and matching could not settle, the most frequent first."""
    mine = models.Miss.objects.filter(journey__in=[journey.slug, ""])
    rows = list(_recent(mine, journey, days, trials).order_by("-created_at")[:MISSES_READ])
    said = dict(Event.objects.filter(id__in=[row.event for row in rows]).values_list("id", "data"))
    groups: dict[tuple[str, str], dict[str, Any]] = {}
    for row in rows:
        text = str(said.get(row.event, {}).get("text", "")).strip()
        if text and text.casefold() not in _taught(item, row.state):
            newest = {
                "text": text,
                "state": row.state,
                "transition": row.transition,
                "understood": row.understood,
            }
            groups.setdefault((row.state, text.casefold()), newest | {"count": 0})["count"] += 1
    return sorted(groups.values(), key=lambda group: -group["count"])
