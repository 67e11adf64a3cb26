"""PostgreSQL with prepared statements, and a pool that never hands out a connection that a restart has ended."""

import select
from typing import Any

from django.db.backends.postgresql import base


def _has_hung_up(connection: Any) -> bool:
    """An idle connection has nothing to read unless the server said goodbye. This costs no round trip."""
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))


class DatabaseWrapper(base.DatabaseWrapper):
    pool: Any

    def preparing_cursor(self) -> Any:
        """For statements that come again and again: the server plans each once for a connection."""
        self.ensure_connection()
        with self.wrap_database_errors:
            return self._prepare_cursor(base.ServerBindingCursor(self.connection))  # type: ignore[attr-defined]

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        while True:
            connection = super().get_new_connection(conn_params)
            if not self.pool or not _has_hung_up(connection):
                return connection
            connection.close()
            self.pool.putconn(connection)
