"""Ranking memories by relevance, recency and importance."""

from collections.abc import Sequence

HALF_LIFE_TICKS = 96
# The weights of a score.
RELEVANCE = 2.0
RECENCY = 0.6
IMPORTANCE = 1.0


def rank(now: int, memories: Sequence[tuple[int, int]], relevance: Sequence[float]) -> list[int]:
    """The positions of (tick, importance) pairs, the highest score first.

    Relevance is taken against the best match, since embeddings and words score on different scales.
    """
    best = max([*relevance, 0.2])
    scores = [
        RELEVANCE * max(0.0, match) / best
        + RECENCY * 0.5 ** (max(0, now - tick) / HALF_LIFE_TICKS)
        + IMPORTANCE * importance / 10
        for (tick, importance), match in zip(memories, relevance, strict=True)
    ]
    return sorted(range(len(scores)), key=lambda position: -scores[position])
