"""PostgreSQL with prepared statements, and a pool that never hands out a connection that a restart has ended.

Behind a pooler such as PgBouncer, each transaction may run on another of the server's connections. There
nothing is prepared or set for longer than a transaction.
"""

import select
from datetime import datetime
from typing import Any, ClassVar
from uuid import UUID

from django.conf import settings
from django.db import models
from django.db.backends.postgresql import base, schema

from core.db import PLAIN_FIELDS, Executed, QuickAdapters, QuickConverters


def _idle_limit() -> str:
    """A worker that freezes inside a transaction must not keep its row locks past its lease."""
    milliseconds = int(max(settings.REPERTORY_LEASE_SECONDS, 3) * 1000)
    return f"idle_in_transaction_session_timeout = {milliseconds}"


def _is_behind_pooler(connection: Any) -> bool:
    """A pooler makes up the process id that it gives a client, since no one process serves it."""
    return connection.execute("SELECT pg_backend_pid()").fetchone()[0] != connection.info.backend_pid


def _has_hung_up(connection: Any) -> bool:
    """An idle connection has nothing to read unless the server has closed it. This costs no round trip."""
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))


class SchemaEditor(schema.DatabaseSchemaEditor):
    def __enter__(self) -> Any:
        """Between two statements a migration may compute for longer than a lease."""
        editor = super().__enter__()
        if self.connection.in_atomic_block and not self.collect_sql:
            with self.connection.cursor() as cursor:
                cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        return editor


class DatabaseWrapper(base.DatabaseWrapper):
    SchemaEditorClass = SchemaEditor
    pool: Any
    threads_at_once = 16  # for `core.pace`: most of them are waiting for the server's answer
    # Not whole numbers: Django tells the server the size of each.
    quick_adapters: ClassVar[QuickAdapters] = PLAIN_FIELDS | {
        models.UUIDField: (UUID, None),
        models.DateTimeField: (datetime, None),
    }
    quick_converters: ClassVar[QuickConverters] = {}

    def statement(self, sql: str, parameters: list[Any]) -> Executed:
        """For statements that come again and again: the server plans each once for a connection."""
        self.ensure_connection()
        with self.wrap_database_errors:
            cursor = self._prepare_cursor(base.ServerBindingCursor(self.connection))  # type: ignore[attr-defined]
        with cursor:
            cursor.execute(sql, parameters)
            rows = cursor.fetchall() if cursor.description else []
            return Executed(rows, cursor.rowcount)

    def release(self) -> None:
        if self.pool:
            self.close()

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        while True:
            connection = super().get_new_connection(conn_params)
            if not self.pool or not _has_hung_up(connection):
                return connection
            connection.close()
            self.pool.putconn(connection)

    def _configure_connection(self, connection: Any) -> bool:
        super()._configure_connection(connection)  # type: ignore[misc]
        connection.is_behind_pooler = _is_behind_pooler(connection)
        if connection.is_behind_pooler:
            connection.prepare_threshold = None
        else:
            connection.execute(f"SET {_idle_limit()}")
        return True  # there is something to commit

    def _set_autocommit(self, autocommit: bool) -> None:
        super()._set_autocommit(autocommit)  # type: ignore[misc]
        if not autocommit and self.connection.is_behind_pooler:  # a transaction begins
            with self.wrap_database_errors:
                self.connection.execute(f"SET LOCAL {_idle_limit()}")

    def chunked_cursor(self) -> Any:
        self.ensure_connection()
        if self.connection.is_behind_pooler and not self.in_atomic_block:
            return self.cursor()  # one on the server would be lost after its first statement
        return super().chunked_cursor()
