"""Trying a model out, for the set-up page, the test button and `doctor`."""

import time
from dataclasses import replace

from core import background
from core.jsonutil import shorten
from core.llm import wire
from core.llm.gateway import ModelError, complete
from core.llm.targets import Target


def try_model(target: Target, embedding: bool = False) -> tuple[bool, str]:
    """Whether it works, and a sentence that says what happened."""
    from core.matching.embedders import ProviderEmbedder

    began = time.monotonic()
    try:
        if embedding:
            said = f"{ProviderEmbedder(target).embed(['hello']).shape[1]} dimensions"
        else:
            alone = replace(target, fallback=None)
            said = complete(
                None,
                "",
                alone,
                "Say hello in five words.",
                purpose="test",
                max_tokens=24,
                retries=0,
                seconds=60,
            ).text
    except (ModelError, wire.Fault) as error:
        return False, str(error)
    return True, f"{target.name} answered in {time.monotonic() - began:.1f} s: {shorten(said, 120)}"


def list_models(target: Target) -> list[str]:
    """The names that a provider offers. Raises `wire.Fault`."""
    request = wire.client(target.base_url, target.api_key).get("/models", cast_to=object)
    listing = background.wait(background.submit(wire.guarded(target, request, 15)))
    rows = listing.get("data") if isinstance(listing, dict) else None
    return sorted(
        str(row["id"]).removeprefix("models/") for row in rows or [] if isinstance(row, dict) and "id" in row
    )
