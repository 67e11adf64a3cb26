"""Embeddings from a provider."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from core import background
from core.llm import wire
from core.llm.targets import Target
from core.runs.models import Call

MAX_CHARACTERS = 1000
PROVIDER_BATCH = 100  # Gemini's limit


def unit(vectors: np.ndarray) -> np.ndarray:
    return (vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)).astype(np.float32)


def stacked(vectors: Sequence[Any], size: int = 0) -> np.ndarray:
    if len({len(vector) for vector in vectors} | ({size} - {0})) > 1:
        raise wire.Fault("server", "The provider's embeddings differ in size from one text to the next.")
    return np.array(vectors)


class ProviderEmbedder:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.name = f"{target.base_url} {target.model}"
        self.label = target.name

    def covers(self, text: str) -> bool:
        return True

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        batches = (texts[start : start + PROVIDER_BATCH] for start in range(0, len(texts), PROVIDER_BATCH))
        vectors = stacked([vector for batch in batches for vector in self._request(batch)])
        if not vectors.size or not np.isfinite(vectors).all():
            raise wire.Fault("server", "The provider's embeddings are empty, or are not numbers.")
        return unit(vectors)

    def _request(self, texts: Sequence[str]) -> list[list[float]]:
        target = self.target
        began = time.monotonic()
        body = {
            "model": target.model,
            "input": [text[:MAX_CHARACTERS] or " " for text in texts],  # an empty text would be refused
            "encoding_format": "float",
        }
        call = Call(kind="model", name=target.name, purpose="embedding", request={"texts": len(texts)})

        async def ask() -> list[list[float]]:
            reply = await wire.fetch(api, body)
            call.prompt_tokens = int((reply.get("usage") or {}).get("prompt_tokens") or 0)
            rows = sorted(reply["data"], key=lambda row: row.get("index") or 0)  # index 0 may be left out
            return [[float(x) for x in row["embedding"]] for row, _ in zip(rows, texts, strict=True)]

        api = wire.endpoint(target, "/embeddings")
        # Someone waits for a few texts. A batch for an index may take a local server much longer.
        seconds = min(target.timeout, max(20, len(texts)))
        try:
            vectors = background.wait(background.submit(wire.guarded(target, ask(), seconds)))
            call.status = Call.Outcome.SUCCEEDED
            return vectors
        except wire.Fault as fault:
            call.status = Call.Outcome.FAILED
            call.fault = fault.kind
            call.error = str(fault)
            raise
        finally:
            call.seconds = time.monotonic() - began
            call.cost = target.cost(call.prompt_tokens, 0)
            call.save()
