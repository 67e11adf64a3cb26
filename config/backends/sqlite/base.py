"""SQLite whose writers queue inside the process, and whose connections are shared between threads.

SQLite's own way to wait is to sleep and try again, for up to 100 ms at a time and in no order. With a
lock in front, the next writer starts as soon as the last has committed.
"""

import contextlib
import functools
import os
import sqlite3
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from operator import attrgetter, methodcaller
from typing import Any, ClassVar
from uuid import UUID

from django.db import OperationalError, models
from django.db.backends.sqlite3 import base, introspection

from core.db import PLAIN_FIELDS, Executed, QuickAdapters, QuickConverters

SPARE_CONNECTIONS = 32
_write_lock = threading.Lock()
_next_writer = threading.Lock()
_spare: defaultdict[str, list[sqlite3.Connection]] = defaultdict(list)  # by file
os.register_at_fork(after_in_child=_spare.clear)


@functools.cache
def _with_question_marks(sql: str) -> str:
    return sql.replace("%s", "?")


def _as_utc_text(moment: datetime) -> str:
    """As Django stores it."""
    return str(moment.astimezone(UTC).replace(tzinfo=None))


def _take_write_lock(seconds: float) -> bool:
    """Through a second lock, or a thread that writes in a loop could take the first again before others woke."""
    until = time.monotonic() + seconds
    if not _next_writer.acquire(timeout=seconds):
        return False
    try:
        return _write_lock.acquire(timeout=max(0, until - time.monotonic()))
    finally:
        _next_writer.release()


class DatabaseIntrospection(introspection.DatabaseIntrospection):
    def get_table_list(self, cursor: Any) -> list[Any]:
        """Without full-text indexes, which SQLite lists as tables though writing to them corrupts them."""
        cursor.execute("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%'")
        indexes = tuple(f"{name}_" for (name,) in cursor.fetchall())
        return [table for table in super().get_table_list(cursor) if not f"{table.name}_".startswith(indexes)]


class DatabaseWrapper(base.DatabaseWrapper):
    introspection_class = DatabaseIntrospection
    threads_at_once = 1  # for `core.pace`: a query has no network to wait for
    writing = False  # whether this connection holds the write lock
    quick_adapters: ClassVar[QuickAdapters] = PLAIN_FIELDS | {
        models.IntegerField: (int, None),
        models.BigIntegerField: (int, None),
        models.UUIDField: (UUID, attrgetter("hex")),
        models.DateTimeField: (datetime, _as_utc_text),
    }
    quick_converters: ClassVar[QuickConverters] = {
        models.BooleanField: [],  # the driver has seen to these
        models.DateTimeField: [methodcaller("replace", tzinfo=UTC)],
        models.UUIDField: [functools.lru_cache(maxsize=1024)(UUID)],  # a step reads its run's id many times
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._with_write_lock)
        self.iterating: weakref.WeakSet[Any] = weakref.WeakSet()  # cursors that still have rows to give
        self.spare = _spare[str(self.settings_dict["NAME"])]
        self.has_released = False

    def statement(self, sql: str, parameters: list[Any]) -> Executed:
        """For the engine's own statements, which take less time than Django's cursor does."""
        if self.connection is None:
            self.ensure_connection()
        if self.needs_rollback:
            self.validate_no_broken_transaction()
        try:
            if self.writing or sql.startswith("SELECT"):
                return self._execute(sql, parameters)
            return self._with_write_lock(self._execute, sql, parameters)
        except sqlite3.Error:
            with self.wrap_database_errors:
                raise

    def _execute(self, sql: str, parameters: list[Any]) -> Executed:
        cursor = self.connection.execute(_with_question_marks(sql), parameters)
        return Executed(cursor.fetchall(), cursor.rowcount)

    def _start_transaction_under_autocommit(self) -> None:
        """A transaction that began by reading would fail as "locked" when it came to write."""
        self.statement("BEGIN IMMEDIATE", [])

    def release(self) -> None:
        """A thread that waits needs no connection, and each takes about a megabyte."""
        if self.connection is None or self.connection.in_transaction or self.iterating:
            return None
        if len(self.spare) >= SPARE_CONNECTIONS:
            return self.close()
        released = self.connection
        self.connection = None
        self.has_released = True
        self.spare.append(released)

    def connect(self) -> None:
        if self.has_released:  # so this object's own state is set up already
            with contextlib.suppress(IndexError):
                self.connection = self.spare.pop()
                return
        super().connect()

    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        try:
            return self.spare.pop()
        except IndexError:
            return super().get_new_connection(conn_params)

    def chunked_cursor(self) -> Any:
        self.iterating.add(cursor := super().chunked_cursor())
        return cursor

    def _with_write_lock(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if self.writing or not sql.startswith(("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")):
            return execute(sql, *rest)
        if not _take_write_lock(self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError("database is locked")
        self.writing = True
        try:
            return execute(sql, *rest)
        finally:
            self._release_write_lock()

    def _release_write_lock(self, closed: bool = False) -> None:
        if self.writing and (closed or not self.connection.in_transaction):
            self.writing = False
            _write_lock.release()

    def _commit(self) -> None:
        try:
            if self.connection is not None:
                self.connection.commit()
        except sqlite3.Error:
            with self.wrap_database_errors:
                raise
        finally:
            self._release_write_lock()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._release_write_lock()

    def _close(self) -> None:
        self.has_released = False
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._release_write_lock(closed=True)
