"""Asking the task's model, with as much of the history as its context holds."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from core.jsonutil import Schema
from core.llm.client import ModelClient
from core.llm.gateway import Messages, ModelError
from core.llm.prompts import Prompts
from core.llm.truncation import estimate_tokens
from core.runs.context import PartContext
from orchestration.definition import definition_of
from orchestration.parts.results import ModelFailure
from orchestration.rules import history, verdicts
from orchestration.rules.signatures import signature

P = TypeVar("P")  # a part's payload
R = TypeVar("R")  # and its result

PROMPTS = Prompts(str(Path(__file__).parent))
PROMPTS.environment.filters["signature"] = signature
MAX_PROMPT_TOKENS = 24_000  # a large context is no reason to fill it
PROMPT_SHARE = 0.55  # of the context: the rest is for the reply and a repair


class TaskModel(Generic[P]):
    """Gives a part its payload, its run's definition, and the model."""

    def __init__(self, context: PartContext) -> None:
        self.context = context
        self.payload = cast(P, context.payload)
        self.definition = definition_of(context.run)
        self.options = self.definition.options
        self.window = self.definition.context_tokens or 0
        self.room = int(min(self.window * PROMPT_SHARE, MAX_PROMPT_TOKENS))
        self.saw_samples = False  # the latest prompt showed some value only in part

    def messages(self, template: str, **values: Any) -> Messages:
        """A prompt, which may show anything in the payload."""

        def render(shown: history.History | None) -> Messages:
            return PROMPTS.messages(template, **{**self.context.payload, **values, "history": shown})

        def fits(shown: history.History) -> bool:
            return sum(estimate_tokens(message["content"]) for message in render(shown)) <= self.room

        if "history" not in self.context.payload:
            return render(None)
        shown = history.sampled_to_fit(self.context.payload["history"], fits)
        self.saw_samples = shown["has_samples"]
        return render(shown)

    def ask(
        self,
        purpose: str,
        messages: Messages,
        schema: Schema,
        check: Callable[[Any], R],
        max_tokens: int = 600,
        repairs: int = 1,
        key: str = "",
    ) -> R:
        client = ModelClient.named(self.context, self.options.model, purpose=purpose, lenient=True)
        max_tokens = min(max_tokens, self.window // 5)
        reply = client.ask(
            key or purpose, messages, schema=schema, check=check, max_tokens=max_tokens, repairs=repairs
        )
        return reply.data

    def verdict(
        self,
        purpose: str,
        messages: Messages,
        schema: Schema,
        shape: type[verdicts.V],
        max_tokens: int = 600,
        key: str = "",
    ) -> verdicts.V:
        """A reply that is not JSON is asked for again, and then read as prose."""
        try:
            return self.ask(
                purpose, messages, schema, lambda data: verdicts.read(shape, data), max_tokens, key=key
            )
        except ModelError as error:
            if error.kind == "invalid" and (found := verdicts.read_prose(shape, error.text)):
                return found
            raise


def uses_model(work: Callable[[TaskModel[P]], R]) -> Callable[[PartContext], R | ModelFailure]:
    """Makes a part of a function. The model's failure is a result, which the run's next step deals with."""

    @functools.wraps(work)
    def part(context: PartContext) -> R | ModelFailure:
        try:
            return work(TaskModel(context))
        except ModelError as error:
            return ModelFailure(error=str(error))

    return part
