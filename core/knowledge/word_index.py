"""Finding passages by their words, with FTS5 on SQLite and a GIN index on PostgreSQL.

The index only proposes candidates; `search` scores them. Each stored word begins with its base's id,
so that a small base does not pay for a large one beside it.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

from django.db import connection
from django.db.models import F

from core.knowledge.models import KnowledgeBase, Term

MAX_POSTINGS = 3000  # how many entries one search may walk, however large the base
CANDIDATES = 40
IMAGINED_PASSAGES = 10


def prefix(base: KnowledgeBase) -> str:
    return f"{base.id}x"


def stored_words(base: KnowledgeBase, terms: Iterable[str]) -> str:
    mark = prefix(base)
    return " ".join(mark + term for term in terms)


def count_words(base: KnowledgeBase, added: list[str], removed: list[str]) -> None:
    """Keep the totals in step with passages whose `words` these are. The base must be locked."""
    changes: Counter[str] = Counter()
    length = 0
    for sign, passages in ((1, added), (-1, removed)):
        for words in map(str.split, passages):
            length += sign * len(words)
            changes.update(dict.fromkeys(words, sign))
    rows = [(word, base.id, change) for word, change in changes.items() if change]
    with connection.cursor() as cursor:
        for start in range(0, len(rows), 300):
            some = rows[start : start + 300]
            marks = ", ".join(["(%s, %s, %s)"] * len(some))
            cursor.execute(
                f"INSERT INTO knowledge_term (word, base_id, passages) VALUES {marks} "
                "ON CONFLICT (word) DO UPDATE SET passages = knowledge_term.passages + excluded.passages",
                [value for row in some for value in row],
            )
            if fewer := [word for word, _, change in some if change < 0]:
                Term.objects.filter(word__in=fewer, passages__lte=0).delete()
    KnowledgeBase.objects.filter(id=base.id).update(
        passage_count=F("passage_count") + len(added) - len(removed), word_count=F("word_count") + length
    )


def forget_deleted() -> None:
    """FTS5 keeps a deleted passage's words until it merges its segments."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO knowledge_words (knowledge_words) VALUES ('optimize')")


def frequencies(base: KnowledgeBase, terms: Iterable[str]) -> Counter[str]:
    """How many passages hold each term."""
    mark = prefix(base)
    rows = Term.objects.filter(word__in=[mark + term for term in terms]).values_list("word", "passages")
    return Counter({word.removeprefix(mark): count for word, count in rows})


def rarity(base: KnowledgeBase, frequency: int) -> float:
    """BM25's inverse document frequency. Passages are added, or in a tiny base every word would be common."""
    without = max(base.passage_count - frequency, 0) + IMAGINED_PASSAGES
    return math.log(1 + (without + 0.5) / (frequency + 0.5))


def candidates(base: KnowledgeBase, terms: Iterable[str], frequency: Mapping[str, int]) -> list[int]:
    """Passages with the rarest of the terms and, of terms that are too common to walk, some with all."""
    rare: dict[str, float] = {}
    common: list[str] = []
    postings = 0
    for term in sorted((term for term in terms if frequency[term]), key=lambda term: frequency[term]):
        postings += frequency[term]
        if postings <= MAX_POSTINGS:
            rare[prefix(base) + term] = rarity(base, frequency[term])
        else:
            common.append(prefix(base) + term)
    found = _with_any(rare) if rare else []
    if common and len(found) < CANDIDATES:
        found += _with_all(common[:6]) or _with_all(common[:2]) or _with_all(common[:1])
    return found


def _with_any(weights: dict[str, float]) -> list[int]:
    if connection.vendor == "sqlite":
        sql = "SELECT rowid FROM knowledge_words WHERE knowledge_words MATCH %s ORDER BY rank LIMIT %s"
        return _ids(sql, [" OR ".join(f'"{word}"' for word in weights), CANDIDATES])
    # PostgreSQL's own ranking knows nothing of rarity. This one knows nothing of repeats, so it takes more.
    sql = (
        "SELECT id FROM unnest(%s::text[], %s::float[]) AS wanted (word, weight), "
        "LATERAL (SELECT id, length(lexemes) AS size FROM knowledge_passage "
        "WHERE lexemes @@ quote_literal(word)::tsquery OFFSET 0) AS holding "
        "GROUP BY id, size ORDER BY sum(weight) DESC, size, id LIMIT %s"
    )
    return _ids(sql, [list(weights), list(weights.values()), CANDIDATES * 2])


def _with_all(words: list[str]) -> list[int]:
    if connection.vendor == "sqlite":
        sql = "SELECT rowid FROM knowledge_words WHERE knowledge_words MATCH %s LIMIT %s"
        return _ids(sql, [" AND ".join(f'"{word}"' for word in words), CANDIDATES])
    sql = "SELECT id FROM knowledge_passage WHERE lexemes @@ %s::tsquery LIMIT %s"
    return _ids(sql, [" & ".join(f"'{word}'" for word in words), CANDIDATES])


def _ids(sql: str, values: list) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return [row[0] for row in cursor.fetchall()]
