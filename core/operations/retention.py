"""Deleting what is old."""

import logging
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import ProtectedError, Q, QuerySet, RestrictedError
from django.dispatch import Signal
from django.utils import timezone

from core.access.models import Receipt
from core.operations import exposition
from core.private import store
from core.runs import erasure, kinds
from core.runs.models import FINISHED, Call, Run, Status

log = logging.getLogger(__name__)
RECEIPT_LIFETIME = timedelta(days=7)
BATCH = 5000

pruning = Signal()  # sent hourly and after pruning, for an app to delete what nothing uses any more


def expired(before: datetime) -> QuerySet[Run]:
    """Runs that ended, and conversations that fell silent, before then. A child run goes with its parent."""
    silent = Q(status=Status.WAITING, kind__in=kinds.conversational(), wake_at=None) & ~Q(
        questions__open=True
    )
    silent &= ~Q(children__status__in=[Status.WAITING, Status.PAUSED])
    return Run.objects.filter(Q(status__in=FINISHED) | silent, parent=None, updated_at__lt=before)


def prune(before: datetime) -> int:
    """Delete expired runs with all that belongs to them. Returns how many went."""
    deleted = sum(_delete(run_id, before) for run_id in list(expired(before).values_list("id", flat=True)))
    _delete_in_batches(Call.objects.filter(run=None, created_at__lt=before))
    _delete_in_batches(Receipt.objects.filter(created_at__lt=before))
    pruning.send(None)
    return deleted


def _delete(run_id: UUID, before: datetime) -> bool:
    """A transaction each, under the run's lock, so that one which has just had a message stays."""
    try:
        with transaction.atomic():
            run = Run.objects.select_for_update(skip_locked=True).filter(id=run_id, updated_at__lt=before)
            return bool(run.exists() and Run.objects.filter(id=run_id).delete()[0])
    except (ProtectedError, RestrictedError):
        # Something that an author keeps, such as a world, still needs it.
        return False


def _delete_in_batches(rows: QuerySet) -> None:
    while rows.model.objects.filter(pk__in=rows.values("pk")[:BATCH]).delete()[0]:
        continue


def tidy() -> None:
    """Every worker does this hourly."""
    now = timezone.now()
    _delete_in_batches(Receipt.objects.filter(created_at__lt=now - RECEIPT_LIFETIME))
    _delete_in_batches(Session.objects.filter(expire_date__lt=now))
    store.drop_old()
    pruning.send(None)
    erasure.flush()
    exposition.samples_by_process()  # reading them removes those of processes that are gone
    days = settings.REPERTORY_RETENTION_DAYS
    if days and (deleted := prune(days_ago(days))):
        log.info("Deleted %s runs that were last active more than %g days ago.", deleted, days)


def days_ago(days: float) -> datetime:
    return timezone.now() - timedelta(days=min(days, 365_000))  # more would be before the year 1
