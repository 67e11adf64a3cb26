"""Finding the windows whose vectors are near a query's, roughly. `search` then compares them exactly.

Without pgvector, each process keeps one bit for each dimension of each vector: whether it is above the
mean. 100,000 vectors of 384 dimensions take 5 MB that way, and are compared in about a millisecond.
"""

import threading
from dataclasses import dataclass
from uuid import UUID

import numpy as np

from core.knowledge import pgvector
from core.knowledge.embedding import unpack
from core.knowledge.models import KnowledgeBase, Window

CANDIDATES = 200
BATCH = 2000


@dataclass(frozen=True)
class Signs:
    space: UUID
    centre: np.ndarray
    sample: int  # how many vectors the centre is the mean of
    ids: np.ndarray
    bits: np.ndarray  # a column for each window, in words of 64 bits

    def nearest(self, query: np.ndarray) -> list[int]:
        if len(self.ids) <= CANDIDATES:
            return self.ids.tolist()
        distances = np.zeros(len(self.ids), np.uint16)
        for row, word in zip(self.bits, _bits(query[None], self.centre)[:, 0], strict=True):
            distances += np.bitwise_count(row ^ word)
        return self.ids[np.argpartition(distances, CANDIDATES)[:CANDIDATES]].tolist()


_signs: dict[int, Signs] = {}
_loading: dict[int, threading.Lock] = {}


def near_windows(base: KnowledgeBase, queries: list[np.ndarray]) -> set[int]:
    """Their ids, among which may be some that no longer exist."""
    found = pgvector.near_windows(base, queries)
    if found is not None:
        _signs.pop(base.id, None)
        return found
    with _loading.setdefault(base.id, threading.Lock()):
        signs = _up_to_date(base, _signs.get(base.id))
        if signs is None:
            return set()
        _signs[base.id] = signs
    return {id for query in queries for id in signs.nearest(query)}


def drop_missing(base: KnowledgeBase, missing: set[int]) -> None:
    """Forget deleted windows as searches meet them, or they would crowd out the living."""
    with _loading.setdefault(base.id, threading.Lock()):
        if signs := _signs.get(base.id):
            kept = ~np.isin(signs.ids, list(missing))
            if kept.any():
                bits = np.ascontiguousarray(signs.bits[:, kept])
                _signs[base.id] = Signs(signs.space, signs.centre, signs.sample, signs.ids[kept], bits)
            else:
                del _signs[base.id]


def _up_to_date(base: KnowledgeBase, signs: Signs | None) -> Signs | None:
    if signs and (signs.space != base.space or signs.sample * 2 <= min(len(signs.ids), BATCH)):
        signs = None  # the centre is of another model, or of too few vectors
    windows = Window.objects.filter(space=base.space).order_by("id").values_list("id", "vector")
    while rows := list(windows.filter(id__gt=signs.ids[-1] if signs else 0)[:BATCH]):
        ids = np.array([id for id, _ in rows])
        vectors = unpack([vector for _, vector in rows], base.dimensions)
        if signs is None:
            centre = vectors.mean(axis=0)
            signs = Signs(base.space, centre, len(rows), ids, _bits(vectors, centre))
        else:
            bits = np.hstack([signs.bits, _bits(vectors, signs.centre)])
            signs = Signs(base.space, signs.centre, signs.sample, np.concatenate([signs.ids, ids]), bits)
        if len(rows) < BATCH:
            break
    return signs


def _bits(vectors: np.ndarray, centre: np.ndarray) -> np.ndarray:
    above = np.pad(vectors > centre, [(0, 0), (0, -vectors.shape[1] % 64)])
    return np.ascontiguousarray(np.packbits(above, axis=1).view(np.uint64).T)
