"""A run's live feed, for sockets and server-sent events alike."""

import time
from collections.abc import AsyncIterator
from typing import Any
from uuid import UUID

from core import fast_sql, pubsub
from core.background import in_thread
from core.runs import control, events
from core.runs.models import Run

Frame = dict[str, Any]
# A run that changes more often than this is read in batches until it comes to rest, or watching would slow it.
LOOK_SECONDS = 0.1


@in_thread
def _look(run_id: UUID, offset: int) -> tuple[Frame | None, list[Frame]]:
    run = fast_sql.first(Run, without=("state",), id=run_id)
    if run is None:
        return None, []
    found = events.read(run_id, offset) if run.event_count > offset else []
    return control.describe(run), [{"type": "event", **events.describe(event)} for event in found]


async def follow(run_id: UUID, offset: int = 0) -> AsyncIterator[Frame]:
    """Every `event` from an offset, each once and in order, with `run`, `token` and `idle` frames between."""
    shown = None
    looked = 0.0
    async with pubsub.subscribe(f"run.{run_id}") as inbox:
        while not pubsub.closing.is_set():
            await inbox.rest(looked + LOOK_SECONDS - time.monotonic())
            for message in inbox.drain():  # streamed text goes ahead of the event that replaces it
                if message["type"] != "changed":
                    yield message
            run, found = await _look(run_id, offset)
            looked = time.monotonic()
            if run is None:
                return
            for frame in found:
                offset = frame["offset"] + 1
                yield frame
            if len(found) == events.PAGE:
                looked = 0
                continue
            if run != shown:
                shown = run
                yield {"type": "run", "run": run}
            while messages := await inbox.take(events.POLL_SECONDS * 2):
                for message in messages:
                    if message["type"] != "changed":
                        yield message
                if any(message["type"] == "changed" for message in messages):
                    break
            else:
                yield {"type": "idle"}
