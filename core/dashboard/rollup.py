"""Hourly totals of model calls, computed in the background so that a call costs nothing more."""

import time
from collections import Counter, deque
from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, Max, Q, Sum, TextField
from django.db.models.functions import Cast, Left

from core.dashboard.models import Mark, Usage
from core.runs.models import Call

BATCH = 5000

Key = tuple[int, str, str, str]  # hour, kind, subject, model
Sums = dict[Key, Counter[str]]


def last_call() -> int:
    return Call.objects.aggregate(last=Max("id"))["last"] or 0


def last_counted() -> int:
    return Mark.objects.values_list("call", flat=True).first() or 0


def added_up(after: int, until: int) -> Sums:
    """The totals of the model calls whose ids are in this range."""
    failed = Q(status=Call.Outcome.FAILED)
    tokens = F("prompt_tokens") + F("completion_tokens")
    # Not `Trunc`, which on SQLite calls Python for each row.
    hour = Left(Cast("created_at", TextField()), len("2000-01-01 00"))
    calls = Call.objects.filter(id__gt=after, id__lte=until, kind="model").annotate(hour=hour)
    rows = calls.values_list("hour", "run__kind", "run__subject", "name").annotate(
        Count("id"),
        failures=Count("id", filter=failed),
        all_tokens=Sum(tokens),
        unpriced_tokens=Sum(tokens, filter=Q(cost=None), default=0),
        priced=Sum("cost", default=0),
        answering=Sum("seconds", filter=~failed, default=0),
    )
    return {
        (_hours(hour), kind or "", subject or "", model): Counter(
            dict(zip(Usage.AMOUNTS, amounts, strict=True))
        )
        for hour, kind, subject, model, *amounts in rows
    }


def _hours(text: str) -> int:
    return int(datetime.fromisoformat(f"{text}:00+00:00").timestamp() // 3600)


def count_until(last: int) -> None:
    Mark.objects.bulk_create([Mark(id=1)], ignore_conflicts=True)
    while (after := last_counted()) < last:
        following = Call.objects.filter(id__gt=after).order_by("id").values_list("id", flat=True).first()
        until = min(last, (following or last) + BATCH)
        sums = added_up(after, until)
        with transaction.atomic():
            if not Mark.objects.filter(call=after).update(call=until):
                return  # another worker has counted these
            _store(sums)


def _store(sums: Sums) -> None:
    key = ("hour", "kind", "subject", "model")
    for row in Usage.objects.filter(hour__in={hour for hour, *_ in sums}).values(*key, *Usage.AMOUNTS):
        if (found := tuple(row.pop(name) for name in key)) in sums:
            sums[found].update(row)
    rows = [Usage(**dict(zip(key, found, strict=True)), **amounts) for found, amounts in sums.items()]
    Usage.objects.bulk_create(rows, update_conflicts=True, unique_fields=key, update_fields=Usage.AMOUNTS)


class Rollup:
    """Ids are given out before their rows are committed, so it stays a lease's length behind the newest."""

    def __init__(self) -> None:
        self.seen: deque[tuple[float, int]] = deque()  # when it looked, and the last id then

    def add_up(self) -> None:
        self.seen.append((time.monotonic(), last_call()))
        while self.seen and self.seen[0][0] < time.monotonic() - settings.REPERTORY_LEASE_SECONDS:
            if (last := self.seen.popleft()[1]) > last_counted():
                count_until(last)
