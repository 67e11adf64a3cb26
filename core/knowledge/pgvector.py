"""An HNSW index in PostgreSQL, where the pgvector extension is to be had.

A space's vectors are copied to a table of its own, since an index needs a fixed number of dimensions.
The copy is no part of the schema or of a backup: the indexing run makes it last, and again whenever it is
missing. So a database can be restored to a server without the extension, and the other way round.
"""

import functools
import logging

import numpy as np
from django.db import DatabaseError, connection, transaction

from core.db import UNAVAILABLE
from core.knowledge.embedding import unpack
from core.knowledge.models import KnowledgeBase, Window

log = logging.getLogger(__name__)
PREFIX = "knowledge_vectors_"
MAX_DIMENSIONS = 4000  # of an HNSW index on 16-bit floats
CANDIDATES = 100
# HNSW can lose its way to a passage that is unlike all others, so a base is scanned while that is quick.
SCANNED_PASSAGES = 5000
BATCH = 200
MAX_UNCOPIED = 200  # a search compares this many directly; with more, it does without the index


@functools.cache
def is_available() -> bool:
    """Asked once by each process. It creates the extension if the database's user may."""
    if connection.vendor != "postgresql":
        return False
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'")
            if not cursor.fetchone():
                return False
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [PREFIX])
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
            cursor.execute("SELECT '[1]'::halfvec")  # since pgvector 0.7
    except UNAVAILABLE:
        raise
    except DatabaseError as error:
        log.info("pgvector cannot be used, so vectors are searched in memory: %s", error)
        return False
    return True


def _applies(base: KnowledgeBase) -> bool:
    return 0 < base.dimensions <= MAX_DIMENSIONS and is_available()


def _table(base: KnowledgeBase) -> str:
    return PREFIX + base.space.hex


def _last_copied(base: KnowledgeBase) -> int | None:
    """None if there is no table yet."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass(%s)", [_table(base)])
        if cursor.fetchone()[0] is None:
            return None
        cursor.execute(f"SELECT coalesce(max(id), 0) FROM {_table(base)}")
        return cursor.fetchone()[0]


def _literal(vector: np.ndarray) -> str:
    return f"[{','.join(f'{value:.4g}' for value in vector.tolist())}]"


def near_windows(base: KnowledgeBase, queries: list[np.ndarray]) -> set[int] | None:
    """None where the index cannot answer."""
    if not _applies(base) or (last := _last_copied(base)) is None:
        return None
    uncopied = Window.objects.filter(space=base.space, id__gt=last).order_by("id")
    found = set(uncopied.values_list("id", flat=True)[: MAX_UNCOPIED + 1])
    if len(found) > MAX_UNCOPIED:
        return None
    distance = "vector <#> %s::halfvec"
    if base.passage_count <= SCANNED_PASSAGES:
        distance = f"({distance}) + 0"  # keeps the planner from the index
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL hnsw.ef_search = {CANDIDATES * 2}")
        for query in queries:
            sql = f"SELECT id FROM {_table(base)} ORDER BY {distance} LIMIT {CANDIDATES}"
            cursor.execute(sql, [_literal(query)])
            found.update(row[0] for row in cursor.fetchall())
    return found


def drop_missing(base: KnowledgeBase, missing: set[int]) -> None:
    if _applies(base) and _last_copied(base) is not None:
        with connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {_table(base)} WHERE id = ANY(%s)", [list(missing)])


def is_behind(base: KnowledgeBase) -> bool:
    return _applies(base) and Window.objects.filter(space=base.space, id__gt=_last_copied(base) or 0).exists()


def catch_up(base: KnowledgeBase) -> bool:
    """Copy a few more vectors. Returns whether there were any."""
    if not is_behind(base):
        return False
    table = _table(base)
    last = _last_copied(base)
    windows = Window.objects.filter(space=base.space, id__gt=last or 0).order_by("id")
    rows = list(windows.values_list("id", "vector")[:BATCH])
    vectors = [_literal(vector) for vector in unpack([vector for _, vector in rows], base.dimensions)]
    with transaction.atomic(), connection.cursor() as cursor:
        if last is None:
            cursor.execute(
                f"CREATE TABLE {table} (id bigint PRIMARY KEY, vector halfvec({base.dimensions:d}))"
            )
            cursor.execute(f"CREATE INDEX ON {table} USING hnsw (vector halfvec_ip_ops)")
        cursor.execute(
            f"INSERT INTO {table} SELECT id, vector::halfvec FROM unnest(%s::bigint[], %s::text[]) AS new (id, vector) "
            "ON CONFLICT DO NOTHING",
            [[id for id, _ in rows], vectors],
        )
    return True


def drop_unused() -> None:
    """The tables of deleted bases and earlier spaces."""
    if connection.vendor != "postgresql":
        return
    tables = {name for name in connection.introspection.table_names() if name.startswith(PREFIX)}
    with connection.cursor() as cursor:
        for table in tables - {_table(base) for base in KnowledgeBase.objects.all()}:
            cursor.execute(f"DROP TABLE IF EXISTS {table}")
