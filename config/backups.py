"""Backups that either database can restore.

A backup is a zip file: `manifest.json` names the migrations that had been applied, and each table is a file
with a JSON row on each line. Restoring builds that very schema, fills it, and then migrates onwards.
"""

import base64
import contextlib
import io
import itertools
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict

from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from django.utils import timezone

from config.version import VERSION
from core.access.vault import Sealed

FORMAT = 1
SKIPPED_TABLES = {"runs_presence"}  # the workers that it lists are gone by the time of a restore
Migration = tuple[str, str]  # its app and its name


class Table(TypedDict):
    columns: list[str]
    rows: int


class Manifest(TypedDict):
    format: int
    version: str
    made: str
    key_check: str  # encrypted, to tell whether the secret key is still the same
    migrations: list[Migration]
    tables: dict[str, Table]


class BackupError(Exception):
    pass


def _models(executor: MigrationExecutor, migrations: list[Migration]) -> dict[str, type[Model]]:
    """The models as those migrations left them, by table."""
    state = executor.loader.project_state(migrations)
    return {model._meta.db_table: model for model in state.apps.get_models(include_auto_created=True)}


def _require_known(executor: MigrationExecutor, migrations: list[Migration]) -> list[Migration]:
    if unknown := [".".join(node) for node in migrations if node not in executor.loader.graph.nodes]:
        raise BackupError(
            f"The migration {unknown[0]} is from a newer version, or an app that is not installed."
        )
    return migrations


@contextlib.contextmanager
def _snapshot() -> Iterator[None]:
    """Every table as of one moment, while work goes on."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN DEFERRED")
        else:
            cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _as_text(value: Any) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)


def _write_table(archive: zipfile.ZipFile, table: str, model: type[Model]) -> Table:
    columns = [field.attname for field in model._meta.concrete_fields]
    count = 0
    with io.TextIOWrapper(archive.open(f"{table}.jsonl", "w", force_zip64=True), "utf-8") as file:
        for row in model._base_manager.order_by().values_list(*columns).iterator(500):
            file.write(json.dumps(row, ensure_ascii=False, separators=(",", ":"), default=_as_text) + "\n")
            count += 1
    return {"columns": columns, "rows": count}


def back_up(path: Path) -> int:
    """Write a backup, whole or not at all. Returns the number of rows."""
    draft = path.with_name(f"{path.name}.partial")
    draft.touch(mode=0o600)
    try:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive, _snapshot():
            executor = MigrationExecutor(connection)
            if not (applied := _require_known(executor, list(executor.loader.applied_migrations))):
                raise BackupError("The database is empty. Check REPERTORY_DATA or DATABASE_URL.")
            tables = {
                table: _write_table(archive, table, model)
                for table, model in _models(executor, applied).items()
                if table not in SKIPPED_TABLES
            }
            manifest = Manifest(
                format=FORMAT,
                version=VERSION,
                made=timezone.now().isoformat(),
                key_check=Sealed.of("key"),
                migrations=applied,
                tables=tables,
            )
            archive.writestr("manifest.json", json.dumps(manifest, indent=1))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return sum(table["rows"] for table in tables.values())


def existing_tables() -> list[str]:
    ours = {*connection.introspection.django_table_names(), "django_migrations"}
    return [table for table in connection.introspection.table_names() if table in ours]


def _read_table(archive: zipfile.ZipFile, table: str, model: type[Model], about: Table) -> None:
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in about["columns"]]
    quote = connection.ops.quote_name
    count = 0
    columns = ", ".join(quote(str(field.column)) for field in fields)
    sql = f"INSERT INTO {quote(table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    with archive.open(f"{table}.jsonl") as file, connection.cursor() as cursor:
        while lines := list(itertools.islice(file, 500)):
            pairs = (zip(fields, json.loads(line), strict=True) for line in lines)
            cursor.executemany(
                sql, [[_to_database(field, value, cursor.db) for field, value in row] for row in pairs]
            )
            count += len(lines)
    if count != about["rows"]:
        raise ValueError(f"{table} has {count} rows and should have {about['rows']}")


def _to_database(field: Any, value: Any, db: Any) -> Any:
    if value is not None:
        value = field.to_python(value)
    return field.get_db_prep_save(value, db)


def _rebuild(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    migrations = _require_known(
        MigrationExecutor(connection), [(app, name) for app, name in manifest["migrations"]]
    )
    postgres = connection.vendor == "postgresql"
    with connection.constraint_checks_disabled(), transaction.atomic(), connection.cursor() as cursor:
        if postgres:
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        cascade = " CASCADE" if postgres else ""
        for table in existing_tables():
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")
        executor = MigrationExecutor(connection)
        executor.migrate(migrations)
        if postgres:  # migrations leave some constraints immediate, and tables are filled in no order
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        models = _models(executor, migrations)
        for statement in connection.ops.sql_flush(no_style(), list(models)):  # what migrations put there
            cursor.execute(statement)
        for table, about in manifest["tables"].items():
            _read_table(archive, table, models[table], about)
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def restore(path: Path) -> Manifest:
    """Replace the database in one transaction, so a damaged file changes nothing. Returns the manifest."""
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        if manifest["format"] != FORMAT:
            raise BackupError(f"This version reads backups of format {FORMAT}, not {manifest['format']}.")
        _rebuild(archive, manifest)
    return manifest
