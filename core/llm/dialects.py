"""How to word a request for a model, learnt from what it refuses."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.jsonutil import Schema, digest
from core.llm import schemas, tool_formats
from core.llm.chat_format import ChatBody, ChatMessage, ChatTool, LengthParameter, NamedSchema, ResponseFormat
from core.llm.faults import TOO_LONG
from core.llm.presets import PRESETS
from core.llm.received import STANDARD_CALL_FIELDS, STANDARD_FIELDS
from core.llm.strict_schemas import is_strict, to_strict
from core.llm.targets import Target
from core.llm.transcript import Message, Tool
from core.runs.streams import Stream

THINKING_ROOM = 4096
REFUSALS_KEPT = 200
SMALL_CAP = 1024  # tokens: an answer this short is not worth long thought
NEXT_JSON_MODE = {
    "json_schema": "json_object",
    "json_object_with_schema": "json_object",
    "json_object": "prompt",
}

NO_SUCH_MODEL = re.compile(r"not found|does not exist")
UNSUPPORTED = re.compile(
    r"support|unavailable|not available|unknown|unrecognized|requires|must be|not (allowed|permitted|enabled)"
)
ABOUT_ONE_SCHEMA = re.compile(r"\bschema\b|keyword|propert|\.parameters|tools[.\[]\d|function_declarations")
WANTED_BACK = re.compile(r"missing|passed back|required")


@dataclass
class Request:
    """What is asked, before it is worded for a model."""

    purpose: str
    messages: Sequence[Message]
    schema: Schema | None
    max_tokens: int
    temperature: float
    stream: Stream | None
    tools: Sequence[Tool] = ()
    tools_as_json: bool = False  # for this request alone


@dataclass
class Dialect:
    json_mode: str
    length_parameter: LengthParameter
    native_tools: bool = True
    temperature: bool = True
    stream_usage: bool = True
    thinking_tokens: int = 0
    limits_thinking: bool = False  # send `reasoning_effort` with small caps
    starts_thinking: bool = False  # its replies open with thinking that has no opening tag
    unwanted: frozenset[str] = frozenset()  # fields that it attaches to a reply, but will not take back
    refused: tuple[str, ...] = ()  # digests of particular formats and sets of tools

    def body(self, target: Target, request: Request, length: int) -> ChatBody:
        body = ChatBody(model=target.model, messages=[])
        schema = request.schema
        if tools := self._native_tools(request):
            body["messages"] = tool_formats.native_messages(request.messages, target.name, self.unwanted)
            body["tools"] = tools
            schema = None  # a format would keep many models from calling anything
        else:
            body["messages"] = tool_formats.text_messages(request.messages, request.tools)
            if request.tools:
                schema = tool_formats.answer_schema(request.tools)
        body[self.length_parameter] = length
        if self.temperature:
            body["temperature"] = request.temperature
        is_quick = request.max_tokens <= SMALL_CAP and not request.tools
        if self.limits_thinking and is_quick and not target.thinking_tokens:
            body["reasoning_effort"] = "low"  # the least that every Gemini model takes
        if request.stream:
            body["stream"] = True
            if self.stream_usage:
                body["stream_options"] = {"include_usage": True}
        if schema and (response_format := self._response_format(_in_form(schema, target, request))):
            body["response_format"] = response_format
        return body

    def _native_tools(self, request: Request) -> list[ChatTool]:
        if not self.native_tools or request.tools_as_json:
            return []
        tools = tool_formats.native_tools(request.tools)
        return [] if self._was_refused(tools) else tools

    def _response_format(self, schema: Schema) -> ResponseFormat | None:
        mode = self.json_mode
        while mode != "prompt":
            response_format = _response_format(mode, schema)
            if not self._was_refused(response_format):
                return response_format
            mode = NEXT_JSON_MODE[mode]
        return None

    def _was_refused(self, part: Any) -> bool:
        return bool(self.refused) and digest(part) in self.refused

    def _avoid(self, part: Any) -> None:
        self.refused = (*self.refused[-REFUSALS_KEPT:], digest(part))

    def learn(self, request: Request, sent: ChatBody, complaint: str) -> bool:
        """Drop what a refusal may have been about. Returns whether there is another way to ask.

        The answer depends only on what was sent and said, so that redone work takes the same path.
        """
        complaint = complaint.lower()
        if TOO_LONG.search(complaint):
            return False
        if "max_completion_tokens" in complaint:
            self.length_parameter = "max_completion_tokens" if "max_tokens" in sent else "max_tokens"
        elif "temperature" in complaint and "temperature" in sent:
            self.temperature = False
        elif "reasoning_effort" in sent and re.search(r"reasoning|thinking", complaint):
            self.limits_thinking = False
        elif "stream_options" in complaint and "stream_options" in sent:
            self.stream_usage = False
        elif NO_SUCH_MODEL.search(complaint) and not re.search(r"tool|schema", complaint):
            return False
        elif "tools" in sent:
            self._learn_about_tools(request, sent, complaint)
        elif "response_format" in sent:
            self._learn_about_format(sent["response_format"], complaint)
        else:
            return False
        return True

    def _learn_about_tools(self, request: Request, sent: ChatBody, complaint: str) -> None:
        named = {name for name in _attached_fields(sent["messages"]) if name.lower() in complaint}
        if named and not WANTED_BACK.search(complaint):
            self.unwanted |= named
            return
        request.tools_as_json = True
        is_first_turn = not any(message["role"] == "assistant" for message in sent["messages"])
        if _is_about_the_feature(complaint, r"tool|function", sent["tools"]) and "messages" not in complaint:
            self.native_tools = False
        elif ABOUT_ONE_SCHEMA.search(complaint) or is_first_turn:
            self._avoid(sent["tools"])  # otherwise the cause may be something in this one transcript

    def _learn_about_format(self, sent: ResponseFormat, complaint: str) -> None:
        mode = "json_object_with_schema" if "schema" in sent else sent["type"]
        lacks_the_mode = _is_about_the_feature(complaint, r"response_format|json|structured", sent)
        if mode == self.json_mode and lacks_the_mode:
            self.json_mode = NEXT_JSON_MODE[mode]
        self._avoid(sent)


def _in_form(schema: Schema, target: Target, request: Request) -> Schema:
    """A schema as this provider reads it best."""
    schema = schemas.inline_references(schema)
    form = PRESETS[target.preset].schema_form
    if form == "grammar":
        return schemas.with_types_spelt_out(schema)
    if form == "strict" and not request.tools:
        return to_strict(schema)
    return schema


def was_made_strict(schema: Schema, sent: Mapping[str, Any]) -> bool:
    """`sent` is the body as the journal has it."""
    given = sent.get("response_format", {}).get("json_schema", {})
    return bool(given.get("strict")) and given["schema"] == to_strict(schemas.inline_references(schema))


def _is_about_the_feature(complaint: str, feature: str, sent: Any) -> bool:
    """Whether the model lacks a feature altogether, rather than refusing something in one schema."""
    if ABOUT_ONE_SCHEMA.search(complaint) or not re.search(feature, complaint):
        return False
    words = set(re.findall(r"[\w$]+", complaint))
    names_a_keyword = any(keyword.lower() in words for keyword in schemas.constraints_in(sent))
    return bool(UNSUPPORTED.search(complaint)) and not names_a_keyword


def _attached_fields(messages: list[ChatMessage]) -> set[str]:
    names: set[str] = set()
    for message in messages:
        if message["role"] == "assistant":
            names |= message.keys() - STANDARD_FIELDS
            for call in message.get("tool_calls", []):
                names |= call.keys() - STANDARD_CALL_FIELDS
    return names


def _response_format(mode: str, schema: Schema) -> ResponseFormat:
    if mode == "json_schema":
        return {
            "type": "json_schema",
            "json_schema": NamedSchema(name="answer", schema=schema, strict=is_strict(schema)),
        }
    if mode == "json_object_with_schema":
        return {"type": "json_object", "schema": schema}
    return {"type": "json_object"}


learnt: dict[tuple[str, str], Dialect] = {}


def dialect_of(target: Target) -> Dialect:
    """A copy of what is known, to learn more in."""
    if known := learnt.get((target.base_url, target.model)):
        return replace(known)
    preset = PRESETS[target.preset]
    dialect = Dialect(preset.json_mode, preset.length_parameter, preset.native_tools)
    if preset.thinks:
        dialect.thinking_tokens = THINKING_ROOM
        dialect.limits_thinking = "lite" not in target.model  # those think less than `low` unless asked to
    return dialect


def remember(target: Target, dialect: Dialect) -> None:
    learnt[target.base_url, target.model] = replace(dialect)
