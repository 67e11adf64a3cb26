"""SQLite whose writers queue inside the process.

SQLite's own way to wait is to sleep and try again, for up to 100 ms at a time and in no order. With a
lock in front, the next writer starts as soon as the last has committed.
"""

import threading
from collections.abc import Callable
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base, introspection

_turn = threading.Lock()


class DatabaseIntrospection(introspection.DatabaseIntrospection):
    def get_table_list(self, cursor: Any) -> list[Any]:
        """Without full-text indexes, which SQLite lists as tables though writing to them corrupts them."""
        cursor.execute("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%'")
        indexes = tuple(f"{name}_" for (name,) in cursor.fetchall())
        return [table for table in super().get_table_list(cursor) if not f"{table.name}_".startswith(indexes)]


class DatabaseWrapper(base.DatabaseWrapper):
    introspection_class = DatabaseIntrospection
    writing = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._in_turn)

    def _in_turn(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if self.writing or not sql.startswith(("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")):
            return execute(sql, *rest)
        if not _turn.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError("database is locked")
        self.writing = True
        try:
            return execute(sql, *rest)
        finally:
            self._pass_turn()

    def _pass_turn(self, closed: bool = False) -> None:
        if self.writing and (closed or not self.connection.in_transaction):
            self.writing = False
            _turn.release()

    def _commit(self) -> None:
        try:
            super()._commit()  # type: ignore[misc]
        finally:
            self._pass_turn()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._pass_turn()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._pass_turn(closed=True)
