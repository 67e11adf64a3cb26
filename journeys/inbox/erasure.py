"""Erasing sessions, and all that is kept about a customer."""

import logging
from collections.abc import Iterable
from uuid import UUID

from django.contrib.admin.models import LogEntry
from django.db import connection, transaction
from django.db.models import Q

from core import pubsub
from core.runs import status
from core.runs.models import Run, Status
from journeys.models import Customer, Session
from journeys.signals import erasing

log = logging.getLogger("core.erasure")


def _with_copies(ids: Iterable[UUID]) -> set[UUID]:
    """Child runs and forks hold what was said too."""
    found = level = set(ids)
    while level:
        forks = Run.objects.filter(id__in=level).exclude(forks=None).values_list("forks", flat=True)
        level = {*Run.objects.filter(parent__in=level).values_list("id", flat=True), *forks} - found
        found = found | level
    return found


def _erase(run_id: UUID) -> None:
    ids = _with_copies([run_id])
    for run in Run.objects.filter(id__in=ids).only("id"):
        with transaction.atomic():
            if not (run := status.lock(run.id)).finished:  # stops its calls, and tells a parent that waits
                status.set_finished(run, Status.CANCELLED)
    with transaction.atomic():
        erasing.send(Session, ids=ids)
        LogEntry.objects.filter(object_id__in=map(str, ids)).delete()
        Run.objects.filter(id__in=ids).delete()
        transaction.on_commit(lambda: pubsub.publish(f"run.{run_id}", {"type": "changed"}))


def _flush() -> None:
    """SQLite keeps old pages in its log until it is folded into the database."""
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


def erase_sessions(ids: Iterable[UUID], by: str) -> int:
    ids = list(ids)
    for run_id in ids:
        _erase(run_id)
    log.info("%s erased %s sessions.", by, len(ids))
    transaction.on_commit(_flush, robust=True)
    return len(ids)


def erase_customer(name: str, by: str) -> int:
    """Returns how many sessions went with them."""
    count = erase_sessions(Session.objects.filter(customer=name).values_list("pk", flat=True), by)
    for customer in Customer.objects.filter(name=name):
        LogEntry.objects.filter(Q(content_type__model="customer"), object_id=str(customer.pk)).delete()
        customer.delete()
    transaction.on_commit(_flush, robust=True)
    return count
