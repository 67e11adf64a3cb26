"""Erasing runs and customers, with every copy of what they hold.

A row whose foreign key to a run cascades goes by itself. For any other copy, an app has three ways to join in:
`register` for rows that outlive their run, `cache_for` for the cache, and the signal `erasing` for the rest.
"""

import contextlib
import logging
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.cache import cache
from django.db import connection, transaction
from django.db.models import Model, QuerySet
from django.db.models.signals import post_delete
from django.dispatch import Signal

from core import pubsub
from core.errors import NotFound
from core.runs import status
from core.runs.models import DerivedRow, Opening, Run, Status

log = logging.getLogger(__name__)
FLUSH_SECONDS = 10
FORKS = Run._meta.label_lower

# Sent inside the transaction, before any row goes: with `ids`, a set of runs, and `customer`, which is empty.
# When a customer is erased it is sent once more, after their runs, with no `ids` and their name as `customer`.
erasing = Signal()


@dataclass(frozen=True)
class Derived:
    """A table whose rows are made from what was said in a run, and are kept when the run is pruned."""

    model: type[Model]
    run_field: str
    erase: Callable[[QuerySet[Any]], object]

    @property
    def label(self) -> str:
        return self.model._meta.label_lower

    def made_from(self, run_ids: Collection[UUID]) -> QuerySet[Any]:
        return self.model._default_manager.filter(**{f"{self.run_field}__in": run_ids})


_derived: dict[str, Derived] = {}


def register(
    model: type[Model], run_field: str, erase: Callable[[QuerySet[Any]], object] = QuerySet.delete
) -> None:
    """Have a table's rows erased with the run that `run_field` names, or with its customer if it was pruned."""
    derived = Derived(model, run_field, erase)
    _derived[derived.label] = derived


def keep_out_of_admin_log(model: type[Model]) -> None:
    """Admin's log quotes each row that is edited or deleted. Have the quotes go when the row does."""
    post_delete.connect(_blank_log_entries, model)


def _blank_log_entries(instance: Model, **_: Any) -> None:
    content_type = ContentType.objects.get_for_model(instance)
    LogEntry.objects.filter(content_type=content_type, object_id=str(instance.pk)).update(object_repr="")


def cache_for(run_id: UUID, key: str, value: Any, seconds: int) -> None:
    """Cache a value that holds a run's words, so that it is erased with the run. Call it from the run's step."""
    expiries = cache.get(_cache_index(run_id), {})
    now = time.time()
    expiries = {name: expiry for name, expiry in expiries.items() if expiry > now}
    expiries[key] = now + seconds
    cache.set(_cache_index(run_id), expiries, int(max(expiries.values()) - now) + 1)
    cache.set(key, value, seconds)


def _cache_index(run_id: UUID) -> str:
    return f"cached-for:{run_id}"


def _clear_cache(run_ids: Collection[UUID]) -> None:
    indexes = cache.get_many(map(_cache_index, run_ids))
    cache.delete_many([*indexes, *(key for keys in indexes.values() for key in keys)])


def _generations(run_ids: Iterable[UUID]) -> list[set[UUID]]:
    """The runs, then their children and forks, and so on down. All of these hold what was said."""
    generations = [set(run_ids)]
    while level := generations[-1]:
        children = Run.objects.filter(parent__in=level).values_list("id", flat=True)
        forks = Opening.objects.filter(source__in=level, independent=False).values_list("run", flat=True)
        generations.append({*children, *forks})
    return generations


def _lock_family(run_id: UUID) -> dict[UUID, Run]:
    """A child or a fork is made under its source's lock, so once all are locked no more can appear."""
    locked: dict[UUID, Run] = {}
    while True:
        upwards = [member for level in reversed(_generations([run_id])) for member in level]
        before = len(locked)
        for member in upwards:
            with contextlib.suppress(NotFound):
                locked[member] = locked.get(member) or status.lock(member)
        if len(locked) == before:
            return locked


@transaction.atomic
def erase_run(run_id: UUID) -> None:
    """Erase a run with its child runs and forks. Their workers find the leases gone, and write nothing more."""
    family = _lock_family(run_id)
    if run_id not in family:
        return
    run = family[run_id]
    if run.parent_id and not run.finished:
        status.set_finished(run, Status.CANCELLED)  # tells the parent, which may be waiting for it
    ids = set(family)
    erasing.send(Run, ids=ids, customer="")
    for derived in _derived.values():
        derived.erase(derived.made_from(ids))
    LogEntry.objects.filter(object_id__in=[str(each) for each in ids]).delete()
    Opening.objects.filter(run__in=ids).delete()  # first, or `keep_track` would note the forks
    Run.objects.filter(id__in=ids).delete()

    def announce() -> None:
        for member in family.values():
            pubsub.publish(member.topic, {"type": "changed", "erased": True})
        _clear_cache(ids)

    transaction.on_commit(announce, robust=True)


def keep_track(run_id: UUID, customer: str) -> None:
    """A customer's run is about to be deleted, but not erased. Note which rows will outlive it."""
    ids = set().union(*_generations([run_id]))
    forks = Opening.objects.filter(run__in=ids, source__in=ids).values_list("run", flat=True)
    rows: list[tuple[str, Any]] = [(FORKS, fork) for fork in forks]
    for derived in _derived.values():
        rows += [(derived.label, pk) for pk in derived.made_from(ids).values_list("pk", flat=True)]
    DerivedRow.objects.bulk_create(DerivedRow(customer=customer, table=table, row=pk) for table, pk in rows)


@transaction.atomic
def erase_customer(name: str) -> None:
    """Erase what is kept under a customer's name, and what came of their pruned runs. Erase their runs first."""
    erasing.send(Run, ids=set(), customer=name)
    tracked = DerivedRow.objects.filter(customer=name)
    for fork in tracked.filter(table=FORKS):
        erase_run(UUID(fork.row))
    for derived in _derived.values():
        keys = list(tracked.filter(table=derived.label).values_list("row", flat=True))
        derived.erase(derived.model._default_manager.filter(pk__in=keys))
    tracked.delete()


def flush() -> None:
    """SQLite keeps old pages in its log until that is folded into the database. Call this after erasing."""
    if connection.vendor != "sqlite":
        return
    deadline = time.monotonic() + FLUSH_SECONDS
    with connection.cursor() as cursor:
        # While it waits for a reader, such as a backup, it keeps every writer out. So it waits in short turns.
        usual = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
        cursor.execute("PRAGMA busy_timeout = 200")
        try:
            while cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    log.warning("A long read keeps old pages in SQLite's log. Workers try again each hour.")
                    return
                time.sleep(0.2)
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual:d}")
