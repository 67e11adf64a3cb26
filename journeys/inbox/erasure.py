"""Erasing sessions, and all that is kept about a customer."""

import logging
from collections.abc import Iterable
from uuid import UUID

from django.db import transaction

from core.runs import erasure
from journeys.models import Customer, Session
from journeys.signals import refresh_inbox

log = logging.getLogger("core.erasure")


def erase_sessions(ids: Iterable[UUID], by: str) -> int:
    ids = list(ids)
    for run_id in ids:
        erasure.erase_run(run_id)
    _log_and_flush(len(ids), by)
    return len(ids)


def erase_customer(name: str, by: str) -> int:
    """Returns how many sessions went with them."""
    sessions = Session.objects.filter(customer=name).values_list("pk", flat=True)
    count = 0
    while ids := list(sessions.all()):  # they may open another in the meantime
        count += len(ids)
        for run_id in ids:
            erasure.erase_run(run_id)
    with transaction.atomic():
        erasure.erase_customer(name)
        Customer.objects.filter(name=name).delete()
    _log_and_flush(count, by)
    return count


def _log_and_flush(sessions: int, by: str) -> None:
    log.info("%s erased %s sessions.", by, sessions)
    transaction.on_commit(refresh_inbox)
    transaction.on_commit(erasure.flush, robust=True)
