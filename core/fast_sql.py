"""The simplest queries, with their SQL built once.

The engine runs the same few statements at every step, and the ORM takes several times longer to build one
than the database takes to run it. Conditions are `column=value`, `column__lte=value`, and `column__gte=value`,
which also orders.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model
from django.db.models.base import ModelState
from django.db.models.signals import post_save

M = TypeVar("M", bound=Model)
Names = tuple[str, ...]
OPERATORS = {"": "=", "gte": ">=", "lte": "<="}


@functools.cache
def _field(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name.partition("__")[0])


def _column(model: type[Model], name: str) -> str:
    return f'"{_field(model, name).column}"'


class Adapter(NamedTuple):
    """How a column's values are given to the database."""

    usual: type | None  # values of this very type need only `quick`, or nothing if there is none
    quick: Callable[[Any], Any] | None
    general: Callable[[Any, Any], Any]  # Django's own way


@functools.cache
def _adapters(model: type[Model], names: Names) -> list[Adapter]:
    adapters = []
    for name in names:
        field = _field(model, name)
        # By its own class: a subclass, such as a Document, stores something other than what it is given.
        field_class = type(getattr(field, "target_field", field))
        usual, quick = _db().quick_adapters.get(field_class, (None, None))
        adapters.append(Adapter(usual, quick, field.get_db_prep_value))
    return adapters


def _adapted(model: type[Model], values: dict[str, Any], db: Any) -> list[Any]:
    adapted = []
    for (usual, quick, general), value in zip(_adapters(model, tuple(values)), values.values(), strict=True):
        if type(value) is usual:
            adapted.append(quick(value) if quick else value)
        elif value is None and usual:
            adapted.append(None)
        else:
            adapted.append(general(value, db))
    return adapted


def _db() -> Any:
    return connections[DEFAULT_DB_ALIAS]


def _split(where: dict[str, Any]) -> tuple[dict[str, Any], Names]:
    """The conditions that compare with a value, and the columns that must be null."""
    compared = {name: value for name, value in where.items() if value is not None}
    if len(compared) == len(where):
        return compared, ()
    return compared, tuple(name for name in where if name not in compared)


def _conditions(model: type[Model], names: Names, nulls: Names) -> str:
    compared = [f"{_column(model, name)} {OPERATORS[name.partition('__')[2]]} %s" for name in names]
    return " AND ".join([*compared, *(f"{_column(model, name)} IS NULL" for name in nulls)])


@functools.cache
def _select(
    model: type[Model], only: Names, without: Names, names: Names, nulls: Names, limit: int, lock: bool
) -> Any:
    fields = [field for field in model._meta.concrete_fields if field.name not in without]
    fields = [field for field in fields if not only or field.primary_key or field.name in only]
    columns = ", ".join(_column(model, field.name) for field in fields)
    sql = f"SELECT {columns} FROM {model._meta.db_table} WHERE {_conditions(model, names, nulls)}"
    sql += "".join(f" ORDER BY {_column(model, name)}" for name in names if name.endswith("__gte"))
    sql += f" LIMIT {limit:d}" + " FOR NO KEY UPDATE" * (lock and connection.features.has_select_for_update)
    compiler = model._base_manager.all().query.get_compiler(DEFAULT_DB_ALIAS)
    found = compiler.get_converters([field.get_col(model._meta.db_table) for field in fields])
    converters = [
        (fields[position].attname, convert, column)
        for position, (functions, column) in found.items()
        for convert in functions
    ]
    return sql, [field.attname for field in fields], converters


def select(
    model: type[M], limit: int, *, only: Names = (), without: Names = (), lock: bool = False, **where: Any
) -> list[M]:
    """Rows as model instances. Fields in `without`, or not in `only`, are deferred. No `__init__` is run."""
    db = _db()
    compared, nulls = _split(where)
    sql, attributes, converters = _select(model, only, without, tuple(compared), nulls, limit, lock)
    found = []
    for columns in db.statement(sql, _adapted(model, compared, db)).rows:
        row = model.__new__(model)
        values = vars(row)
        values.update(zip(attributes, columns, strict=True))
        for name, convert, column in converters:
            if values[name] is not None:
                values[name] = convert(values[name], column, db)
        row._state = ModelState()
        _mark_stored(row)
        found.append(row)
    return found


def _mark_stored(row: Model) -> None:
    row._state.adding = False
    row._state.db = DEFAULT_DB_ALIAS


def first(
    model: type[M], *, only: Names = (), without: Names = (), lock: bool = False, **where: Any
) -> M | None:
    found = select(model, 1, only=only, without=without, lock=lock, **where)
    return found[0] if found else None


def exists(model: type[Model], *, lock: bool = False, **where: Any) -> bool:
    db = _db()
    compared, nulls = _split(where)
    sql, _, _ = _select(model, ("id",), (), tuple(compared), nulls, 1, lock)
    return bool(db.statement(sql, _adapted(model, compared, db)).rows)


def load(row: Model, name: str) -> None:
    """Read one field from the database."""
    setattr(row, name, getattr(first(type(row), only=(name,), id=row.pk), name))


@functools.cache
def _update(
    model: type[Model], sets: Names, adds: Names, names: Names, nulls: Names, skip_locked: bool
) -> str:
    table = model._meta.db_table
    conditions = _conditions(model, names, nulls)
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
    db = _db()
    add = add or {}
    compared, nulls = _split(where)
    sql = _update(model, tuple(values), tuple(add), tuple(compared), nulls, skip_locked)
    parameters = [value for part in (values, add, compared) if part for value in _adapted(model, part, db)]
    return db.statement(sql, parameters).changed > 0


def delete(model: type[Model], id: object) -> None:
    """Delete a row that nothing refers to. No signal is sent."""
    db = _db()
    db.statement(f"DELETE FROM {model._meta.db_table} WHERE id = %s", _adapted(model, {"id": id}, db))


def update_each(model: type[Model], wheres: Sequence[dict[str, Any]], **values: Any) -> None:
    """Set `values` in a few hundred rows at most, passing over those that are locked. No condition is None."""
    db = _db()
    table = model._meta.db_table
    conditions = " OR ".join(f"({_conditions(model, tuple(where), ())})" for where in wheres)
    if db.features.has_select_for_update_skip_locked:
        conditions = f"id IN (SELECT id FROM {table} WHERE {conditions} FOR NO KEY UPDATE SKIP LOCKED)"
    changes = ", ".join(f"{_column(model, name)} = %s" for name in values)
    parameters = [value for part in (values, *wheres) for value in _adapted(model, part, db)]
    with db.cursor() as cursor:
        cursor.execute(f"UPDATE {table} SET {changes} WHERE {conditions}", parameters)


@functools.cache
def _attributes(model: type[Model], numbered: bool) -> Names:
    """`numbered` leaves out the key, for the database to choose."""
    return tuple(
        field.attname for field in model._meta.concrete_fields if not (numbered and field.primary_key)
    )


@functools.cache
def _insert(model: type[Model], names: Names, rows: int) -> str:
    columns = ", ".join(_column(model, name) for name in names)
    marks = f"({', '.join(['%s'] * len(names))})"
    return f"INSERT INTO {model._meta.db_table} ({columns}) VALUES {', '.join([marks] * rows)}"


def _values(row: Model, names: Names) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}


def insert(rows: Sequence[Model]) -> None:
    """Store new rows of one model. Those with no key are given one, which they do not learn. No signal is sent."""
    if not rows:
        return
    db = _db()
    model = type(rows[0])
    names = _attributes(model, numbered=rows[0].pk is None)
    batch = 999 // len(names)
    for start in range(0, len(rows), batch):
        some = rows[start : start + batch]
        parameters = [value for row in some for value in _adapted(model, _values(row, names), db)]
        db.statement(_insert(model, names, len(some)), parameters)
    for row in rows:
        _mark_stored(row)


def add(row: Model) -> int:
    """Store a new row, and return the key that the database chose for it. No signal is sent."""
    db = _db()
    model = type(row)
    values = _values(row, _attributes(model, numbered=True))
    sql = _insert(model, tuple(values), 1)
    if db.features.can_return_columns_from_insert:
        row.pk = db.statement(f"{sql} RETURNING id", _adapted(model, values, db)).rows[0][0]
    else:  # SQLite before 3.35
        db.statement(sql, _adapted(model, values, db))
        row.pk = db.statement("SELECT last_insert_rowid()", []).rows[0][0]
    _mark_stored(row)
    return row.pk


def save(row: Model, unchanged: Names = ()) -> None:
    """As `row.save()`, for a model whose key the database chooses. Only `post_save` is sent.

    An update leaves out the columns in `unchanged`, which spares their indexes.
    """
    model = type(row)
    is_new = row.pk is None
    names = tuple(name for name in _attributes(model, numbered=True) if name not in unchanged)
    if is_new:
        add(row)
    elif not update(model, {"id": row.pk}, **_values(row, names)):
        return row.save()
    post_save.send(model, instance=row, created=is_new, update_fields=None, raw=False, using=DEFAULT_DB_ALIAS)
