"""The outcome of comparing a message with groups of texts, and when it is clear enough to act on."""

from dataclasses import dataclass
from typing import NamedTuple

# How like a group a message must be, with embeddings and without.
CLOSE_BY_MEANING = 0.47
CLOSE_BY_LETTERS = 0.42
FEW_TEXTS = 6
CERTAIN = 0.62


class Match(NamedTuple):
    key: str
    score: float  # about 0 for unrelated texts, 1 for the same
    lexical: float  # the nearest single text, by letters alone
    standing: float  # orders the matches: the score, with what tells the groups apart
    texts: int
    floor: float | None = None  # the score that counts as close to this group, if it has one of its own


@dataclass(frozen=True)
class Ranking:
    matches: list[Match]  # the best first
    semantic: bool  # whether embeddings took part
    lead: float = 0.1  # how far ahead of the next the best must stand

    @property
    def keys(self) -> list[str]:
        return [match.key for match in self.matches]

    def is_close(self, match: Match) -> bool:
        """The mean of a few texts says less than that of many, so shared words may make up for it."""
        floor = CLOSE_BY_MEANING if self.semantic else CLOSE_BY_LETTERS
        if match.score >= (match.floor or floor):
            return True
        is_nearly_close = match.score >= CLOSE_BY_MEANING - 0.12
        return match.texts < FEW_TEXTS and match.lexical >= CLOSE_BY_LETTERS and is_nearly_close

    @property
    def likely(self) -> list[Match]:
        """The best match if it is close, with those that it is not clearly ahead of."""
        if not self.matches or not self.is_close(self.matches[0]):
            return []
        return [match for match in self.matches if self.matches[0].standing - match.standing < self.lead]

    @property
    def sure(self) -> Match | None:
        return self.likely[0] if len(self.likely) == 1 else None

    @property
    def certain(self) -> Match | None:
        return self.sure if self.sure and self.sure.score >= CERTAIN else None

    @property
    def sure_by_words(self) -> Match | None:
        """The only group that shares telling words with the message, unless meaning points elsewhere."""
        sharing = [match for match in self.matches if match.lexical >= 0.15]
        if len(sharing) == 1 and sharing[0] == self.matches[0] and sharing[0].lexical >= 0.3:
            return sharing[0]
        return None
