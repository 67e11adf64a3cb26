import asyncio
from typing import Any

from django.utils import timezone

from core import pubsub
from core.api.sockets import Socket
from core.background import in_thread
from core.jsonutil import digest
from journeys.inbox.search import needing_someone
from journeys.models import Session
from journeys.signals import INBOX

POLL_SECONDS = 2.0
PAUSE_SECONDS = 0.25  # a burst of changes makes one frame


@in_thread
def _counts_frame(me: str) -> dict[str, Any]:
    rows = list(needing_someone().values_list("mode", "operator", "pk", "attention", "run__event_count"))
    newest = Session.objects.values_list("pk", "run__event_count", "rating")[:30]
    present = needing_someone().filter(present_until__gt=timezone.now()).values_list("pk")
    return {
        "type": "inbox",
        "open": len(rows),
        "waiting": sum(mode == Session.Mode.WAITING for mode, *_ in rows),
        "mine": sum(mode == Session.Mode.OPERATOR and operator == me for mode, operator, *_ in rows),
        # It changes whenever the list may have, which tells the page to fetch it again.
        "version": digest([rows, list(newest), list(present)])[:16],
    }


class InboxSocket(Socket):
    """`/ws/inbox`: the counts, whenever a session that needs someone changes, or one of the newest does."""

    async def pump(self) -> None:
        shown = None
        async with pubsub.subscribe(INBOX) as inbox:
            while not pubsub.closing.is_set():
                frame = await _counts_frame(self.principal.label)
                if frame != shown:
                    await self.send_frame(frame)
                    shown = frame
                await asyncio.sleep(PAUSE_SECONDS)
                await inbox.take(POLL_SECONDS)
