"""Ranking named groups of example texts against a message."""

import functools
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.llm.wire import Fault
from core.matching.embedders import Embedder, query_vector, stored_vectors, unit
from core.matching.lexical import LexicalIndex

log = logging.getLogger(__name__)
LEXICAL_SHARE = 0.2


@dataclass(frozen=True)
class Match:
    key: str
    score: float  # about 0 for unrelated texts, 1 for the same
    lexical: float  # the nearest single text, by letters alone


@dataclass(frozen=True)
class Ranking:
    matches: list[Match]  # the best first
    semantic: bool  # whether embeddings took part

    @property
    def keys(self) -> list[str]:
        return [match.key for match in self.matches]


class Index:
    def __init__(self, groups: Mapping[str, Sequence[str]]) -> None:
        self.groups = {key: list(texts) for key, texts in groups.items() if texts}
        self.keys = list(self.groups)
        self.texts = [text for texts in self.groups.values() for text in texts]
        self.starts = np.cumsum([0, *map(len, self.groups.values())])[:-1]
        self.lexical = LexicalIndex(self.texts)
        self.embedded: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def rank(self, text: str, embedder: Embedder | None, limit: int = 10) -> Ranking:
        if not self.keys:
            return Ranking([], False)
        lexical = np.maximum.reduceat(self.lexical.scores(text), self.starts)
        meaning = self._meaning(text, embedder) if embedder and embedder.covers(text) else None
        scores = lexical if meaning is None else (1 - LEXICAL_SHARE) * meaning + LEXICAL_SHARE * lexical
        best = np.argsort(-scores, kind="stable")[:limit]
        return Ranking(
            [Match(self.keys[i], float(scores[i]), float(lexical[i])) for i in best], meaning is not None
        )

    def _meaning(self, text: str, embedder: Embedder) -> np.ndarray | None:
        try:
            if embedder.name not in self.embedded:
                covered = np.array([[embedder.covers(each)] for each in self.texts])
                vectors = (stored_vectors(embedder, self.texts) * covered).astype(np.float32)
                self.embedded[embedder.name] = vectors, unit(np.add.reduceat(vectors, self.starts))
            query = query_vector(embedder, text)
        except Fault as fault:
            log.warning("Embeddings failed, so matching is lexical: %s", fault)
            return None
        vectors, centres = self.embedded[embedder.name]
        return centres @ query


@functools.lru_cache(maxsize=256)
def _cached(groups: tuple[tuple[str, tuple[str, ...]], ...]) -> Index:
    return Index(dict(groups))


def index_of(groups: Mapping[str, Sequence[str]]) -> Index:
    """An index that is built once for as long as the texts stay the same."""
    return _cached(tuple((key, tuple(texts)) for key, texts in groups.items()))
