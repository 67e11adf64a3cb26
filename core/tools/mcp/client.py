"""Talking to an MCP server. Each call has a connection of its own, so a restarted server needs no care."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import httpx2
from django.conf import settings
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from core import background
from core.errors import Refusal
from core.formats.reading import read_json
from core.jsonutil import JsonObject, clean, shorten
from core.tools.guarded_client import GuardedTransport
from core.tools.mcp.servers import Server, ServerTool
from core.tools.specs import ToolContext, ToolError, ToolSpec

MAX_TOOLS = 2000
REFUSALS = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)  # the server did not act
NOT_STREAMABLE = (400, 404, 405)  # how a server of the older transport, HTTP+SSE, answers the first POST


class Connection:
    """One connection, which knows how far it got when something breaks."""

    def __init__(self, server: Server, hide: list[str]) -> None:
        self.label = server.label
        self.options = server.connection(hide)
        self.transport = GuardedTransport()
        self.connected = False
        self.replies: list[Any] = []

    def ask(self, question: Callable[[Client], Awaitable[Any]], check: Callable[[], None]) -> Any:
        return background.wait(background.submit(self._ask(question)), check)

    async def _ask(self, question: Callable[[Client], Awaitable[Any]]) -> Any:
        try:
            async with asyncio.timeout(settings.REPERTORY_TOOL_SECONDS), self._client() as client:
                self.connected = True
                self.replies.append(await question(client))
        except Exception as error:
            if not self.replies:  # a failure to disconnect does not undo a reply
                raise self._explain(error) from None
        return self.replies[0]

    @contextlib.asynccontextmanager
    async def _client(self) -> AsyncIterator[Client]:
        async with contextlib.AsyncExitStack() as stack:
            try:
                client = await stack.enter_async_context(self._streamable_or_stdio_client())
            except Exception:
                if self.transport.status not in NOT_STREAMABLE:
                    raise
                client = await stack.enter_async_context(self._sse_client())
            yield client

    @contextlib.asynccontextmanager
    async def _streamable_or_stdio_client(self) -> AsyncIterator[Client]:
        async with contextlib.AsyncExitStack() as stack:
            if "command" in self.options:
                streams = stdio_client(StdioServerParameters.model_validate(self.options), sys.__stderr__)  # type: ignore[arg-type]
            else:
                http = await stack.enter_async_context(self._http())
                streams = streamable_http_client(
                    self.options["url"], http_client=http, max_sse_event_size=None
                )
            yield await stack.enter_async_context(Client(streams, validate_tool_results=False))

    def _sse_client(self) -> Client:
        def http(headers: Any = None, timeout: Any = None, auth: Any = None) -> httpx2.AsyncClient:
            return self._http()

        streams = sse_client(self.options["url"], httpx_client_factory=http, max_sse_event_size=None)
        return Client(streams, mode="legacy", validate_tool_results=False)

    def _http(self) -> httpx2.AsyncClient:
        headers = self.options["headers"]
        return httpx2.AsyncClient(transport=self.transport, headers=headers, timeout=None, trust_env=False)

    def _explain(self, error: BaseException) -> ToolError:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        server = f"The MCP server {self.label}"
        status = self.transport.status
        cause = shorten(str(error) or type(error).__name__, 500)
        if isinstance(error, TimeoutError):
            message = f"{server} did not answer within {settings.REPERTORY_TOOL_SECONDS:g} s."
            return ToolError(message, transient=True, unknown=self.connected)
        if (problem := self.transport.problem) and not (problem.transient and self.connected):
            return ToolError(f"{server} cannot be used. {problem}", transient=problem.transient)
        if status in (401, 403):
            return ToolError(f"{server} refused access (HTTP {status}). Check the headers and their secrets.")
        if not self.connected:
            if status >= 400:
                cause = f"HTTP {status}"
            return ToolError(f"{server} cannot be reached: {cause}", transient=True)
        if (isinstance(error, MCPError) and error.code in REFUSALS) or 400 <= status < 500:
            return ToolError(f"{server} refused the call: {cause}", transient=status == 429)
        return ToolError(f"{server} failed during the call: {cause}", unknown=True)


def call(spec: ToolSpec, arguments: JsonObject, context: ToolContext) -> Any:
    config = ServerTool.model_validate(spec.config)
    meta: Any = {"repertory/idempotency-key": context.idempotency_key}
    reply = Connection(config, context.hide).ask(
        lambda client: client.call_tool(config.tool or spec.name, arguments, meta=meta), context.check
    )
    if reply.is_error:
        raise ToolError(
            shorten(_text(reply), 2000) or "The tool reported an error.", result=reply.structured_content
        )
    return _result(reply)


def _text(reply: types.CallToolResult) -> str:
    return "\n".join(map(_block_text, reply.content))


def _block_text(block: Any) -> str:
    inner = getattr(block, "resource", block)
    if block.type == "text":
        return block.text
    return getattr(inner, "text", None) or str(getattr(inner, "uri", f"[{block.type}]"))


def _result(reply: types.CallToolResult) -> Any:
    """The structured result, else the text: as data if it is a JSON object or list."""
    data = reply.structured_content
    if isinstance(data, dict) and list(data) == ["result"]:  # how servers wrap what is not an object
        data = data["result"]
    if data is not None:
        return _as_data(data)
    items = [_as_data(_block_text(block)) for block in reply.content]
    if len(items) > 1 and not any(isinstance(item, str) for item in items):
        return items  # servers send a list as one block for each item
    return _as_data(_text(reply))


def _as_data(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with contextlib.suppress(Refusal):
            return read_json(value)
    return value


def list_tools(server: Server) -> list[types.Tool]:
    async def every_page(client: Client) -> list[types.Tool]:
        page = await client.list_tools()
        tools = list(page.tools)
        while page.next_cursor and page.tools and len(tools) < MAX_TOOLS:
            page = await client.list_tools(cursor=page.next_cursor)
            tools += page.tools
        return tools

    hide: list[str] = []
    try:
        return Connection(server, hide).ask(every_page, lambda: None)
    except ToolError as error:
        raise Refusal(clean(str(error), hide)) from None
