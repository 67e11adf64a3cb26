"""A run's log: writing it without gaps, and reading it from an offset."""

import time
from collections.abc import Callable, Iterable
from typing import Any
from uuid import UUID

from core import fast_sql, pubsub, waits
from core.db import database
from core.errors import NotFound
from core.runs.models import FINISHED, Event, Run, Status

PAGE = 1000
POLL_SECONDS = 1.0  # finds what another process wrote, or what a lost wake-up did not announce


def append(run: Run, events: Iterable[Event]) -> None:
    """Number and store events. The caller holds the run's row lock, and saves `event_count`."""
    events = list(events)
    for event in events:
        vars(event)["run_id"] = run.id  # Django's setter would look for a loaded run to forget
        event.offset = run.event_count
        run.event_count += 1
    fast_sql.insert(events)


def announce(run: Run) -> None:
    """After the commit, tell listeners to look at the database: urgently, if the run has come to rest."""
    message = {"type": "changed", "urgent": run.status != Status.RUNNING}
    database().on_commit(lambda: pubsub.publish(run.topic, message))


def describe(event: Event) -> dict[str, Any]:
    return {
        "id": str(event.id),
        "offset": event.offset,
        "kind": event.kind,
        "source": event.source,
        "data": event.data,
        "correlation_id": event.correlation_id or None,
        "created_at": event.created_at.isoformat(),
    }


def read(run_id: UUID | str, offset: int = 0, most: int = PAGE) -> list[Event]:
    return fast_sql.select(Event, most, run_id=run_id, offset__gte=offset)


def wait_for(
    run: Run, offset: int, seconds: float, enough: Callable[[list[Event]], bool] = bool
) -> list[Event]:
    """Events from `offset`, as soon as they are `enough`, the run has finished or the time is up."""
    deadline = time.monotonic() + seconds
    if seconds <= 0:
        return read(run.id, offset)
    with pubsub.watch(run.topic, ignore="token") as take:
        found = read(run.id, offset)
        over = run.finished
        while (
            not (over or enough(found) or pubsub.closing.is_set())
            and (left := deadline - time.monotonic()) > 0
        ):
            if any(message.get("erased") for message in take(min(left, waits.interval(POLL_SECONDS)))):
                raise NotFound(f"The run {run.id} has been erased.")
            fresh = read(run.id, offset + len(found))
            over = any(
                event.kind == "status" and event.data.get("status") in FINISHED for event in fresh[-1:]
            )
            found += fresh
    return found
