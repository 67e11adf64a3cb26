"""Asking the task's model, with as much of the history as its context holds."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from core.llm.client import ModelClient
from core.llm.gateway import Messages, ModelError
from core.llm.prompts import Prompts
from core.llm.truncation import estimate_tokens
from core.runs.context import PartContext
from orchestration.definition import definition_of
from orchestration.rules import history, verdicts
from orchestration.rules.signatures import signature

PROMPTS = Prompts(str(Path(__file__).parent))
PROMPTS.environment.filters["signature"] = signature
MAX_PROMPT_TOKENS = 24_000  # a large context is no reason to fill it
PROMPT_SHARE = 0.55  # of the context: the rest is for the reply and a repair


class TaskModel:
    """Gives a part its payload, its run's definition, and the model."""

    def __init__(self, context: PartContext) -> None:
        self.context = context
        self.payload = context.payload
        self.definition = definition_of(context.run)
        self.options = self.definition.options
        self.window = self.definition.context_tokens or 0
        self.room = int(min(self.window * PROMPT_SHARE, MAX_PROMPT_TOKENS))
        self.saw_samples = False  # the latest prompt showed some value only in part

    def messages(self, template: str, **values: Any) -> Messages:
        """A prompt, which may show anything in the payload."""

        def render(shown: history.History | None) -> Messages:
            return PROMPTS.messages(template, **{**self.payload, **values, "history": shown})

        def fits(shown: history.History) -> bool:
            return sum(estimate_tokens(message["content"]) for message in render(shown)) <= self.room

        if "history" not in self.payload:
            return render(None)
        shown = history.fitted(self.payload["history"], fits)
        self.saw_samples = shown["has_samples"]
        return render(shown)

    def ask(
        self,
        purpose: str,
        messages: Messages,
        schema: dict[str, Any],
        check: Callable[[Any], Any],
        max_tokens: int = 600,
        repairs: int = 1,
        key: str = "",
    ) -> Any:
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
        schema: dict[str, Any],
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


def uses_model(work: Callable[[TaskModel], dict[str, Any]]) -> Callable[[PartContext], dict[str, Any]]:
    @functools.wraps(work)
    def part(context: PartContext) -> dict[str, Any]:
        try:
            return work(TaskModel(context))
        except ModelError as error:
            return {"error": str(error)}

    return part
