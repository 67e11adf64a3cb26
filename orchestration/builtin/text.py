"""Tools that ask the model. Their calls are journaled, and count against the run's budget."""

import math
from collections.abc import Callable
from typing import Any

from django.utils.translation import gettext_lazy as _

from core.jsonutil import JsonObject
from core.llm.client import ModelClient
from core.llm.gateway import ModelError
from core.llm.schemas import closed_object
from core.llm.targets import NoModel, choose
from core.llm.truncation import estimate_tokens, fit
from core.runs import journal
from core.runs.context import Context
from core.templating import as_text
from core.tools.specs import BUILT_IN, ToolError, ToolKind, ToolSpec, register_kind
from orchestration.parts.model import PROMPTS

Ask = Callable[..., Any]
MAX_PIECES = 30
VALUE = {"anyOf": [{"type": "string"}, {"type": "number"}, {"type": "null"}]}


def summarise(ask: Ask, arguments: JsonObject) -> str:
    words = int(arguments.get("words", 80))
    return ask({"words": words, "focus": arguments.get("focus", "")}, max_tokens=words * 3 + 50)


def extract(ask: Ask, arguments: JsonObject) -> JsonObject:
    fields = list(dict.fromkeys(arguments["fields"]))

    def check(data: Any) -> JsonObject:
        if not isinstance(data, dict):
            raise ValueError("the answer must be a JSON object")
        return {name: data.get(name) for name in fields}

    return ask(
        {"fields": fields}, schema=closed_object(**dict.fromkeys(fields, VALUE)), check=check, lenient=True
    )


def _run(tool: ToolSpec, arguments: JsonObject, context: Context, key: str) -> Any:
    if not (target := choose("writing", context.definition.get("settings", {}).get("model"))):
        raise NoModel(f"The tool '{tool.name}'")
    client = ModelClient(context, target, {"purpose": tool.name})

    def read(text: str, key: str) -> Any:
        def ask(values: JsonObject, **options: Any) -> Any:
            messages = PROMPTS.messages(tool.name, text=text, **values)
            return client.ask(key, messages, **options).data

        return tool.config(ask, arguments)

    room = int(target.context_tokens * 0.6)
    text = as_text(arguments["text"])
    try:
        # A run of release 1.0.0 has one call in its journal, on a text that was cut.
        if estimate_tokens(text) > room and not journal.find(context, f"{key}#0"):
            found = [read(piece, f"{key}/{number}") for number, piece in enumerate(_pieces(text, room))]
            text = "\n".join(
                f"From part {number} of the text: {as_text(each)}" for number, each in enumerate(found, 1)
            )
            key += "/whole"
        return read(fit(text, room)[0], key)
    except ModelError as error:
        raise ToolError(str(error)) from None


def _pieces(text: str, tokens: int) -> list[str]:
    """They overlap a little, so that no fact is cut in two."""
    count = math.ceil(estimate_tokens(text) / (tokens * 0.8))
    if count > MAX_PIECES:
        raise ToolError(
            f"The text is too long: the model would need {count:,} calls, and may make {MAX_PIECES}."
        )
    size = math.ceil(len(text) / count)
    return [text[start : start + size + size // 10] for start in range(0, len(text), size)]


def _offer(function: Callable[..., Any], description: str, required: list[str], **properties: Any) -> None:
    parameters = closed_object(text={}, **properties) | {"required": ["text", *required]}
    name = function.__name__
    BUILT_IN[name] = ToolSpec(name, description, parameters, "model", function, idempotent=True)


register_kind(ToolKind("model", _("model"), config=None, inline=_run))
_offer(
    summarise, "Summarise a text. Returns the summary.", [],
    focus={"type": "string"}, words={"type": "integer", "minimum": 1, "maximum": 1000},
)  # fmt: skip
_offer(
    extract, "Extract named facts from a text. Returns a value for each field.", ["fields"],
    fields={"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": 50},
)  # fmt: skip
