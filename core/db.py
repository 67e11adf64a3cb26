"""Database helpers that work alike on SQLite and PostgreSQL."""

import asyncio
import json
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from django.db import DEFAULT_DB_ALIAS, InterfaceError, InternalError, OperationalError, connections, models

from core.jsonutil import clean_text, dumps

# The database is away or busy: the work is sound and can be tried again.
# InternalError is how PostgreSQL ends the transaction of a process that froze in the middle of it.
UNAVAILABLE = (OperationalError, InterfaceError, InternalError)

# For each class of field: the usual type of its values, and what a driver needs done to those, if anything.
QuickAdapters = dict[type[models.Field], tuple[type, Callable[[Any], Any] | None]]
PLAIN_FIELDS: QuickAdapters = {
    models.CharField: (str, None),
    models.TextField: (str, None),
    models.BooleanField: (bool, None),
    models.FloatField: (float, None),
}
# For each class of field: what a driver's values need, in place of Django's slower converters.
QuickConverters = dict[type[models.Field], list[Callable[[Any], Any]]]
_thread = threading.local()
_decoder = json.JSONDecoder()


class Executed(NamedTuple):
    """What a back end's `statement` returns."""

    rows: list[tuple[Any, ...]]
    changed: int


class Document(models.Field):
    """JSON kept as text. Unlike jsonb it keeps the order of keys, which authors rely on."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        return None if value is None else _decoder.raw_decode(value)[0]

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None and self.null else clean_text(dumps(value))

    def value_to_string(self, obj: models.Model) -> Any:
        return self.value_from_object(obj)

    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        from core.formats.fields import YamlField

        empty = self.get_default() if self.has_default() else None
        return super().formfield(
            **{"form_class": YamlField, "empty": empty, "show_hidden_initial": False, **kwargs}
        )


def as_stored(value: Any) -> Any:
    """A value as it would be read back from a `Document`."""
    return _decoder.raw_decode(clean_text(dumps(value)))[0]


def database() -> Any:
    """This thread's `django.db.connection`, without the search for it at every use."""
    if asyncio._get_running_loop():  # there each task has its own
        return connections[DEFAULT_DB_ALIAS]
    try:
        return _thread.database
    except AttributeError:
        _thread.database = connections[DEFAULT_DB_ALIAS]
        return _thread.database


def release_connection() -> None:
    """Give the connection back to its pool, before a slow wait."""
    db = database()
    if db.connection is not None and not db.in_atomic_block:
        db.release()
