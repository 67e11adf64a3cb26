"""`/mcp` in the OpenAPI document. The protocol's own specification says what each method takes and gives."""

from typing import Literal, NotRequired

from pydantic import JsonValue
from typing_extensions import TypedDict

from core.api.plain_routes import JSON, REFUSALS, PlainRoute, Reply, json_reply
from core.api.replies import ErrorReply
from core.api.responses import EVENT_STREAM


class RpcRequest(TypedDict):
    """Without an `id`, it is a notification."""

    jsonrpc: Literal["2.0"]
    id: NotRequired[str | int]
    method: str
    params: NotRequired[dict[str, JsonValue]]


class RpcResult(TypedDict):
    jsonrpc: Literal["2.0"]
    id: str | int
    result: dict[str, JsonValue]


class RpcError(TypedDict):
    code: int
    message: str
    data: NotRequired[JsonValue]


class RpcFailure(TypedDict):
    jsonrpc: Literal["2.0"]
    id: NotRequired[str | int | None]
    error: RpcError


MCP_ROUTE = PlainRoute(
    "mcp_message",
    "POST",
    "/mcp",
    "The Model Context Protocol, over streamable HTTP. Accept both JSON and server-sent events.",
    {
        **REFUSALS,
        "200": Reply(
            "The answer. In a stream, notifications of progress may come before it.",
            {EVENT_STREAM: (RpcResult, RpcFailure, RpcRequest), JSON: (RpcResult, RpcFailure)},
        ),
        "202": Reply("A notification is accepted."),
        "4XX": json_reply("The key or the message is refused.", ErrorReply, RpcFailure),
    },
    body=RpcRequest,
    bearer="apiKey",
)
