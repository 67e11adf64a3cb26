"""The simplest queries, with their SQL built once.

The engine runs the same few statements at every step, and the ORM takes several times longer to build one
than the database takes to run it. Conditions are `column=value`, and `column__gte=value`, which also orders.
"""

import functools
from collections.abc import Sequence
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model

M = TypeVar("M", bound=Model)
Names = tuple[str, ...]


@functools.cache
def _field(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name.removesuffix("__gte"))


def _column(model: type[Model], name: str) -> str:
    return f'"{_field(model, name).column}"'


def _cursor(db: Any) -> Any:
    return getattr(db, "preparing_cursor", db.cursor)()


def _adapted(model: type[Model], values: dict[str, Any], db: Any) -> list[Any]:
    return [_field(model, name).get_db_prep_value(value, db) for name, value in values.items()]


def _split(where: dict[str, Any]) -> tuple[dict[str, Any], Names]:
    nulls = tuple(name for name, value in where.items() if value is None)
    return {name: value for name, value in where.items() if value is not None}, nulls


def _conditions(model: type[Model], names: Names, nulls: Names) -> str:
    compared = [f"{_column(model, name)} {'>=' if name.endswith('__gte') else '='} %s" for name in names]
    return " AND ".join([*compared, *(f"{_column(model, name)} IS NULL" for name in nulls)])


@functools.cache
def _select(model: type[Model], without: Names, names: Names, nulls: Names, limit: int, lock: bool) -> Any:
    fields = [field for field in model._meta.concrete_fields if field.name not in without]
    columns = ", ".join(_column(model, field.name) for field in fields)
    sql = f"SELECT {columns} FROM {model._meta.db_table} WHERE {_conditions(model, names, nulls)}"
    sql += "".join(f" ORDER BY {_column(model, name)}" for name in names if name.endswith("__gte"))
    sql += f" LIMIT {limit:d}" + " FOR NO KEY UPDATE" * (lock and connection.features.has_select_for_update)
    compiler = model._base_manager.all().query.get_compiler(DEFAULT_DB_ALIAS)
    converters = compiler.get_converters([field.get_col(model._meta.db_table) for field in fields])
    return sql, [field.attname for field in fields], converters


def select(model: type[M], limit: int, *, without: Names = (), lock: bool = False, **where: Any) -> list[M]:
    """Rows as model instances, whose fields in `without` are deferred."""
    db, (compared, nulls) = connections[DEFAULT_DB_ALIAS], _split(where)
    sql, attributes, converters = _select(model, without, tuple(compared), nulls, limit, lock)
    with _cursor(db) as cursor:
        cursor.execute(sql, _adapted(model, compared, db))
        found = [list(row) for row in cursor.fetchall()]
    for row in found:
        for position, (functions, column) in converters.items():
            for convert in functions:
                row[position] = convert(row[position], column, db)
    return [model.from_db(DEFAULT_DB_ALIAS, attributes, row) for row in found]


def first(model: type[M], *, without: Names = (), lock: bool = False, **where: Any) -> M | None:
    return next(iter(select(model, 1, without=without, lock=lock, **where)), None)


@functools.cache
def _update(
    model: type[Model], sets: Names, adds: Names, names: Names, nulls: Names, skip_locked: bool
) -> str:
    table, conditions = model._meta.db_table, _conditions(model, names, nulls)
    changes = [f"{_column(model, name)} = %s" for name in sets]
    changes += [f"{_column(model, name)} = {_column(model, name)} + %s" for name in adds]
    if skip_locked and connection.features.has_select_for_update_skip_locked:
        conditions = f"id = (SELECT id FROM {table} WHERE {conditions} FOR NO KEY UPDATE SKIP LOCKED)"
    return f"UPDATE {table} SET {', '.join(changes)} WHERE {conditions}"


def update(
    model: type[Model], where: dict[str, Any], *, add: dict[str, Any] | None = None, skip_locked: bool = False,
    **values: Any,
) -> bool:  # fmt: skip
    """Set `values` and increase by `add` in one row. Returns whether it matched and, if asked, was free."""
    db, (compared, nulls), add = connections[DEFAULT_DB_ALIAS], _split(where), add or {}
    sql = _update(model, tuple(values), tuple(add), tuple(compared), nulls, skip_locked)
    with _cursor(db) as cursor:
        cursor.execute(
            sql, [value for part in (values, add, compared) for value in _adapted(model, part, db)]
        )
        return cursor.rowcount > 0


def update_each(model: type[Model], wheres: Sequence[dict[str, Any]], **values: Any) -> None:
    """Set `values` in a few hundred rows at most, passing over those that are locked. No condition is None."""
    db = connections[DEFAULT_DB_ALIAS]
    table = model._meta.db_table
    conditions = " OR ".join(f"({_conditions(model, tuple(where), ())})" for where in wheres)
    if db.features.has_select_for_update_skip_locked:
        conditions = f"id IN (SELECT id FROM {table} WHERE {conditions} FOR NO KEY UPDATE SKIP LOCKED)"
    changes = ", ".join(f"{_column(model, name)} = %s" for name in values)
    parameters = [value for part in (values, *wheres) for value in _adapted(model, part, db)]
    with db.cursor() as cursor:
        cursor.execute(f"UPDATE {table} SET {changes} WHERE {conditions}", parameters)


def insert(rows: Sequence[Model]) -> None:
    """Store new rows of one model, which have their keys already. No signal is sent."""
    if not rows:
        return
    db, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    fields = meta.concrete_fields
    columns = ", ".join(f'"{field.column}"' for field in fields)
    marks, batch = f"({', '.join(['%s'] * len(fields))})", 999 // len(fields)
    with _cursor(db) as cursor:
        for start in range(0, len(rows), batch):
            some = rows[start : start + batch]
            cursor.execute(
                f"INSERT INTO {meta.db_table} ({columns}) VALUES {', '.join([marks] * len(some))}",
                [
                    field.get_db_prep_value(getattr(row, field.attname), db)
                    for row in some
                    for field in fields
                ],
            )
    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
