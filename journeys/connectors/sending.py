"""How replies are sent: each person's in order, a part at a time, until the service takes them."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from core.runs.models import Event
from core.webhooks.outbox import KEPT, Outbox
from core.webhooks.transport import Failure, Misconfigured, RateLimited, Rejected, Request, Response
from journeys.connectors import layout, sessions
from journeys.connectors.kinds import kind_of
from journeys.connectors.kinds.base import OptedOut
from journeys.connectors.messages import Message, choices_in, sources_in
from journeys.connectors.models import Arrival, Connector, Contact, Reply

# A person is waiting, so the wait between attempts is only a tenth of how long they have waited so far.
SHORTEST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 300.0
LONGEST_PAUSE_SECONDS = 3600.0
WARN_AFTER = timedelta(minutes=5)
GIVE_UP_AFTER = timedelta(days=1)
NOT_DELIVERED = "A message was not delivered"
LATE = "A message has not been delivered yet, and is being tried again"


def message_of(reply: Reply) -> Message:
    """The text is read from the event each time, so what is redacted there is not sent."""
    data = {"text": layout.Wording(**reply.wording).greeting}
    if reply.event:
        data = Event.objects.filter(id=reply.event).values_list("data", flat=True).first() or data
    return Message(
        id=str(reply.event or f"{reply.run_id}-{reply.pk}"),
        person=reply.contact.person,
        session=str(reply.run_id),
        place=reply.place,
        text=data["text"],
        choices=choices_in(data),
        sources=sources_in(data),
        done_label=layout.Wording(**reply.wording).done_label,
    )


class Replies(Outbox[Reply]):
    model = Reply
    destination = "connector_id"

    def ready(self) -> QuerySet[Reply]:
        ahead = Reply.objects.filter(
            contact=OuterRef("contact"), status=Reply.Status.WAITING, id__lt=OuterRef("id")
        )
        first_in_line = Reply.objects.filter(~Exists(ahead)).select_related("connector", "contact")
        return first_in_line.exclude(connector__paused_until__gt=timezone.now())

    def request(self, row: Reply) -> Request:
        if row.contact.opted_out:
            raise OptedOut("They have opted out of messages.")
        kind = kind_of(row.connector)
        parts = kind.parts(message_of(row), layout.Wording(**row.wording))
        if row.parts != len(parts):
            row.parts = len(parts)
            Reply.objects.filter(pk=row.pk).update(parts=row.parts)
        return kind.request(parts[min(row.parts_sent, row.parts - 1)])

    def check(self, row: Reply, response: Response) -> None:
        kind_of(row.connector).check(response)

    def accepted(self, row: Reply) -> Mapping[str, Any]:
        if row.parts_sent + 1 < row.parts:
            return {"parts_sent": row.parts_sent + 1, "due_at": timezone.now()}
        return {"parts_sent": row.parts, **super().accepted(row)}

    def retry_in(self, row: Reply, failure: Failure) -> float | None:
        waited = timezone.now() - row.queued_at
        if isinstance(failure, Rejected) or waited > GIVE_UP_AFTER:
            return None
        if isinstance(failure, RateLimited):
            return min(failure.seconds, LONGEST_PAUSE_SECONDS)
        return min(max(waited.total_seconds() / 10, SHORTEST_WAIT_SECONDS), LONGEST_WAIT_SECONDS)

    def settled(self, row: Reply, failure: Failure | None) -> None:
        if isinstance(failure, RateLimited):
            _pause(row.connector_id, row.due_at or timezone.now())
        if isinstance(failure, OptedOut):
            _note_opt_out(row)
        elif row.status == Reply.Status.FAILED:
            sessions.alert(row.run_id, f"{NOT_DELIVERED}: {failure}")
        elif row.status == Reply.Status.SUCCEEDED and row.warned:
            sessions.withdraw_alert(row.run_id, LATE)
        elif failure and not row.warned and _is_late(row, failure):
            Reply.objects.filter(pk=row.pk).update(warned=True)
            sessions.alert(row.run_id, f"{LATE}: {failure}")

    def forget_old(self) -> None:
        super().forget_old()
        Arrival.objects.filter(created_at__lt=timezone.now() - KEPT).delete()


def _pause(connector_id: int, until: datetime) -> None:
    """A service's limit is on the whole account, so everyone's messages wait."""
    Connector.objects.filter(pk=connector_id).exclude(paused_until__gt=until).update(paused_until=until)


def _is_late(reply: Reply, failure: Failure) -> bool:
    return isinstance(failure, Misconfigured) or timezone.now() - reply.queued_at > WARN_AFTER


def _note_opt_out(reply: Reply) -> None:
    """The agent's answer to a STOP is nobody's concern. An operator must know that they were not heard."""
    if not reply.contact.opted_out:  # the service knew it, and we did not
        Contact.objects.filter(pk=reply.contact_id).update(opted_out=True)
    elif not (reply.event and Event.objects.filter(id=reply.event, source="operator").exists()):
        return
    sessions.alert(reply.run_id, f"{NOT_DELIVERED}: {reply.error}")


def send_again(replies: QuerySet[Reply]) -> int:
    """Try now, from the part that failed."""
    now = timezone.now()
    undelivered = replies.exclude(status=Reply.Status.SUCCEEDED).filter(in_flight=False)
    return undelivered.update(status=Reply.Status.WAITING, due_at=now, queued_at=now, warned=False)


def give_up(replies: QuerySet[Reply]) -> int:
    """Let what waits behind them go out."""
    waiting = replies.filter(status=Reply.Status.WAITING)
    return waiting.update(status=Reply.Status.FAILED, due_at=None, in_flight=False)


OUTBOX = Replies()
