"""Putting a provider's reply together, from one body or from the chunks of a stream."""

import re
from dataclasses import dataclass, field
from typing import Any

from core.jsonutil import JsonObject, dumps
from core.llm.faults import Fault, error_in_reply
from core.llm.tool_formats import as_text
from core.llm.transcript import StoredCall

MAX_REPLY_CHARACTERS = 1_000_000
MAX_REPLY_CALLS = 1000
STANDARD_FIELDS = {
    "role",
    "content",
    "tool_calls",
    "function_call",
    "refusal",
    "annotations",
    "audio",
    "index",
}
TEXT_FIELDS = {"role", "content"}
STANDARD_CALL_FIELDS = {"id", "index", "type", "function"}
# Gateways pass on their providers' own words for how a reply ended.
TOO_LONG_ENDINGS = ("model_length", "max_tokens", "model_context_window_exceeded")
FILTERED_ENDING = re.compile(
    r"filter|safety|refusal|recitation|prohibited|blocklist|spii|sensitive|guardrail|toxic"
)
FAILED_ENDING = re.compile(r"error|abort|insufficient_system_resource|malformed")
# A stream sends these a piece at a time. Any other text comes whole, and may be repeated.
GROWING_FIELDS = {"reasoning_content", "reasoning", "reasoning_text", "thinking", "text", "summary"}


@dataclass
class Received:
    """Filled in as the reply arrives, so that a cancelled call keeps what it had."""

    text: str = ""
    refusal: str = ""
    calls: list[StoredCall] = field(default_factory=list)
    attached: JsonObject = field(default_factory=dict)
    finish: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int = 0
    size: int = 0
    by_index: dict[Any, StoredCall] = field(default_factory=dict)

    @property
    def reasoning(self) -> str:
        named = self.attached.get("reasoning_content") or self.attached.get("reasoning")
        return as_text(named or self.attached.get("content"))

    @property
    def written(self) -> str:
        """The text and the calls."""
        return self.text + "".join(call["name"] + call["arguments"] for call in self.calls)

    def add(self, body: Any, part: str) -> None:
        """Take a body, whose `part` is `message`, or a chunk, whose `part` is `delta`."""
        if not isinstance(body, dict):
            raise Fault("server", f"The reply is not a chat completion: {str(body)[:200]}")
        if usage := body.get("usage"):  # some providers repeat it in every chunk; the last is right
            self._count(usage)
        if error := _error_in(body):
            raise error_in_reply(error)
        for choice in (body.get("choices") or [])[:1]:
            self._add_message(choice.get(part) or {}, is_whole=part == "message")
            self.finish = choice.get("finish_reason") or self.finish
            if choice.get("error"):
                raise error_in_reply(choice["error"])
        if self.size > MAX_REPLY_CHARACTERS or len(self.calls) > MAX_REPLY_CALLS:
            raise Fault(
                "request",
                f"The reply passed {MAX_REPLY_CHARACTERS:,} characters or {MAX_REPLY_CALLS:,} calls.",
            )

    def check_ending(self) -> None:
        """Raise unless the model ended the reply itself, or reached the length limit."""
        finish = str(self.finish).lower()
        if finish in TOO_LONG_ENDINGS:
            self.finish = "length"
        elif FILTERED_ENDING.search(finish):
            raise Fault("filtered", f"The provider's content filter stopped the reply ({self.finish}).")
        elif self.refusal and not self.written:
            raise Fault("filtered", f"The model refused: {self.refusal}")
        elif FAILED_ENDING.search(finish):
            raise Fault("server", f"The provider could not finish the reply ({self.finish}).")

    def _count(self, usage: JsonObject) -> None:
        self.prompt_tokens = _token_count(usage.get("prompt_tokens"))
        self.completion_tokens = _token_count(usage.get("completion_tokens"))
        self.cached_tokens = (
            _token_count((usage.get("prompt_tokens_details") or {}).get("cached_tokens")) or 0
        )
        total = _token_count(usage.get("total_tokens"))
        if total and self.prompt_tokens is not None:  # Gemini counts thinking in the total alone
            self.completion_tokens = max(self.completion_tokens or 0, total - self.prompt_tokens)
        thinking = _token_count((usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))
        if thinking and thinking > (self.completion_tokens or 0):  # so the output's count left it out
            self.completion_tokens = (self.completion_tokens or 0) + thinking

    def _add_message(self, message: JsonObject, is_whole: bool) -> None:
        content = message.get("content") or ""
        if isinstance(content, str) and message.keys() <= TEXT_FIELDS:  # as nearly every chunk is
            self.text += content
            self.size += len(content)
            return
        own = _own_fields(message, STANDARD_FIELDS)
        if _type_of(content):
            content = [content]
        if isinstance(content, list):
            if thinking := [part for part in content if _type_of(part) == "thinking"]:
                own["content"] = thinking
            content = "".join(_text_of(part) for part in content)
        self.text += as_text(content)
        self.refusal += as_text(message.get("refusal"))
        self.size += len(as_text(content)) + len(as_text(message.get("refusal"))) + _size_of(own)
        _merge(self.attached, own, is_whole)
        for piece in message.get("tool_calls") or []:
            self._add_call(piece, is_whole)

    def _add_call(self, piece: JsonObject, is_whole: bool) -> None:
        function = piece.get("function") or {}
        call_id = as_text(piece.get("id"))
        name = as_text(function.get("name"))
        arguments = as_text(function.get("arguments"))
        call = None if is_whole else self._continued(piece.get("index"), call_id, name, arguments)
        if call is None:
            call = StoredCall(id="", name="", arguments="")
            self.calls.append(call)
        self.by_index[piece.get("index")] = call
        call["id"] = call["id"] or call_id
        if name != call["name"]:
            call["name"] += name
        call["arguments"] += arguments
        if own := _own_fields(piece, STANDARD_CALL_FIELDS):
            _merge(call.setdefault("attached", {}), own, is_whole)
        self.size += len(name) + len(arguments) + _size_of(own)

    def _continued(self, index: Any, call_id: str, name: str, arguments: str) -> StoredCall | None:
        """The call that a streamed piece belongs to, or None if it starts one.

        Some providers send no index, some send 0 for every call, and some repeat the id and the name.
        """
        call = self.by_index.get(index)
        if index is None and self.calls:
            same_id = [each for each in self.calls if call_id and each["id"] == call_id]
            call = (same_id or self.calls)[-1]
        if call is None or not name:
            return call
        if call_id and call["id"] and call_id != call["id"]:
            return None
        is_closed = call["arguments"].rstrip().endswith("}")
        if is_closed and (arguments.lstrip().startswith("{") or name != call["name"]):
            return None
        if index is None and not call_id and call["name"] and name != call["name"]:
            return None
        return call


def _error_in(body: JsonObject) -> Any:
    """Servers that do not follow OpenAI here put the error in place of the choices."""
    if body.get("error") or body.get("choices"):
        return body.get("error")
    if body.get("object") == "error":
        return body
    return body.get("errors") or body.get("detail")


def _token_count(value: Any) -> int | None:
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**31 else None


def _type_of(part: Any) -> Any:
    return part.get("type") if isinstance(part, dict) else None


def _text_of(part: Any) -> str:
    if isinstance(part, str):
        return part
    return as_text(part.get("text")) if _type_of(part) in ("text", "output_text") else ""


def _own_fields(part: JsonObject, standard: set[str]) -> JsonObject:
    return {name: value for name, value in part.items() if name not in standard and value is not None}


def _size_of(value: Any) -> int:
    """The characters in its texts, without the keys that every chunk repeats."""
    if isinstance(value, dict):
        return sum(_size_of(inner) for name, inner in value.items() if name not in ("type", "format"))
    if isinstance(value, list):
        return sum(_size_of(inner) for inner in value)
    return len(value) if isinstance(value, str) else len(dumps(value))


def _merge(whole: JsonObject, piece: JsonObject, is_whole: bool = False) -> None:
    """Add a chunk's fields to those of the chunks before it."""
    for name, value in piece.items():
        before = whole.get(name)
        if is_whole or before is None or type(before) is not type(value):
            whole[name] = before if value is None else value
        elif isinstance(value, dict):
            _merge(before, value)
        elif isinstance(value, list):
            for block in value:
                if before and _continues(before[-1], block):
                    _merge(before[-1], block)
                else:
                    before.append(block)
        elif isinstance(value, str) and name in GROWING_FIELDS:
            whole[name] += value
        elif value != "":
            whole[name] = value


def _continues(last: Any, block: Any) -> bool:
    """Whether a block of reasoning is more of the one before. A signature ends a block."""
    if not (isinstance(last, dict) and isinstance(block, dict)) or last.get("signature"):
        return False
    is_alike = all(last.get(name) == block.get(name) for name in ("type", "index"))
    return is_alike and bool(last.keys() & GROWING_FIELDS)
