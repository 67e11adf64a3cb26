"""The body of a request in OpenAI's chat completions format, which every provider is sent."""

from typing import Literal, NotRequired, Required, TypedDict

from core.jsonutil import JsonObject, Schema

LengthParameter = Literal["max_tokens", "max_completion_tokens"]


class FunctionDefinition(TypedDict):
    name: str
    description: str
    parameters: Schema


class ChatTool(TypedDict):
    type: Literal["function"]
    function: FunctionDefinition


class FunctionCall(TypedDict):
    name: str
    arguments: str  # JSON


class ChatCall(TypedDict):
    id: str
    type: Literal["function"]
    function: FunctionCall


class ChatMessage(TypedDict):
    """An assistant's message, and each of its calls, may also carry the fields that its provider attached."""

    role: str
    content: str | list[JsonObject] | None  # a list if it has blocks of thinking
    tool_calls: NotRequired[list[ChatCall]]
    tool_call_id: NotRequired[str]


class NamedSchema(TypedDict):
    name: str
    schema: Schema
    strict: bool


class ResponseFormat(TypedDict):
    type: Literal["json_schema", "json_object"]
    json_schema: NotRequired[NamedSchema]
    schema: NotRequired[Schema]  # beside `json_object`, for servers that take it there


class ChatBody(TypedDict, total=False):
    model: Required[str]
    messages: Required[list[ChatMessage]]
    tools: list[ChatTool]
    max_tokens: int
    max_completion_tokens: int
    temperature: float
    reasoning_effort: str
    stream: bool
    stream_options: dict[str, bool]
    response_format: ResponseFormat
