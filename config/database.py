"""Bringing the database up to date before a command uses it."""

import contextlib
import logging
import time
from collections.abc import Iterator

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from core.access.signin import ensure_groups
from core.bundles.loading import load_examples
from core.db import UNAVAILABLE

log = logging.getLogger(__name__)
ADVISORY_LOCK = 0x5245_5045_5254


def is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


@contextlib.contextmanager
def alone() -> Iterator[None]:
    """Keep other starting processes out."""
    if connection.vendor == "sqlite":
        with FileLock(settings.REPERTORY_DATA / "migrate.lock"):
            yield
        return
    import psycopg

    # On a connection of its own: the pooled one is handed back during slow work.
    with psycopg.connect(**connection.get_connection_params(), autocommit=True) as holder:
        holder.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        yield


def prepare(migrate: bool) -> None:
    import psycopg

    try:
        with alone():
            if is_behind():
                if not migrate:
                    raise CommandError("The database needs migrating. Run: repertory migrate")
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
            ensure_groups()
            load_examples()
    except (*UNAVAILABLE, psycopg.OperationalError) as error:
        where = "DATABASE_URL" if settings.DATABASE_URL else settings.DATABASES["default"]["NAME"]
        raise CommandError(f"Cannot use the database ({where}): {error}") from None
    finally:
        connection.close()


def wait_for_schema() -> None:
    """A worker may start before the server that migrates."""
    while True:
        try:
            if not is_behind():
                return
            log.warning(
                "Waiting for the database to be migrated by 'repertory serve' or 'repertory migrate'."
            )
        except UNAVAILABLE as error:
            log.warning("Waiting for the database: %s", error)
        finally:
            connection.close()
        time.sleep(2)
