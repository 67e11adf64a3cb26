"""Bringing the database up to date before a command uses it."""

import contextlib
import logging
import os
import time
from collections.abc import Iterator

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import Error, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from core.access.signin import ensure_groups
from core.bundles.loading import load_examples
from core.db import UNAVAILABLE
from core.models import Setting

log = logging.getLogger(__name__)
ADVISORY_LOCK = 0x5245_5045_5254


def needs_migrating() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


@contextlib.contextmanager
def migration_lock() -> Iterator[None]:
    """Keep other starting processes out."""
    if connection.vendor == "sqlite":
        with FileLock(settings.REPERTORY_DATA / "migrate.lock"):
            yield
        return
    import psycopg

    # On a connection of its own: the pooled one is handed back during slow work.
    # A transaction holds the lock, since behind PgBouncer a session's lock would outlive this process.
    with psycopg.connect(**connection.get_connection_params()) as holder:
        holder.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        holder.execute("SELECT pg_advisory_xact_lock(%s)", [ADVISORY_LOCK])
        yield


def prepare(migrate: bool) -> None:
    """Migrate if allowed, and make sure of the built-in groups and the examples."""
    import psycopg

    try:
        with migration_lock():
            if needs_migrating():
                if not migrate:
                    raise CommandError("The database needs migrating. Run: repertory migrate")
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
            ensure_groups()
            load_examples()
    except (*UNAVAILABLE, psycopg.OperationalError, OSError) as error:
        raise CommandError(explain(error)) from None
    finally:
        connection.close()


def _read_only_paths() -> list[str]:
    """SQLite writes to its file, to two beside it, and to the folder, where it makes those two."""
    if settings.DATABASE_URL:
        return []
    folder = settings.REPERTORY_DATA
    paths = [folder, *sorted(folder.glob("repertory.sqlite3*")), *folder.glob("migrate.lock")]
    return [str(path) for path in paths if not os.access(path, os.W_OK)]


def explain(error: Exception | str) -> str:
    """Why the database cannot be used, in a line."""
    where = "DATABASE_URL" if settings.DATABASE_URL else settings.DATABASES["default"]["NAME"]
    cause = " ".join(str(error).split()).rstrip(".")
    message = f"Cannot use the database ({where}): {cause}."
    if paths := _read_only_paths():
        message += f" Give this user the right to write to {', '.join(paths)}, or set REPERTORY_DATA."
    return message


def require_writable() -> None:
    """Make a write and take it back. A database that is read-only, such as a replica, opens without complaint."""
    if _read_only_paths():
        raise CommandError(explain("it is read-only"))
    try:
        with transaction.atomic():
            Setting.put("written", True)
            transaction.set_rollback(True)
    except Error as error:
        raise CommandError(explain(error)) from None


def wait_for_schema() -> None:
    """A worker may start before the server that migrates."""
    while True:
        try:
            if not needs_migrating():
                return
            log.warning(
                "Waiting for the database to be migrated by 'repertory serve' or 'repertory migrate'."
            )
        except UNAVAILABLE as error:
            log.warning("Waiting for the database: %s", error)
        finally:
            connection.close()
        time.sleep(2)
