"""The simplest queries, with their SQL built once.

The engine runs the same few statements at every step, and the ORM takes several times longer to build one
than the database takes to run it. Conditions are `column=value`, `column__lte=value`, and `column__gte=value`,
which also orders. What is worked out once is kept by the names and the types of the values.
"""

import functools
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from types import NoneType
from typing import Any, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Model
from django.db.models.base import ModelState
from django.db.models.signals import post_save

from core.db import Document, Executed, database

M = TypeVar("M", bound=Model)
Names = tuple[str, ...]
Types = tuple[type, ...]
Conversion = Callable[[Any], Any]
OPERATORS = {"": "=", "gte": ">=", "lte": "<="}
MAX_PARAMETERS = 999  # in one statement, for older SQLite


def _field(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name.partition("__")[0])


def _column(model: type[Model], name: str) -> str:
    return f'"{_field(model, name).column}"'


def _class_of(field: Any) -> type:
    """The exact class: a subclass may store something other than what it is given."""
    return type(getattr(field, "target_field", field))


def _adapter(field: Any, given: type) -> Conversion | None:
    """What a value of this type needs before the database's driver can take it, if anything."""
    if type(field) is Document:
        return field.get_prep_value
    usual, quick = database().quick_adapters.get(_class_of(field), (None, None))
    if usual and given is NoneType:
        return None
    if given is usual or (usual is str and issubclass(given, str)):
        return quick
    return lambda value: field.get_db_prep_value(value, database())


@functools.cache
def _adapters(model: type[Model], names: Names, types: Types) -> list[tuple[int, Conversion]]:
    adapters = [_adapter(_field(model, name), given) for name, given in zip(names, types, strict=True)]
    return [(position, adapt) for position, adapt in enumerate(adapters) if adapt]


def _parameters(model: type[Model], names: Names, values: Iterable[Any]) -> list[Any]:
    parameters = list(values)
    for position, adapt in _adapters(model, names, tuple(map(type, parameters))):
        parameters[position] = adapt(parameters[position])
    return parameters


def _split(where: dict[str, Any]) -> tuple[dict[str, Any], Names]:
    """The conditions that compare with a value, and the columns that must be null."""
    if NoneType not in map(type, where.values()):
        return where, ()
    compared = {name: value for name, value in where.items() if value is not None}
    return compared, tuple(name for name in where if name not in compared)


def _conditions(model: type[Model], names: Names, nulls: Names) -> str:
    compared = [f"{_column(model, name)} {OPERATORS[name.partition('__')[2]]} %s" for name in names]
    return " AND ".join([*compared, *(f"{_column(model, name)} IS NULL" for name in nulls)])


# Reading


class Query(NamedTuple):
    sql: str
    attributes: list[str]
    converters: list[tuple[str, Conversion]]


def _converters(field: Any) -> list[Conversion]:
    """What turns the driver's value into the model's."""
    db = database()
    if _class_of(field) in db.quick_converters:
        return db.quick_converters[_class_of(field)]
    column = field.get_col(field.model._meta.db_table)

    def for_this_column(convert: Callable[..., Any]) -> Conversion:
        return lambda value: convert(value, column, database())

    return list(map(for_this_column, db.ops.get_db_converters(column) + column.get_db_converters(db)))


@functools.cache
def _query(
    model: type[Model], only: Names, without: Names, names: Names, nulls: Names, limit: int, lock: bool
) -> Query:
    fields = [field for field in model._meta.concrete_fields if field.name not in without]
    fields = [field for field in fields if not only or field.primary_key or field.name in only]
    columns = ", ".join(_column(model, field.name) for field in fields)
    sql = f"SELECT {columns} FROM {model._meta.db_table} WHERE {_conditions(model, names, nulls)}"
    sql += "".join(f" ORDER BY {_column(model, name)}" for name in names if name.endswith("__gte"))
    sql += f" LIMIT {limit:d}"
    if lock and database().features.has_select_for_update:
        sql += " FOR NO KEY UPDATE"
    converters = [(field.attname, convert) for field in fields for convert in _converters(field)]
    return Query(sql, [field.attname for field in fields], converters)


def _read(
    model: type[Model], where: dict[str, Any], only: Names, without: Names, limit: int, lock: bool
) -> tuple[Query, list[tuple[Any, ...]]]:
    compared, nulls = _split(where)
    names = tuple(compared)
    query = _query(model, only, without, names, nulls, limit, lock)
    return query, database().statement(query.sql, _parameters(model, names, compared.values())).rows


def _instance(model: type[M], query: Query, columns: tuple[Any, ...]) -> M:
    row = model.__new__(model)
    values = vars(row)
    values.update(zip(query.attributes, columns, strict=True))
    for name, convert in query.converters:
        if values[name] is not None:
            values[name] = convert(values[name])
    row._state = ModelState()
    _mark_stored(row)
    return row


def _mark_stored(row: Model) -> None:
    row._state.adding = False
    row._state.db = DEFAULT_DB_ALIAS


def select(
    model: type[M], limit: int, *, only: Names = (), without: Names = (), lock: bool = False, **where: Any
) -> list[M]:
    """Rows as model instances. Fields in `without`, or not in `only`, are deferred. No `__init__` is run."""
    query, rows = _read(model, where, only, without, limit, lock)
    return [_instance(model, query, columns) for columns in rows]


def first(
    model: type[M], *, only: Names = (), without: Names = (), lock: bool = False, **where: Any
) -> M | None:
    query, rows = _read(model, where, only, without, 1, lock)
    return _instance(model, query, rows[0]) if rows else None


def exists(model: type[Model], *, lock: bool = False, **where: Any) -> bool:
    _, rows = _read(model, where, ("id",), (), 1, lock)
    return bool(rows)


def load(row: Model, name: str) -> None:
    """Read one field from the database."""
    setattr(row, name, getattr(first(type(row), only=(name,), id=row.pk), name))


# Changing


@functools.cache
def _update(
    model: type[Model], sets: Names, adds: Names, names: Names, nulls: Names, skip_locked: bool
) -> str:
    table = model._meta.db_table
    conditions = _conditions(model, names, nulls)
    changes = [f"{_column(model, name)} = %s" for name in sets]
    changes += [f"{_column(model, name)} = {_column(model, name)} + %s" for name in adds]
    if skip_locked and database().features.has_select_for_update_skip_locked:
        conditions = f"id = (SELECT id FROM {table} WHERE {conditions} FOR NO KEY UPDATE SKIP LOCKED)"
    return f"UPDATE {table} SET {', '.join(changes)} WHERE {conditions}"


def update(
    model: type[Model], where: dict[str, Any], *, add: dict[str, Any] | None = None, skip_locked: bool = False,
    **values: Any,
) -> bool:  # fmt: skip
    """Set `values` and increase by `add` in one row. Returns whether it matched and, if asked, was free."""
    add = add or {}
    compared, nulls = _split(where)
    sql = _update(model, tuple(values), tuple(add), tuple(compared), nulls, skip_locked)
    given = (*values.values(), *add.values(), *compared.values())
    return database().statement(sql, _parameters(model, (*values, *add, *compared), given)).changed > 0


def delete(model: type[Model], id: object) -> None:
    """Delete a row that nothing refers to. No signal is sent."""
    database().statement(
        f"DELETE FROM {model._meta.db_table} WHERE id = %s", _parameters(model, ("id",), [id])
    )


def update_each(model: type[Model], wheres: Sequence[dict[str, Any]], **values: Any) -> None:
    """Set `values` in a few hundred rows at most, passing over those that are locked. No condition is None."""
    db = database()
    table = model._meta.db_table
    conditions = " OR ".join(f"({_conditions(model, tuple(where), ())})" for where in wheres)
    if db.features.has_select_for_update_skip_locked:
        conditions = f"id IN (SELECT id FROM {table} WHERE {conditions} FOR NO KEY UPDATE SKIP LOCKED)"
    changes = ", ".join(f"{_column(model, name)} = %s" for name in values)
    parameters = []
    for part in (values, *wheres):
        parameters += _parameters(model, tuple(part), part.values())
    with db.cursor() as cursor:
        cursor.execute(f"UPDATE {table} SET {changes} WHERE {conditions}", parameters)


# Adding


class Defaults(NamedTuple):
    fixed: dict[str, Any]
    computed: list[tuple[str, Callable[[], Any]]]


@functools.cache
def _defaults(model: type[Model], given: Names) -> Defaults:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    if unknown := set(given) - set(fields):
        raise TypeError(f"{model.__name__} has no column '{min(unknown)}'.")
    defaults = Defaults({}, [])
    for name, field in fields.items():
        if name in given:
            continue
        if field.has_default() and callable(field.default):
            defaults.computed.append((name, field.default))
        else:
            defaults.fixed[name] = field.get_default()
    return defaults


def new(model: type[M], /, **values: Any) -> M:
    """As `model(**values)`, in a tenth of the time. A related row is given by its id."""
    defaults = _defaults(model, tuple(values))
    for name, compute in defaults.computed:
        values[name] = compute()
    row = model.__new__(model)
    vars(row).update(defaults.fixed, **values, _state=ModelState())
    return row


class Columns(NamedTuple):
    names: Names
    values_of: Callable[[Model], tuple[Any, ...]]


@functools.cache
def _columns(model: type[Model], numbered: bool, without: Names = ()) -> Columns:
    """`numbered` leaves out the key, for the database to choose."""
    fields = [field for field in model._meta.concrete_fields if not (numbered and field.primary_key)]
    names = tuple(field.attname for field in fields if field.attname not in without)
    return Columns(names, attrgetter(*names))


@functools.cache
def _insert_sql(model: type[Model], names: Names, rows: int) -> str:
    columns = ", ".join(_column(model, name) for name in names)
    marks = f"({', '.join(['%s'] * len(names))})"
    return f"INSERT INTO {model._meta.db_table} ({columns}) VALUES {', '.join([marks] * rows)}"


def _insert(model: type[Model], columns: Columns, rows: Sequence[Model], ending: str = "") -> Executed:
    parameters = []
    for row in rows:
        parameters += _parameters(model, columns.names, columns.values_of(row))
    executed = database().statement(_insert_sql(model, columns.names, len(rows)) + ending, parameters)
    for row in rows:
        _mark_stored(row)
    return executed


def insert(rows: Sequence[Model]) -> None:
    """Store new rows of one model. Those with no key are given one, which they do not learn. No signal is sent."""
    if not rows:
        return
    model = type(rows[0])
    columns = _columns(model, model._meta.auto_field is not None and rows[0].pk is None)
    batch = MAX_PARAMETERS // len(columns.names)
    for start in range(0, len(rows), batch):
        _insert(model, columns, rows[start : start + batch])


def add(row: Model) -> int:
    """Store a new row, and return the key that the database chose for it. No signal is sent."""
    model = type(row)
    columns = _columns(model, True)
    if database().features.can_return_columns_from_insert:
        row.pk = _insert(model, columns, [row], " RETURNING id").rows[0][0]
    else:  # SQLite before 3.35
        _insert(model, columns, [row])
        row.pk = database().statement("SELECT last_insert_rowid()", []).rows[0][0]
    return row.pk


def save(row: Model, unchanged: Names = ()) -> None:
    """As `row.save()`, for a model whose key the database chooses. Only `post_save` is sent.

    An update leaves out the columns in `unchanged`, which spares their indexes.
    """
    model = type(row)
    is_new = row.pk is None
    if is_new:
        add(row)
    else:
        columns = _columns(model, True, unchanged)
        if not update(model, {"id": row.pk}, **dict(zip(columns.names, columns.values_of(row), strict=True))):
            return row.save()
    post_save.send(model, instance=row, created=is_new, update_fields=None, raw=False, using=DEFAULT_DB_ALIAS)
