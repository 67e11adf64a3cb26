"""Hourly counts for the dashboard. They are gathered in memory, so a crash may lose a few seconds of them."""

import threading
from collections import Counter
from datetime import datetime
from typing import Literal

from django.db.models import F
from django.utils import timezone

from core import background
from core.runs.models import Tally

Decider = Literal["rules", "matching", "model"]

FLUSH_SECONDS = 5
_pending: Counter[tuple[datetime, str, str]] = Counter()
_lock = threading.Lock()
_started = threading.Lock()


def add(name: str, subject: str = "", amount: int = 1) -> None:
    """Count something. A step does it through `step.after`, so that only committed work counts."""
    with _lock:
        _pending[timezone.now().replace(minute=0, second=0, microsecond=0), name, subject] += amount
    if _started.acquire(blocking=False):
        background.every(FLUSH_SECONDS, flush)


def decisions_by(decider: Decider) -> str:
    """The name of a tally that any kind may add to. The dashboard shows the share made without the model."""
    return f"decision.{decider}"


def flush() -> None:
    with _lock:
        counts = dict(_pending)
        _pending.clear()
    for (hour, name, subject), amount in counts.items():
        row = Tally.objects.filter(hour=hour, name=name, subject=subject)
        if not row.update(count=F("count") + amount):
            Tally.objects.bulk_create([Tally(hour=hour, name=name, subject=subject)], ignore_conflicts=True)
            row.update(count=F("count") + amount)
