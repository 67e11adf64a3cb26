"""Choosing the model for a call."""

import contextlib
import contextvars
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.conf import settings
from django.urls import reverse

from core import fast_sql
from core.errors import Conflict
from core.llm.catalogue import listing
from core.llm.models import Model, Provider
from core.llm.presets import PRESETS, preset_for


class NoModel(Conflict):
    code = "no_model"

    def __init__(self, what: str = "This") -> None:
        setup = reverse("setup")
        super().__init__(
            f"{what} needs a model, and none is set up. Connect one at {setup}.", {"setup": setup}
        )


@dataclass(frozen=True)
class Target:
    """A model, with all that is needed to reach it."""

    name: str
    base_url: str
    model: str
    api_key: str = field(default="", repr=False)
    preset: str = "other"
    input_price: float | None = None
    output_price: float | None = None
    context_tokens: int = 8192
    thinking_tokens: int = 0
    concurrency: int | None = None
    timeout: float = 1800
    fallback: "Target | None" = None

    def cost(self, prompt_tokens: int, completion_tokens: int, cached_tokens: int = 0) -> float | None:
        """At the author's prices, or else at the provider's listed ones, in US dollars."""
        if self.input_price is None and self.output_price is None:
            listed = listing(self.preset, self.base_url, self.model)
            return listed.cost(prompt_tokens, completion_tokens, cached_tokens) if listed else None
        return (prompt_tokens * (self.input_price or 0) + completion_tokens * (self.output_price or 0)) / 1e6


def known_context(preset: str, base_url: str, model: str) -> int:
    """The context size of a model whose author gave none."""
    listed = listing(preset, base_url, model)
    return (listed and listed.context_tokens) or PRESETS[preset].context_tokens


def target_of(row: Model, seen: tuple[int, ...] = ()) -> Target:
    seen = (*seen, row.pk)
    address = row.provider.address
    model = row.model or row.name
    preset = row.provider.preset
    if preset == "other":
        preset = preset_for(address)
    fallback = None
    if row.fallback_id not in (None, *seen) and row.fallback:
        fallback = target_of(row.fallback, seen)
    return Target(
        name=row.name,
        base_url=address,
        model=model,
        api_key=row.provider.api_key.reveal(),
        preset=preset,
        input_price=row.input_price,
        output_price=row.output_price,
        context_tokens=row.context_tokens or known_context(preset, address, model),
        thinking_tokens=row.thinking_tokens,
        concurrency=row.concurrency,
        timeout=row.timeout,
        fallback=fallback,
    )


def _from_environment() -> Target | None:
    if not settings.REPERTORY_MODEL or not (settings.OPENAI_BASE_URL or settings.OPENAI_API_KEY):
        return None
    address = (settings.OPENAI_BASE_URL or PRESETS["openai"].base_url).rstrip("/")
    preset = preset_for(address)
    name = settings.REPERTORY_MODEL
    context = settings.REPERTORY_CONTEXT_TOKENS or known_context(preset, address, name)
    return Target(name, address, name, settings.OPENAI_API_KEY, preset, context_tokens=context)


_stand_in: contextvars.ContextVar[Target | None] = contextvars.ContextVar("stand_in", default=None)


@contextlib.contextmanager
def standing_in(name: str | None) -> Iterator[None]:
    """For a replay: if no model is set up any more, choose one of this name that leads nowhere."""
    token = _stand_in.set(Target(name, "", name) if name else None)
    try:
        yield
    finally:
        _stand_in.reset(token)


def _models() -> list[Model]:
    """All of them, which are few: every turn asks, and a join takes far longer to build."""
    models = fast_sql.select(Model, 10_000, id__gte=0)
    if not models:
        return []
    providers = {row.pk: row for row in fast_sql.select(Provider, 10_000, id__gte=0)}
    found = [row for row in models if row.provider_id in providers]
    for row in found:
        row.provider = providers[row.provider_id]
    return found


def choose_each(**names: str | None) -> dict[str, Target | None]:
    """For each purpose: the model named, else that purpose's default, else the general one."""
    models = _models()
    by_name = {row.name: row for row in models}
    by_use = {row.default_for: row for row in models}

    def pick(purpose: str, name: str | None) -> Target | None:
        row = by_name.get(name or "") or by_use.get(purpose)
        if row:
            return target_of(row)
        if purpose == Model.Use.EMBEDDING:  # a chat model cannot stand in for one
            return None
        if general := by_use.get(Model.Use.CHAT):
            return target_of(general)
        return _from_environment() or _stand_in.get()

    return {purpose: pick(purpose, name) for purpose, name in names.items()}


def choose(purpose: str = "writing", name: str | None = None) -> Target | None:
    return choose_each(**{purpose: name})[purpose]
