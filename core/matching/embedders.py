"""Embedding models: a small local one, or a provider's."""

import functools
import logging
import os
import threading
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from django.conf import settings

from core.jsonutil import digest
from core.llm.embeddings import MAX_CHARACTERS, ProviderEmbedder, stacked, unit
from core.llm.targets import Target, choose
from core.matching.lexical import is_english
from core.matching.models import Vector

log = logging.getLogger(__name__)


class Embedder(Protocol):
    name: str  # differs wherever the vectors may
    label: str  # for people

    def covers(self, text: str) -> bool: ...
    def embed(self, texts: Sequence[str]) -> np.ndarray: ...


class LocalEmbedder:
    """MiniLM, 23 MB, English only. It loads in the background; until then matching is lexical."""

    name = label = "Xenova/all-MiniLM-L6-v2"

    def __init__(self) -> None:
        self.model: Any = None
        self.error = ""
        self.starting = threading.Lock()
        self.settled = threading.Event()

    @functools.cached_property
    def was_downloaded(self) -> bool:
        return any(settings.REPERTORY_CACHE.glob("embeddings/*MiniLM*/snapshots/*/onnx/model_quantized.onnx"))

    def start(self) -> None:
        if self.starting.acquire(blocking=False):
            threading.Thread(
                target=self._load, args=[self.was_downloaded], name="repertory-embeddings", daemon=True
            ).start()

    def ready(self) -> bool:
        """Waits for a model that is on disk, which takes a moment, but never for a download."""
        self.start()
        return self.settled.wait(30 if self.was_downloaded else 0) and self.model is not None

    def _load(self, on_disk: bool) -> None:
        # Texts are embedded one at a time, so the tokenizer's own threads would only spin.
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        try:
            from fastembed import TextEmbedding
            from fastembed.common.model_description import ModelSource, PoolingType

            if not on_disk:
                log.info("Downloading the embedding model (23 MB). Matching is lexical until it arrives.")
            TextEmbedding.add_custom_model(
                self.name, PoolingType.MEAN, True, ModelSource(hf=self.name), 384, "onnx/model_quantized.onnx"
            )
            folder = str(settings.REPERTORY_CACHE / "embeddings")
            self.model = TextEmbedding(self.name, folder, threads=1, local_files_only=on_disk)
        except Exception as error:
            self.error = str(error)
            log.warning("The embedding model is unavailable, so matching is lexical: %s", error)
        self.settled.set()

    def covers(self, text: str) -> bool:
        return is_english(text)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        # One at a time: in an 8-bit model a text's vector would depend on the rest of its batch.
        return unit(np.array(list(self.model.embed([text[:MAX_CHARACTERS] for text in texts], batch_size=1))))


local = LocalEmbedder()


def embedder_for(target: Target | None) -> Embedder | None:
    if target:
        return ProviderEmbedder(target)
    return local if settings.REPERTORY_EMBEDDINGS and local.ready() else None


def current_embedder(name: str | None = None) -> Embedder | None:
    """The embedding model named, or chosen in admin, or else the local one if it is ready."""
    return embedder_for(choose("embedding", name))


def intended_embedder() -> Embedder | None:
    """What `current_embedder` gives once the local model has loaded. This neither loads it nor waits."""
    if target := choose("embedding"):
        return ProviderEmbedder(target)
    return local if settings.REPERTORY_EMBEDDINGS and not local.error else None


def stored_vectors(embedder: Embedder, texts: Sequence[str], size: int = 0) -> np.ndarray:
    """Embeddings of authored texts, each computed once for the whole fleet.

    Stored ones that do not have `size` dimensions came from another model of the same name, and are replaced.
    """
    keys = {text: digest([embedder.name, text]) for text in texts}
    rows = Vector.objects.in_bulk(list(keys.values()))
    known = {text: np.frombuffer(rows[key].values, np.float32) for text, key in keys.items() if key in rows}
    if size:
        known = {text: vector for text, vector in known.items() if len(vector) == size}
    if missing := [text for text in keys if text not in known]:
        known |= dict(zip(missing, embedder.embed(missing), strict=True))
        fresh = [Vector(key=keys[text], values=known[text].tobytes()) for text in sorted(missing)]
        Vector.objects.bulk_create(
            fresh, batch_size=400, update_conflicts=True, unique_fields=["key"], update_fields=["values"]
        )
    return stacked([known[text] for text in texts], size)


@functools.lru_cache(maxsize=256)
def _recent(name: str, text: str) -> list[np.ndarray]:
    return []


def query_vectors(embedder: Embedder, texts: Sequence[str], size: int = 0) -> list[np.ndarray]:
    """A message is compared with several indexes, but embedded once, and never stored.

    A model may change its size and keep its name. So the result has another size than the `size` that the
    caller expects only if the model has just given it.
    """
    holders = {text: _recent(embedder.name, text[:MAX_CHARACTERS]) for text in texts}
    known = {text: holder[0] for text, holder in holders.items() if holder and size in (0, len(holder[0]))}
    if missing := [text for text in holders if text not in known]:
        fresh = embedder.embed(missing)
        if any(len(vector) != fresh.shape[1] for vector in known.values()):
            missing = list(holders)
            fresh = embedder.embed(missing)
        for text, vector in zip(missing, fresh, strict=True):
            known[text] = vector
            holders[text][:] = [vector]
    return [known[text] for text in texts]
