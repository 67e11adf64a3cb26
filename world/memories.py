"""Characters' memories: storing them, and recalling those that matter now."""

import functools
import json
import re
import zlib
from collections.abc import Iterable, Sequence
from operator import attrgetter

import numpy as np
from django.db import connection

from core.matching.embedders import embedder_for, local
from core.matching.lexical import LexicalIndex
from world.models import Memory
from world.rules import recall as ranking
from world.rules.records import Recollection

STRONG_MATCH = 0.45  # beside a memory this relevant, unrelated ones only lead a small model astray
# Gossip. The group is what was first said, which is one memory whoever passed it on.
RELAYED = re.compile(r"^[^:：]+[:：] ?(?:[^“]*[?？] ?)?([^:：?？“]+[:：] ?“.+”)$")
LEXICAL_SHARE = 0.3
MOST_PACKED_PEOPLE = 100  # with the player; packing the memories of more would hold up a tick
# Written out because a crowded world stores hundreds a tick, and the ORM would take longer than the tick.
UPSERT = """
    INSERT INTO world_memory (world_id, npc_id, slot, tick, kind, text, importance) VALUES {rows}
    ON CONFLICT (world_id, npc_id, slot) DO UPDATE
    SET tick = excluded.tick, kind = excluded.kind, text = excluded.text, importance = excluded.importance
"""
ROW = "(%s, %s, %s, %s, %s, %s, %s)"
ROWS_A_STATEMENT = 140  # SQLite may allow only 999 values


def store(world_id: int, fresh: Iterable[Recollection]) -> None:
    latest = {(memory.npc_id, memory.slot): memory for memory in fresh}
    # In the order of the index, so that each of its pages is visited once.
    rows = sorted(latest.values(), key=attrgetter("npc_id"))
    for start in range(0, len(rows), ROWS_A_STATEMENT):
        batch = rows[start : start + ROWS_A_STATEMENT]
        values = [value for memory in batch for value in (world_id, *memory)]
        with connection.cursor() as cursor:
            cursor.execute(UPSERT.format(rows=", ".join([ROW] * len(batch))), values)


def replace(world_id: int, known: Iterable[Recollection]) -> None:
    Memory.objects.filter(world_id=world_id).delete()
    store(world_id, known)


def everything(world_id: int, npc_id: str | None = None) -> list[Recollection]:
    rows = Memory.objects.filter(world_id=world_id)
    if npc_id is not None:
        rows = rows.filter(npc_id=npc_id)
    return [Recollection(*row) for row in rows.values_list(*Recollection._fields)]


def newest_first(known: Iterable[Recollection]) -> list[Recollection]:
    return sorted(known, key=lambda memory: (memory.tick, memory.slot), reverse=True)


def pack(world_id: int, people: int) -> bytes | None:
    """A world's memories as a snapshot keeps them, since later ones take their slots."""
    if people > MOST_PACKED_PEOPLE:
        return None
    return zlib.compress(json.dumps(everything(world_id)).encode(), 1)


def unpack(packed: bytes) -> list[Recollection]:
    return [Recollection(*row) for row in json.loads(zlib.decompress(packed))]


def forget(world_id: int, npc_id: str) -> None:
    Memory.objects.filter(world_id=world_id, npc_id=npc_id).delete()


def recall(world_id: int, npc_id: str, now: int, topic: str, most: int) -> list[str]:
    """The memories that a topic brings to mind, the best match last, where a small model heeds it.

    The remark that raised it is not one of them.
    """
    rows = Memory.objects.filter(world_id=world_id, npc_id=npc_id).order_by("tick", "slot")
    known: dict[str, tuple[int, int]] = {}
    for text, tick, weight in rows.values_list("text", "tick", "importance"):
        gist = RELAYED.sub(r"\1", text)
        known[gist] = tick, max(weight, known.get(gist, (0, 0))[1])
    texts = [text for text in known if not (topic and text.endswith(f": {topic}"))]
    relevance = _relevance(texts, topic) if texts and topic else [0.0] * len(texts)
    ranked = ranking.rank(now, [known[text] for text in texts], relevance)
    if (top := max(relevance, default=0)) >= STRONG_MATCH:
        ranked = [position for position in ranked if relevance[position] >= top / 2]
    return [texts[position] for position in reversed(ranked[:most])]


def _relevance(texts: Sequence[str], topic: str) -> list[float]:
    """Only the local embedder is used: recalling must cost nothing."""
    scores = LexicalIndex(texts).scores(topic)
    if embedder_for(None) and local.covers(topic):
        meaning = np.array([_vector(text) for text in texts]) @ _vector(topic)
        scores = LEXICAL_SHARE * scores + (1 - LEXICAL_SHARE) * meaning
    return scores.tolist()


@functools.lru_cache(maxsize=4096)
def _vector(text: str) -> np.ndarray:
    return local.embed([text])[0]
