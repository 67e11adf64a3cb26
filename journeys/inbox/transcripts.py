"""Exporting conversations, a batch at a time."""

import csv
import io
from collections.abc import AsyncIterator, Iterator
from typing import Any, cast
from uuid import UUID

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone

from core.background import in_thread
from core.errors import Refusal
from core.jsonutil import dumps
from core.private import store
from core.runs import events
from core.runs.models import Event
from core.runs.replies import EventReply
from journeys.connectors import privacy as connectors
from journeys.inbox.ratings import rating_of
from journeys.inbox.replies import ExportedDelivery, ExportedSession, KeptValue
from journeys.models import Customer, Session

BATCH = 50
COLUMNS = ("session", "agent", "customer", "time", "source", "text")
FORMULA_STARTS = tuple("=+-@＝＋－＠")


def cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r")):
        return f"'{text}"
    return text


def _rows(ids: list[UUID]) -> Iterator[list[str]]:
    for session in Session.objects.filter(pk__in=ids).order_by("created_at"):
        for event in Event.objects.filter(run=session.pk, kind="message").order_by("offset"):
            time = timezone.localtime(event.created_at).isoformat(timespec="seconds")
            yield [str(session.pk), session.agent, session.customer, time, event.source, event.data["text"]]


@in_thread
def _csv_batch(ids: list[UUID]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(cell, row) for row in _rows(ids))
    return text.getvalue()


def _document(session: Session) -> ExportedSession:
    described = [events.describe(event) for event in session.run.events.order_by("offset")]
    return {
        "id": str(session.pk),
        "agent": session.agent,
        "customer": session.customer,
        "created_at": session.created_at.isoformat(),
        "address": session.address,
        "rating": rating_of(session),
        "variables": session.run.state.get("variables", {}),
        "journeys": [
            {"journey": visit.journey, "status": visit.status, "path": visit.path}
            for visit in session.visits.order_by("created_at")
        ],
        "events": cast(list[EventReply], described),
        "private_values": cast(list[KeptValue], store.described(session.pk)),
        "deliveries": cast(list[ExportedDelivery], connectors.deliveries_of(session.pk)),
    }


@in_thread
def _json_batch(ids: list[UUID]) -> list[str]:
    sessions = Session.objects.filter(pk__in=ids).select_related("run").order_by("created_at")
    return [dumps(_document(session)) for session in sessions]


async def _csv(batches: list[list[UUID]]) -> AsyncIterator[str]:
    yield "\ufeff" + ",".join(COLUMNS) + "\r\n"  # without the mark, Excel misreads UTF-8
    for ids in batches:
        yield await _csv_batch(ids)


async def _json(batches: list[list[UUID]], customers: list[Any], contacts: list[Any]) -> AsyncIterator[str]:
    yield f'{{"customers":{dumps(customers)},"contacts":{dumps(contacts)},"sessions":['
    separator = "\n"
    for ids in batches:
        for document in await _json_batch(ids):
            yield separator + document
            separator = ",\n"
    yield "\n]}\n"


def download(sessions: QuerySet[Session], kind: str, customer: str = "") -> StreamingHttpResponse:
    """JSON has all that is kept of the sessions and their customers; CSV has a row for each message."""
    if kind not in ("json", "csv"):
        raise Refusal("'format' must be json or csv.")
    ids = list(sessions.order_by("created_at").values_list("pk", flat=True))
    batches = [ids[start : start + BATCH] for start in range(0, len(ids), BATCH)]
    names: Any = [customer] if customer else sessions.values("customer")
    if kind == "csv":
        content = _csv(batches)
        content_type = "text/csv; charset=utf-8"
    else:
        known = list(Customer.objects.filter(name__in=names).values("name", "variables"))
        content = _json(batches, known, connectors.contacts_of(names))
        content_type = "application/json"
    return StreamingHttpResponse(
        content,
        content_type=content_type,
        headers={"Content-Disposition": f'attachment; filename="sessions-{timezone.localdate()}.{kind}"'},
    )
