"""Characters' memories: storing them, and recalling those that matter now."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np

from core.matching.embedders import embedder_for, local
from core.matching.lexical import LexicalIndex
from world.models import Memory
from world.rules import recall as ranking
from world.rules.state import Recollection

LEXICAL_SHARE = 0.3


def store(world_id: int, fresh: Iterable[Recollection]) -> None:
    latest = {(memory.npc_id, memory.slot): memory for memory in fresh}
    if latest:
        Memory.objects.bulk_create(
            [Memory(None, world_id, *memory) for memory in latest.values()],
            update_conflicts=True,
            unique_fields=["world", "npc_id", "slot"],
            update_fields=["tick", "kind", "text", "importance"],
        )


def everything(world_id: int) -> list[Recollection]:
    rows = Memory.objects.filter(world_id=world_id).values_list(*Recollection._fields)
    return [Recollection(*row) for row in rows]


def forget(world_id: int, npc_id: str) -> None:
    Memory.objects.filter(world_id=world_id, npc_id=npc_id).delete()


def recall(world_id: int, npc_id: str, now: int, topic: str, most: int) -> list[str]:
    """The memories that a topic brings to mind, oldest first. The remark that raised it is not one."""
    rows = Memory.objects.filter(world_id=world_id, npc_id=npc_id).order_by("tick", "slot")
    known = {text: (tick, weight) for text, tick, weight in rows.values_list("text", "tick", "importance")}
    texts = [text for text in known if not (topic and text.endswith(f": {topic}"))]
    relevance = _relevance(texts, topic) if texts and topic else [0.0] * len(texts)
    best = ranking.rank(now, [known[text] for text in texts], relevance)[:most]
    return [texts[position] for position in sorted(best)]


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
