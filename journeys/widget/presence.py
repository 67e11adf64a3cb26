"""Whether a visitor who is with a person, or waits for one, still has the widget's page in view."""

import time
from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from uuid import UUID

from django.utils import timezone

from core import background
from core.background import in_thread
from core.runs.feed import Frame
from journeys.models import Session

BEAT_SECONDS = 15
LASTS = timedelta(seconds=40)  # so that it runs out if the server is killed
GRACE = timedelta(seconds=3)  # to load the site's next page


async def watching(run_id: UUID, frames: AsyncIterator[Frame]) -> AsyncIterator[Frame]:
    """Pass a visitor's feed on, and note that they are there for as long as they read it."""
    until = None
    next_beat = 0.0
    try:
        async for frame in frames:
            changes_hands = frame["type"] == "event" and frame["data"].get("status") in (
                "handoff",
                "takeover",
            )
            if changes_hands or time.monotonic() >= next_beat:
                next_beat = time.monotonic() + BEAT_SECONDS
                until = await _extend(run_id) or until
            yield frame
    finally:
        if until:
            background.submit(_leave(run_id, until))


@in_thread
def _extend(run_id: UUID) -> datetime | None:
    session = Session.objects.filter(pk=run_id).exclude(mode=Session.Mode.AGENT)
    if not session.exists():  # on SQLite, even an update that matches nothing waits for the one writer
        return None
    until = timezone.now() + LASTS
    session.update(present_until=until)
    return until


@in_thread
def _leave(run_id: UUID, until: datetime) -> None:
    """Unless another of their pages has been seen since."""
    Session.objects.filter(pk=run_id, present_until=until).update(present_until=timezone.now() + GRACE)
