"""Giving passages their vectors."""

import contextlib
import re
import threading
import uuid
from collections.abc import Callable

import numpy as np
from django.db import transaction
from django.db.models import F

from core.jsonutil import shorten
from core.knowledge import words
from core.knowledge.models import KnowledgeBase, Passage, Window
from core.knowledge.pacing import Pacer
from core.knowledge.splitting import split_windows
from core.llm.embeddings import PROVIDER_BATCH
from core.matching.embedders import Embedder, local

LOCAL_BATCH = 16
HEADING_CHARACTERS = 100  # with a window, this stays within what an embedder reads
CODE = re.compile(r"(?=(?:\D*\d){4})[!-~]+|https?://\S+")
_one_core = threading.Lock()  # however many bases are being indexed


def embed_some(
    base: KnowledgeBase,
    embedder: Embedder,
    fence: Callable[[], contextlib.AbstractContextManager],
    pacer: Pacer,
) -> None:
    """One request's worth, stored as soon as it comes. Raises `Fault`."""
    if embedder.name != base.embedder:
        start_space(base, embedder.name)
        return
    room = LOCAL_BATCH if embedder is local else PROVIDER_BATCH
    lacking = base.passages.filter(generation__lt=base.generation).order_by("generation", "document_id")
    ids: list[int] = []
    windows: list[Window] = []
    texts: list[str] = []
    for passage in lacking.annotate(title=F("document__title")).defer("words")[:room]:
        spans = split_windows(passage.text)
        if ids and len(texts) + len(spans) > room:
            break
        ids.append(passage.id)
        heading = _heading([passage.title, *passage.headings])
        for start, end in spans:
            text = f"{heading}\n{words.prose(passage.text[start:end])}".strip()
            if embedder.covers(text):
                texts.append(text)
                windows.append(Window(passage_id=passage.id, space=base.space, start=start, end=end))
        pacer.rest()
    vectors = _embed(embedder, texts, pacer)
    for window, vector in zip(windows, vectors, strict=True):
        window.vector = vector.astype("<f2").tobytes()
    with transaction.atomic():
        now = base.locked()
        with fence():
            if now.space == base.space:
                _store(now, ids, windows, vectors.shape[1])


def _heading(path: list[str]) -> str:
    """A document with no title goes by its id, which may be a mere code."""
    named = [name for name in path if not CODE.fullmatch(name)]
    return shorten(" > ".join(named[-3:]), HEADING_CHARACTERS)


def _embed(embedder: Embedder, texts: list[str], pacer: Pacer) -> np.ndarray:
    if not texts:
        return np.zeros((0, 0))
    if embedder is not local:
        return embedder.embed(texts)
    vectors = []
    with _one_core:
        for text in texts:
            vectors.append(embedder.embed([text]))
            # The model computes outside the interpreter's lock, so it is in the way only if cores are short.
            pacer.rest(per_work=1)
    return np.vstack(vectors)


def _store(base: KnowledgeBase, ids: list[int], windows: list[Window], size: int) -> None:
    if windows and base.dimensions not in (0, size):
        start_space(base, base.embedder)
        base.refresh_from_db()
    present = set(Passage.objects.filter(id__in=ids).values_list("id", flat=True))
    for window in windows:
        window.space = base.space
    Window.objects.filter(passage_id__in=present).delete()
    Window.objects.bulk_create([window for window in windows if window.passage_id in present])
    Passage.objects.filter(id__in=present).update(generation=base.generation)
    KnowledgeBase.objects.filter(id=base.id).update(dimensions=size or base.dimensions, error="")


def start_space(base: KnowledgeBase, embedder: str) -> None:
    """Every passage now lacks its vectors. Of several who notice the same change, only the first acts."""
    KnowledgeBase.objects.filter(id=base.id, space=base.space).update(
        embedder=embedder, dimensions=0, space=uuid.uuid4(), generation=F("generation") + 1
    )


def unpack(stored: list[bytes], dimensions: int) -> np.ndarray:
    """The `vector` of several windows, as rows."""
    return np.frombuffer(b"".join(stored), "<f2").reshape(-1, dimensions).astype(np.float32)
