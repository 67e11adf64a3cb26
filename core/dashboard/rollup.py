"""Adding up model calls by the hour, behind the runs' backs, so that a call costs nothing more."""

import time
from collections import Counter, defaultdict, deque

from django.conf import settings
from django.db import transaction
from django.db.models import Max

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
    sums: dict[Key, Counter[str]] = defaultdict(Counter)
    calls = Call.objects.filter(id__gt=after, id__lte=until, kind="model").values_list(
        "created_at", "run__kind", "run__subject", "name", "status", "prompt_tokens", "completion_tokens", "cost",
        "seconds",
    )  # fmt: skip
    for began, kind, subject, model, status, read, written, cost, seconds in calls:
        amounts, failed = (
            sums[int(began.timestamp() // 3600), kind or "", subject or "", model],
            status == "failed",
        )
        amounts["calls"] += 1
        amounts["tokens"] += read + written
        amounts["failures" if failed else "seconds"] += 1 if failed else seconds
        amounts["unpriced_tokens" if cost is None else "cost"] += read + written if cost is None else cost
    return sums


def count_until(last: int) -> None:
    Mark.objects.bulk_create([Mark(id=1)], ignore_conflicts=True)
    while (after := last_counted()) < last:
        following = Call.objects.filter(id__gt=after).order_by("id").values_list("id", flat=True).first()
        until = min(last, (following or last) + BATCH)
        sums = added_up(after, until)
        with transaction.atomic():
            if not Mark.objects.filter(call=after).update(call=until):
                return  # another worker is at it
            _store(sums)


def _store(sums: Sums) -> None:
    key = ("hour", "kind", "subject", "model")
    for row in Usage.objects.filter(hour__in={hour for hour, *_ in sums}).values(*key, *Usage.AMOUNTS):
        if (found := tuple(row.pop(name) for name in key)) in sums:  # type: ignore[misc]
            sums[found].update(row)  # type: ignore[index]
    rows = [Usage(**dict(zip(key, found, strict=True)), **amounts) for found, amounts in sums.items()]
    Usage.objects.bulk_create(rows, update_conflicts=True, unique_fields=key, update_fields=Usage.AMOUNTS)


class Bookkeeper:
    """Ids are given out before their rows are committed, so it stays a lease's length behind the newest."""

    def __init__(self) -> None:
        self.seen: deque[tuple[float, int]] = deque()

    def add_up(self) -> None:
        self.seen.append((time.monotonic(), last_call()))
        while self.seen and self.seen[0][0] < time.monotonic() - settings.REPERTORY_LEASE_SECONDS:
            if (last := self.seen.popleft()[1]) > last_counted():
                count_until(last)
