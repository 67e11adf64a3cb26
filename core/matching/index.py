"""Ranking named groups of example texts against a message."""

import functools
import logging
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core import waits
from core.llm.embeddings import unit
from core.llm.wire import Fault
from core.matching.embedders import Embedder, query_vectors, stored_vectors
from core.matching.lexical import LexicalIndex
from core.matching.ranking import FEW_TEXTS, Match, Ranking

log = logging.getLogger(__name__)
# A group's score mixes the message's likeness to its mean, to its nearest text, and to its letters.
MEAN_SHARE = 0.7
NEAREST_SHARE = 0.15
LEXICAL_SHARE = 0.15
# Among many groups with several texts each, kernel ridge regression learns what tells them apart.
MIN_GROUPS = 10
MAX_TEXTS = 3000
RIDGE = 0.2
CONTRASTED_LEAD = 0.125
# There, the more alike a group's own texts are, the more like them a message must be.
FLOOR = 0.368
FLOOR_PER_LIKENESS = 0.3


def _kernel(meaning: np.ndarray, lexical: np.ndarray) -> np.ndarray:
    return (1 - LEXICAL_SHARE) * np.exp(2 * (meaning - 1)) + LEXICAL_SHARE * lexical


@dataclass
class Embedded:
    vectors: np.ndarray
    centres: np.ndarray
    contrast: np.ndarray | None
    floors: dict[str, float]

    @property
    def size(self) -> int:
        return self.vectors.shape[1]


class Index:
    def __init__(self, groups: Mapping[str, Sequence[str]]) -> None:
        groups = {key: texts for key, texts in groups.items() if texts}
        self.keys = list(groups)
        self.texts = [text for texts in groups.values() for text in texts]
        self.sizes = [len(texts) for texts in groups.values()]
        self.starts = np.cumsum([0, *self.sizes])[:-1]
        self.lexical = LexicalIndex(self.texts)
        self.embedded: dict[str, Embedded] = {}
        self.building = threading.Lock()

    def rank(self, text: str, embedder: Embedder | None, limit: int = 10) -> Ranking:
        if not self.keys:
            return Ranking([], False)
        letters = self.lexical.scores(text)
        lexical = np.maximum.reduceat(letters, self.starts)
        try:
            if embedder and embedder.covers(text):
                before = self.embedded.get(embedder.name)
                query = query_vectors(embedder, [text], before.size if before else 0)[0]
                known = self._embedded(embedder, len(query))
                if known.centres.any():
                    return self._by_meaning(known, query, letters, lexical, limit)
        except Fault as fault:
            log.warning("Embeddings failed, so matching is lexical: %s", fault)
        return Ranking(self._best(lexical, lexical, lexical, limit), False)

    def _by_meaning(
        self, known: Embedded, query: np.ndarray, letters: np.ndarray, lexical: np.ndarray, limit: int
    ) -> Ranking:
        meaning = known.vectors @ query
        nearest = np.maximum.reduceat(meaning, self.starts)
        scores = MEAN_SHARE * (known.centres @ query) + NEAREST_SHARE * nearest + LEXICAL_SHARE * lexical
        if known.contrast is None:
            return Ranking(self._best(scores, lexical, scores, limit), True)
        standing = (scores + _kernel(meaning, letters) @ known.contrast) / 2
        best = self._best(scores, lexical, standing, limit)
        return Ranking(
            [each._replace(floor=known.floors.get(each.key)) for each in best], True, CONTRASTED_LEAD
        )

    def _best(self, scores: np.ndarray, lexical: np.ndarray, standing: np.ndarray, limit: int) -> list[Match]:
        best = np.argsort(-standing, kind="stable")[:limit]
        rows = zip(
            best.tolist(), scores[best].tolist(), lexical[best].tolist(), standing[best].tolist(), strict=True
        )
        return [
            Match(self.keys[i], score, letters, stands, self.sizes[i]) for i, score, letters, stands in rows
        ]

    def _embedded(self, embedder: Embedder, size: int) -> Embedded:
        with waits.holding(self.building):
            if embedder.name not in self.embedded or self.embedded[embedder.name].size != size:
                covered = np.array([[embedder.covers(each)] for each in self.texts])
                vectors = (stored_vectors(embedder, self.texts, size) * covered).astype(np.float32)
                centres = unit(np.add.reduceat(vectors, self.starts))
                self.embedded[embedder.name] = Embedded(
                    vectors, centres, self._contrast(vectors), self._floors(vectors)
                )
            return self.embedded[embedder.name]

    def _floors(self, vectors: np.ndarray) -> dict[str, float]:
        floors = {}
        for key, group in zip(self.keys, np.split(vectors, self.starts[1:]), strict=True):
            size = len(group)
            if size >= FEW_TEXTS:
                # The mean similarity of two different texts, without comparing each pair.
                likeness = (np.square(group.sum(axis=0)).sum() - np.square(group).sum()) / (size * (size - 1))
                floors[key] = FLOOR + FLOOR_PER_LIKENESS * float(likeness)
        return floors

    def _contrast(self, vectors: np.ndarray) -> np.ndarray | None:
        if len(self.keys) < MIN_GROUPS or not len(self.keys) * 3 <= len(self.texts) <= MAX_TEXTS:
            return None
        meaning = vectors @ vectors.T
        np.fill_diagonal(meaning, 1)
        kernel = _kernel(meaning, np.array([self.lexical.scores(text) for text in self.texts]))
        kernel[np.diag_indices_from(kernel)] += RIDGE
        return np.linalg.solve(
            kernel, np.repeat(np.eye(len(self.keys), dtype=np.float32), self.sizes, axis=0)
        )


@functools.lru_cache(maxsize=256)
def _cached(groups: tuple[tuple[str, tuple[str, ...]], ...]) -> Index:
    return Index(dict(groups))


def index_of(groups: Mapping[str, Sequence[str]]) -> Index:
    """An index that is built once for as long as the texts stay the same."""
    return _cached(tuple((key, tuple(texts)) for key, texts in groups.items()))
