"""A model bound to the step or part that asks it. Apps keep their prompts, and ask through this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict, Unpack

from core.jsonutil import Schema
from core.llm import gateway
from core.llm.targets import Target, choose
from core.llm.transcript import Message
from core.runs.context import Context
from core.runs.streams import Stream


class CallOptions(TypedDict, total=False):
    """The keyword arguments of `gateway.complete`, which describes them."""

    purpose: str
    schema: Schema | None
    check: Callable[[Any], Any] | None
    max_tokens: int
    temperature: float
    stream: Stream | None
    retries: int
    repairs: int
    seconds: float | None
    lenient: bool


@dataclass(frozen=True)
class ModelClient:
    context: Context | None
    target: Target
    defaults: CallOptions = field(default_factory=lambda: CallOptions())
    key_prefix: str = ""  # keeps apart the journal keys of, say, two turns in one step

    @classmethod
    def named(cls, context: Context, name: str | None, **defaults: Unpack[CallOptions]) -> "ModelClient":
        """That model, or else the default one. Raises `ModelError` if there is none."""
        target = choose("writing", name)
        if target is None:
            raise gateway.ModelError("missing", "No model is set up.")
        return cls(context, target, defaults)

    def ask(
        self, key: str, messages: gateway.Messages | Sequence[Message], **options: Unpack[CallOptions]
    ) -> gateway.Reply:
        """`purpose` must be among the options or the defaults."""
        merged: CallOptions = {**self.defaults, **options}
        return gateway.complete(self.context, self.key_prefix + key, self.target, messages, **merged)
