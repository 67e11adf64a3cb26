"""Hosted models' prices and context sizes, from the data that comes with genai-prices. Nothing is fetched."""

import functools
from dataclasses import dataclass

from core.llm.presets import PRESETS

# Names that a provider has passed on to a newer model, while the list still has the old one's figures.
RENAMED = {
    ("deepseek", "deepseek-chat"): "deepseek-v4-flash",
    ("deepseek", "deepseek-reasoner"): "deepseek-v4-flash",
}


@dataclass(frozen=True)
class Listing:
    provider: str
    model: str
    context_tokens: int | None

    def cost(self, prompt_tokens: int, completion_tokens: int, cached_tokens: int) -> float:
        from genai_prices import Usage, calc_price

        usage = Usage(
            input_tokens=prompt_tokens,
            output_tokens=completion_tokens,
            cache_read_tokens=min(cached_tokens, prompt_tokens),
        )
        return float(calc_price(usage, self.model, provider_id=self.provider).total_price)


@functools.lru_cache(maxsize=256)
def listing(preset: str, base_url: str, model: str) -> Listing | None:
    """A model is known by its provider, never by its name alone: a local one may be called anything."""
    provider = PRESETS[preset].listed_as
    model = RENAMED.get((provider, model), model)
    if not provider and not base_url.startswith("https://"):
        return None
    from genai_prices.data_snapshot import get_snapshot  # large, so only hosted models load it

    try:
        found, info = get_snapshot().find_provider_model(model, None, provider or None, base_url)
    except LookupError:
        return None
    return Listing(found.id, model, info.context_window)
