"""Search by words and meaning together.

A passage's score for one message is the cosine of its nearest window plus a share of its BM25. Scores are
added, not ranks, so a message that matches nothing well has little say. That is what makes follow-ups
work: after "How long does it take?" the earlier messages decide, and after a question that stands on its
own they only order near ties.
"""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db import transaction

from core.knowledge import embedding, nearest, pgvector, runs, word_index, words
from core.knowledge.hits import Hit
from core.knowledge.models import KnowledgeBase, Passage, Window
from core.knowledge.splitting import split_windows
from core.llm.faults import Fault
from core.matching.embedders import Embedder, current_embedder, local, query_vectors
from core.matching.lexical import IS_UNSPACED

log = logging.getLogger(__name__)
MESSAGE_WEIGHTS = (1.0, 0.4, 0.2, 0.1)  # the question, then earlier messages from the latest back
WORDS_WEIGHT = 0.35
# Earlier messages add at most this many times what a passage earns from the question itself, or after a
# change of subject the last answer would come first again. The floor is for a question with no subject.
HISTORY_CAP = 1.5
HISTORY_CAP_FLOOR = 0.15
MEANING_FROM_WORDS = 0.6  # stands in for the cosine where either side has no vector
# BM25's usual constants.
K1 = 1.2
B = 0.75
MESSAGE_CHARACTERS = 1000
NEAREST_PASSAGES = 30
FIELDS = (
    "id",
    "document_id",
    "document__key",
    "document__title",
    "document__url",
    "headings",
    "page",
    "text",
)


@dataclass
class Message:
    text: str
    weight: float
    terms: list[str]
    vector: np.ndarray | None = None


@dataclass(frozen=True)
class Scored:
    passage: int
    score: float
    scorer: "Scorer"


def search(
    bases: Sequence[KnowledgeBase], query: str, history: Sequence[str] = (), limit: int = 5
) -> list[Hit]:
    """`history` is the customer's earlier messages, oldest first."""
    messages = _messages(query, history)
    embedder = current_embedder() if any(base.dimensions for base in bases) else None
    if embedder and any(base.embedder == embedder.name for base in bases):
        embedder = _embed(embedder, messages, [base for base in bases if base.embedder == embedder.name])
    found: list[Scored] = []
    for base in bases:
        scorer = Scorer(base, messages, embedder)
        found += [Scored(id, score, scorer) for id, score in scorer.best(limit)]
    best = sorted(found, key=lambda each: -each.score)[:limit]
    # Read last, so that a document which was deleted during the search is left out too.
    living = Passage.objects.filter(id__in=[each.passage for each in best], document__key__isnull=False)
    rows = {row["id"]: row for row in living.values(*FIELDS)}
    present = [each for each in best if each.passage in rows]
    return [each.scorer.hit(number, rows[each.passage], each.score) for number, each in enumerate(present, 1)]


def _messages(query: str, history: Sequence[str]) -> list[Message]:
    """An earlier "yes" or "thanks" says nothing of the subject, and takes no place."""
    earlier = (text[:MESSAGE_CHARACTERS] for text in reversed(history[-20:]) if text != query)
    texts = [query[:MESSAGE_CHARACTERS], *(text for text in earlier if words.subject_words(text))]
    return [
        Message(text, weight, words.query_terms(text))
        for text, weight in zip(texts, MESSAGE_WEIGHTS, strict=False)
    ]


def _embed(embedder: Embedder, messages: list[Message], bases: list[KnowledgeBase]) -> Embedder | None:
    """Give the messages their vectors. Returns None if the provider fails."""
    covered = [message for message in messages if embedder.covers(message.text)]
    if not covered:
        return None
    size = max(base.dimensions for base in bases)
    try:
        vectors = query_vectors(embedder, [message.text for message in covered], size)
    except Fault as fault:
        log.warning("Embeddings failed, so the search goes by words: %s", fault)
        return None
    for message, vector in zip(covered, vectors, strict=True):
        message.vector = vector
    for base in bases:
        if base.dimensions not in (0, len(vectors[0])):  # another model answers under the same name
            with transaction.atomic():
                embedding.start_space(base, embedder.name)
                runs.wake(base)
    return embedder


class Scorer:
    """Scores one base's candidates for the messages."""

    def __init__(self, base: KnowledgeBase, messages: list[Message], embedder: Embedder | None) -> None:
        self.base = base
        self.messages = messages
        self.embedder = embedder
        self.embedded: list[Message] = []  # those whose vectors can be compared with the base's
        if embedder and embedder.name == base.embedder:
            self.embedded = [
                each for each in messages if each.vector is not None and len(each.vector) == base.dimensions
            ]
        self.terms = list(dict.fromkeys(term for message in messages for term in message.terms))
        self.frequency = word_index.frequencies(base, self.terms)
        self.rarity = {term: word_index.rarity(base, self.frequency[term]) for term in self.terms}
        self.counts: dict[int, Counter[str]] = {}  # by passage, of the terms that were asked for
        self.wording: dict[int, float] = {}  # by passage, for the question alone
        self.meaning: dict[int, float] = {}
        self.spans: dict[int, tuple[int, int]] = {}

    def best(self, limit: int) -> list[tuple[int, float]]:
        candidates = set(word_index.candidates(self.base, self.messages[0].terms, self.frequency))
        if len(self.messages) > 1:
            candidates.update(word_index.candidates(self.base, self.terms, self.frequency))
        if self.embedded:
            candidates.update(self._nearest_passages(max(limit, NEAREST_PASSAGES)))
        rows = Passage.objects.filter(id__in=candidates, document__key__isnull=False).order_by("id")
        stored = dict(rows.values_list("id", "words"))
        if not stored:
            return []
        ids = list(stored)
        bm25 = self._bm25(stored)
        cosines = self._cosines(ids)
        matches = []
        for number, message in enumerate(self.messages):
            wording = self._wording(message, bm25)
            meaning = MEANING_FROM_WORDS * np.minimum(wording, 1)
            if number in cosines:
                meaning = np.where(np.isnan(cosines[number]), meaning, _spread(cosines[number]))
            matches.append(message.weight * (meaning + WORDS_WEIGHT * wording))
            if number == 0:
                self.wording = dict(zip(ids, wording.tolist(), strict=True))
        cap = HISTORY_CAP * np.maximum(matches[0], HISTORY_CAP_FLOOR)
        scores = matches[0] + np.minimum(sum(matches[1:]), cap)
        return [(ids[row], float(scores[row])) for row in np.argsort(-scores, kind="stable")[:limit]]

    def _nearest_passages(self, count: int) -> set[int]:
        """Those nearest to the question, and those nearest to the whole conversation."""
        weighted = np.array([message.weight * np.asarray(message.vector) for message in self.embedded])
        queries = [weighted[0], weighted.sum(axis=0)][: len(weighted)]
        queries = [query / max(float(np.linalg.norm(query)), 1e-9) for query in queries]
        rows: list[tuple[int, int, bytes]] = []
        for _ in range(5):
            near = nearest.near_windows(self.base, queries)
            rows = list(Window.objects.filter(id__in=near).values_list("id", "passage_id", "vector"))
            if missing := near - {id for id, _, _ in rows}:
                nearest.drop_missing(self.base, missing)
                pgvector.drop_missing(self.base, missing)
            if len(missing) * 2 <= len(near):
                break
        vectors = embedding.unpack([vector for _, _, vector in rows], self.base.dimensions)
        return {rows[row][1] for query in queries for row in np.argsort(-(vectors @ query))[:count]}

    def _bm25(self, stored: dict[int, str]) -> np.ndarray:
        """A row for each passage and a column for each term."""
        marked = [word_index.prefix(self.base) + term for term in self.terms]
        counts = np.zeros((len(stored), len(marked)))
        lengths = np.zeros((len(stored), 1))
        for row, (id, text) in enumerate(stored.items()):
            held = Counter(text.split())
            counts[row] = [held.get(word, 0) for word in marked]
            lengths[row] = held.total()
            self.counts[id] = Counter(dict(zip(self.terms, counts[row].tolist(), strict=True)))
        usual = max(self.base.word_count, 1) / max(self.base.passage_count, 1)
        saturated = counts * (K1 + 1) / (counts + K1 * (1 - B + B * lengths / usual))
        return saturated * [self.rarity[term] for term in self.terms]

    def _wording(self, message: Message, bm25: np.ndarray) -> np.ndarray:
        """BM25 as a share of what the message could score, so that short and long ones weigh alike."""
        possible = sum(self.rarity[term] for term in message.terms)
        columns = [self.terms.index(term) for term in message.terms]
        return bm25[:, columns].sum(axis=1) / max(possible, word_index.rarity(self.base, 1))

    def _cosines(self, ids: list[int]) -> dict[int, np.ndarray]:
        """By message, each passage's nearest window; NaN for a passage that has none."""
        if not self.embedded:
            return {}
        windows = Window.objects.filter(passage_id__in=ids).values_list(
            "passage_id", "start", "end", "vector", "space"
        )
        rows = [row for row in windows if row[4] == self.base.space]
        vectors = embedding.unpack([row[3] for row in rows], self.base.dimensions)
        place = {id: number for number, id in enumerate(ids)}
        owners = np.array([place[row[0]] for row in rows], int)
        cosines = {}
        overall = np.zeros(len(rows))
        for number, message in enumerate(self.messages):
            if message.vector is not None:
                each = vectors @ message.vector
                overall += message.weight * each
                cosines[number] = np.full(len(ids), np.nan)
                np.fmax.at(cosines[number], owners, each)
        self.spans = {rows[row][0]: rows[row][1:3] for row in np.argsort(overall)}  # the best comes last
        if 0 in cosines:
            self.meaning = {id: float(cosines[0][place[id]]) for id in self.spans}
        return cosines

    def hit(self, number: int, row: dict, score: float) -> Hit:
        start, end = self.spans.get(row["id"]) or self._wordiest_window(row["text"])
        meaning = self.meaning.get(row["id"])
        return Hit(
            number=number,
            passage=row["id"],
            knowledge=self.base.slug,
            document=row["document__key"],
            document_row=row["document_id"],
            title=row["document__title"],
            url=row["document__url"] or None,
            headings=tuple(row["headings"]),
            page=row["page"],
            text=row["text"],
            excerpt=row["text"][start:end].strip(),
            score=round(score, 4),
            words=round(self.wording[row["id"]], 4),
            meaning=None if meaning is None else round(meaning, 4),
            coverage=round(self._coverage(self.counts[row["id"]]), 4),
            calibrated=meaning is not None and self.embedder is local,
        )

    def _wordiest_window(self, text: str) -> tuple[int, int]:
        def weight(span: tuple[int, int]) -> float:
            held = set(words.terms(text[span[0] : span[1]]))
            return sum(
                m.weight * self.rarity[term] for m in self.messages for term in m.terms if term in held
            )

        return max(split_windows(text), key=weight)

    def _coverage(self, held: Counter[str]) -> float:
        """In scripts without spaces each character counts: fully within a shared pair, half on its own."""
        covered = total = 0.0
        for word in words.subject_words(self.messages[0].text):
            if not IS_UNSPACED.match(word):
                shares = [(word, float(held[word] > 0))]
            else:
                paired = "".join(pair for pair in words.pairs(word) if held[pair])
                shares = [(each, 1.0 if each in paired else 0.5 * (held[each] > 0)) for each in word]
            for term, share in shares:
                covered += share * self.rarity.get(term, 0)
                total += self.rarity.get(term, 0)
        return covered / total if total else 0.0


def _spread(cosines: np.ndarray) -> np.ndarray:
    """Some models put even unrelated texts at 0.7. Stretching from the lowest gives all one scale."""
    known = cosines[~np.isnan(cosines)]
    floor = float(np.clip(known.min(), 0, 0.7)) if len(known) > 1 else 0.0
    return (cosines - floor) / (1 - floor)
