"""Tools, calls and results in a request: in the provider's own form, or as JSON for a model without one."""

import contextlib
import json
import re
from collections.abc import Collection, Sequence
from typing import Any, cast

import pydantic_core
from django.utils.text import slugify

from core.jsonutil import JsonObject, Schema, clean, digest, dumps
from core.llm.chat_format import (
    ChatCall,
    ChatMessage,
    ChatTool,
    FunctionCall,
    FunctionDefinition,
)
from core.llm.json_reading import read_json, strict_json
from core.llm.prompts import Prompts
from core.llm.schemas import closed_object, inline_references
from core.llm.transcript import Message, StoredCall, Tool, parse_arguments

prompts = Prompts(__file__)
ACCEPTED_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
CALL_TAG = "<tool_call>"
BETWEEN_CALLS = re.compile(r"^(?:[\s,;\[\]]|</?tool_call>|```\w*)*")
CALL_AS_JSON = re.compile(r'\s*(```\w*\s*)?\[?\s*\{\s*"name"\s*:\s*"([^"]+)"\s*,\s*"(arguments|parameters)"')


def wire_name(name: str) -> str:
    """A name that every provider takes. It depends on nothing else, so it is the same in every request."""
    if ACCEPTED_NAME.fullmatch(name):
        return name
    return f"tool_{slugify(name)[:48]}_{digest(name)[:8]}"


def native_tools(tools: Sequence[Tool]) -> list[ChatTool]:
    offered = []
    for tool in tools:
        name = wire_name(tool.name)
        description = tool.description
        if name != tool.name:  # instructions speak of it by its real name
            description = f"{tool.name}: {description}"
        function = FunctionDefinition(
            name=name, description=description, parameters=inline_references(tool.shown)
        )
        offered.append(ChatTool(type="function", function=function))
    return offered


def native_messages(messages: Sequence[Message], model: str, unwanted: Collection[str]) -> list[ChatMessage]:
    """What a provider attached goes back to the same model only, since others refuse fields that they lack."""

    def attached(part: Message | StoredCall, author: str | None) -> JsonObject:
        if author != model:
            return {}
        return {name: value for name, value in part.get("attached", {}).items() if name not in unwanted}

    sent = []
    for message in messages:
        author = message.get("model")
        fields = attached(message, author)
        content: Any = message["content"]
        if thinking := fields.get("content"):
            content = [*thinking, {"type": "text", "text": content}] if content else thinking
        fields |= {"role": message["role"], "content": content}
        if message["role"] == "tool":
            fields["tool_call_id"] = message["call_id"]
        if calls := message.get("calls"):
            fields["content"] = content or None
            fields["tool_calls"] = [{**attached(call, author), **_native_call(call)} for call in calls]
        sent.append(cast(ChatMessage, fields))
    return sent


def _native_call(call: StoredCall) -> ChatCall:
    # Servers parse earlier arguments, and refuse the whole request if they cannot.
    arguments = call["arguments"] if _readable_arguments(call) else "{}"
    function = FunctionCall(name=wire_name(call["name"]), arguments=arguments)
    return {"id": call["id"], "type": "function", "function": function}


def _readable_arguments(call: StoredCall) -> JsonObject:
    try:
        return parse_arguments(call["arguments"])
    except ValueError:
        return {}


def is_unparsed_call(text: str, tools: Sequence[Tool]) -> bool:
    """Whether the model tried to call a tool, and its server passed that on as text."""
    found = CALL_AS_JSON.match(text)
    if found and any(found[2] in (tool.name, wire_name(tool.name)) for tool in tools):
        return True
    return bool(re.search(rf"(?:^|[\s.:]){CALL_TAG}\s*[{{<]", text))


def calls_in_text(text: str, tools: Sequence[Tool]) -> list[StoredCall]:
    """Such calls, if the reply holds nothing else from where they start. Small models often leave out the tags."""
    if not is_unparsed_call(text, tools):
        return []
    rest = text[max(0, text.find(CALL_TAG)) :]
    calls = []
    while rest := BETWEEN_CALLS.sub("", rest, count=1):
        try:
            end = json.JSONDecoder(strict=False).raw_decode(rest)[1]
            call = clean(strict_json(rest[:end]))
        except (ValueError, RecursionError):
            return []
        if isinstance(call, dict) and "parameters" in call and "arguments" not in call:
            call["arguments"] = call.pop("parameters")
        if not _is_call(call):
            return []
        calls.append(_stored(call))
        rest = rest[end:]
    return calls


def text_so_far(text: str) -> str:
    """What can be shown of a reply while it arrives, holding back what may turn out to be such a call."""
    if text.startswith(("{", "[", "`")):
        return ""
    return re.split(r"<tool_call>|<[a-z_]*$", text, maxsplit=1)[0]


def text_messages(messages: Sequence[Message], tools: Sequence[Tool]) -> list[ChatMessage]:
    """Messages with no fields for tools. Any tools are described at the end of the system message."""
    if not tools and not any("calls" in message for message in messages):
        return [{"role": message["role"], "content": message["content"]} for message in messages]
    names = {call["id"]: call["name"] for message in messages for call in message.get("calls", [])}
    turns = [_as_text(message, names, as_json=bool(tools)) for message in messages]
    if tools:
        described = [(tool, inline_references(tool.shown)) for tool in tools]
        position = 1 if turns and turns[0][0] == "system" else 0
        turns.insert(position, ("system", prompts.text("tools_as_json", tools=described)))
    merged: list[ChatMessage] = []
    for role, content in turns:
        if merged and merged[-1]["role"] == role:  # many chat templates insist that roles alternate
            merged[-1]["content"] = f"{merged[-1]['content']}\n\n{content}"
        elif content:
            merged.append({"role": role, "content": content})
    return merged


def _as_text(message: Message, names: dict[str, str], as_json: bool) -> tuple[str, str]:
    content = message["content"]
    if message["role"] == "tool":
        name = names.get(message["call_id"], "")
        return "user", f'<tool_result name="{name}">\n{content}\n</tool_result>'
    if message["role"] != "assistant":
        return message["role"], content
    calls = [
        {"name": call["name"], "arguments": _readable_arguments(call)} for call in message.get("calls", [])
    ]
    if as_json and calls:
        return "assistant", dumps({"tool_calls": calls})
    if as_json:
        return "assistant", dumps({"reply": content})
    lines = [f"(I called {call['name']} with {dumps(call['arguments'])}.)" for call in calls]
    return "assistant", "\n".join([content, *lines]).strip()


def answer_schema(tools: Sequence[Tool]) -> Schema:
    """The form of a reply from a model that calls tools through JSON."""
    calls = [
        closed_object(name={"type": "string", "enum": [tool.name]}, arguments=inline_references(tool.shown))
        for tool in tools
    ]
    # One or the other: given both keys, a small model fills both, and so never stops calling.
    calling = closed_object(tool_calls={"type": "array", "items": {"anyOf": calls}, "minItems": 1})
    return {"type": "object", "anyOf": [calling, closed_object(reply={"type": "string"})]}


def read_answer(text: str) -> tuple[str, list[StoredCall]]:
    """The reply and the calls in such an answer. Raises ValueError."""
    if not re.search(r"""["'](tool_calls|reply|arguments)["']\s*:""", text):
        return text, []  # the model simply replied
    answer = clean(read_json(text))
    if not isinstance(answer, dict) or not answer.keys() & {"tool_calls", "reply"}:
        raise ValueError('the answer must be an object with "tool_calls" or "reply"')
    calls = answer.get("tool_calls") or []
    if not isinstance(calls, list) or not all(_is_call(call) for call in calls):
        raise ValueError('"tool_calls" must be a list of objects, each with only "name" and "arguments"')
    return as_text(answer.get("reply")).strip(), [_stored(call) for call in calls]


def _stored(call: JsonObject) -> StoredCall:
    return StoredCall(id="", name=call["name"], arguments=as_text(call.get("arguments")))


def _is_call(call: Any) -> bool:
    return (
        isinstance(call, dict) and isinstance(call.get("name"), str) and call.keys() <= {"name", "arguments"}
    )


def as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else dumps(value)


def reply_so_far(text: str) -> str:
    """What can be shown of such an answer while it arrives."""
    with contextlib.suppress(ValueError):
        answer = pydantic_core.from_json(text[text.index("{") :], allow_partial="trailing-strings")
        if isinstance(answer.get("reply"), str):
            return answer["reply"]
    return ""
