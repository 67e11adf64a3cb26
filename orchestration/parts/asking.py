"""Asking the task's model, with as much of the history as its context holds."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from core.llm.gateway import Messages, ModelError, complete
from core.llm.prompts import Prompts
from core.llm.targets import choose
from core.llm.truncation import estimate_tokens
from core.runs.context import PartContext
from orchestration.definition import Definition
from orchestration.rules import history, verdicts
from orchestration.rules.signatures import signature

PROMPTS = Prompts(str(Path(__file__).parent))
PROMPTS.environment.filters["signature"] = signature
MAX_PROMPT_TOKENS = 24_000  # a large context is no reason to fill it


class Asker:
    def __init__(self, context: PartContext) -> None:
        self.context, self.payload = context, context.payload
        self.definition = Definition(context.definition)
        self.options = self.definition.options
        self.window = self.definition.context_tokens or 0

    def messages(self, template: str, **values: Any) -> Messages:
        """A prompt that may show the payload, and leaves room for the reply and a repair."""
        room = min(self.window * 0.55, MAX_PROMPT_TOKENS)

        def render(shown: history.History | None) -> Messages:
            return PROMPTS.messages(template, **{**self.payload, **values, "history": shown})

        def fits(shown: history.History) -> bool:
            return sum(estimate_tokens(message["content"]) for message in render(shown)) <= room

        return render(history.fitted(self.payload["history"], fits) if "history" in self.payload else None)

    def ask(
        self, purpose: str, messages: Messages, schema: dict[str, Any], check: Callable[[Any], Any],
        max_tokens: int = 600, repairs: int = 1,
    ) -> Any:  # fmt: skip
        if not (target := choose("writing", self.options.model)):
            raise ModelError("setup", "the model was removed while the task ran")
        return complete(
            self.context, purpose, target, messages, purpose=purpose, schema=schema, check=check, lenient=True,
            max_tokens=min(max_tokens, self.window // 5), repairs=repairs,
        ).data  # fmt: skip

    def verdict(
        self,
        purpose: str,
        messages: Messages,
        schema: dict[str, Any],
        shape: type[verdicts.V],
        max_tokens: int = 600,
    ) -> verdicts.V:
        """A reply that is not JSON is asked for again, and then read as prose."""
        try:
            return self.ask(purpose, messages, schema, lambda data: verdicts.read(shape, data), max_tokens)
        except ModelError as error:
            if found := error.kind == "invalid" and verdicts.read_prose(shape, error.text):
                return found
            raise


def asks_model(work: Callable[[Asker], dict[str, Any]]) -> Callable[[PartContext], dict[str, Any]]:
    @functools.wraps(work)
    def part(context: PartContext) -> dict[str, Any]:
        try:
            return work(Asker(context))
        except ModelError as error:
            return {"error": str(error)}

    return part
