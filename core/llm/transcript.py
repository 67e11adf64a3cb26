"""A transcript: the messages between a model, a user and tools, as plain data that its owner can store."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NotRequired, TypedDict

from core.jsonutil import JsonObject, Schema, clean, clean_text, dumps, shorten
from core.llm.json_reading import strict_json
from core.schema import suggest
from core.tools.arguments import prepare_arguments
from core.tools.specs import ToolSpec

MAX_CALLS_IN_A_REPLY = 32


class StoredCall(TypedDict):
    id: str
    name: str
    arguments: str  # as the model wrote them
    key: NotRequired[str]
    cut: NotRequired[bool]  # the reply reached its length limit in this call
    attached: NotRequired[JsonObject]


class Excerpt(TypedDict):
    call_id: str
    start: int


class Message(TypedDict):
    role: str  # system, user, assistant or tool
    content: str
    pinned: NotRequired[bool]  # it stays in the prompt when older messages are left out
    calls: NotRequired[list[StoredCall]]
    attached: NotRequired[JsonObject]  # the provider's own fields, which it wants back
    model: NotRequired[str]  # the only model that is sent `attached`
    call_id: NotRequired[str]  # the call that a tool's message answers
    repeats: NotRequired[Excerpt]  # stands for an earlier result, which is not stored twice


Transcript = list[Message]


@dataclass(frozen=True)
class Tool:
    """A tool as a model is offered it."""

    name: str
    description: str
    parameters: Schema
    hidden: tuple[str, ...] = ()  # parameters that code fills: never shown, and dropped if sent

    @cached_property
    def shown(self) -> Schema:
        """The schema of the arguments that the model gives."""
        schema = self.parameters | {"type": "object"}
        properties = schema.get("properties", {})
        schema["properties"] = {name: each for name, each in properties.items() if name not in self.hidden}
        if "required" in schema:
            schema["required"] = [name for name in schema["required"] if name not in self.hidden]
        return schema


@dataclass(frozen=True)
class ToolCall:
    """A call that a model asked for. With a `problem` it must not be made."""

    id: str
    name: str
    arguments: JsonObject
    key: str = ""  # from the tool loop: a journal key that is the same when the work is redone or resumed
    problem: str = ""


@dataclass(frozen=True)
class ToolResult:
    call: ToolCall
    value: Any = None
    error: str | None = None

    def message(self) -> Message:
        value = self.value
        if self.error is not None:
            value = {"error": self.error}
            if self.value is not None:
                value["result"] = self.value
        if not (isinstance(value, str) and value.strip()):
            value = dumps(clean(value))
        return {"role": "tool", "call_id": self.call.id, "content": clean_text(value)}


def user_message(text: str, pinned: bool = False) -> Message:
    message: Message = {"role": "user", "content": text}
    if pinned:
        message["pinned"] = True
    return message


def assistant_message(text: str) -> Message:
    """Something said in the model's name, such as an authored reply."""
    return {"role": "assistant", "content": text}


def read_calls(message: Message, tools: Sequence[Tool]) -> list[ToolCall]:
    """A message's calls, each checked against the tools on offer."""
    by_name = {tool.name: tool for tool in tools}
    calls = []
    for position, stored in enumerate(message.get("calls", [])):
        arguments: JsonObject = {}
        problem = ""
        try:
            if position >= MAX_CALLS_IN_A_REPLY:
                raise ValueError(f"Only {MAX_CALLS_IN_A_REPLY} calls can be made at once.")
            arguments = _checked_arguments(stored, by_name)
        except ValueError as error:
            problem = f"The call was not made. {error}"
        calls.append(ToolCall(stored["id"], stored["name"], arguments, stored.get("key", ""), problem))
    return calls


def _checked_arguments(call: StoredCall, tools: dict[str, Tool]) -> JsonObject:
    if call.get("cut"):
        raise ValueError("It was cut off by the length limit. Send less at a time.")
    tool = tools.get(call["name"])
    if tool is None:
        hint = suggest(call["name"], tools) or "."
        raise ValueError(f"There is no tool named '{shorten(call['name'], 100)}' here{hint}")
    try:
        given = parse_arguments(call["arguments"])
    except ValueError as error:
        raise ValueError(
            f"Its arguments are not a JSON object ({error}): {shorten(call['arguments'], 300)}"
        ) from None
    given = {name: value for name, value in given.items() if name not in tool.hidden}
    arguments, problems = prepare_arguments(ToolSpec(tool.name, "", tool.shown, kind=""), given)
    if problems:
        raise ValueError(f"Invalid arguments: {'; '.join(problems)}")
    return arguments


def parse_arguments(text: str) -> JsonObject:
    """Raises ValueError. Providers write no arguments as nothing, or as null."""
    if text.strip() in ("", "null"):
        return {}
    arguments = strict_json(text)
    if not isinstance(arguments, dict):
        raise ValueError("expected keys and values")
    return clean(arguments)


def make_ids_unique(calls: list[StoredCall], taken: Iterable[str] = ()) -> None:
    """Some providers give no ids, and some give the same ones in every reply."""
    used = set(taken)
    spare = (f"call{number:05}" for number in itertools.count(len(used) + 1))  # Mistral wants nine characters
    for call in calls:
        while not call["id"] or call["id"] in used:
            call["id"] = next(spare)
        used.add(call["id"])


def unanswered_calls(transcript: Transcript, tools: Sequence[Tool]) -> list[ToolCall]:
    """The calls at the end of a transcript that have no result yet."""
    answered = set()
    for message in reversed(transcript):
        if message["role"] != "tool":
            return [call for call in read_calls(message, tools) if call.id not in answered]
        answered.add(message["call_id"])
    return []


def add_results(transcript: Transcript, results: Iterable[ToolResult]) -> None:
    """Answer calls. Other messages may have been added since they were made."""
    transcript.extend(result.message() for result in results)


def exchanges(transcript: Transcript) -> list[Transcript]:
    """A copy in the groups that providers insist on: each message, followed by a result for each of its calls."""
    results = {message["call_id"]: message for message in transcript if message["role"] == "tool"}
    groups = []
    for message in transcript:
        if message["role"] == "tool":
            continue
        group = [message.copy()]
        for call in message.get("calls", []):
            never_made = ToolResult(ToolCall(call["id"], call["name"], {}), error="The call was not made.")
            result = (results.get(call["id"]) or never_made.message()).copy()
            if "repeats" in result:
                original = results.get(result["repeats"]["call_id"])
                start = result["repeats"]["start"]
                result["content"] = original["content"][start:] if original else "It is no longer kept."
            group.append(result)
        groups.append(group)
    return groups
