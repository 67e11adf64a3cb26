"""Our MCP server. It keeps nothing between requests, so any web process can answer any of them."""

import asyncio
import contextlib
from typing import Any

from django.conf import settings
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from core.access.principals import Principal
from core.api.errors import as_refusal
from core.background import in_thread
from core.formats.reading import read_json
from core.jsonutil import dumps, shorten
from core.mcp import offers
from core.runs import feed
from core.runs.models import FINISHED, Status

INSTRUCTIONS = (
    "Each tool talks to an agent, or starts a run and waits for it. "
    "If the reply's status is not succeeded, failed or cancelled, ask again with get_run."
)


class Progress:
    """What has been seen of a run since a call began."""

    def __init__(self, started: offers.Started) -> None:
        self.started = started
        self.run: dict[str, Any] = {"id": str(started.run), "status": Status.QUEUED, "waiting_for": []}
        self.said: list[dict[str, Any]] = []  # by an agent or an operator
        self.answered = False

    def see(self, frame: dict[str, Any]) -> None:
        if frame["type"] == "run":
            self.run = frame["run"]
        elif frame["type"] == "event" and self.started.conversation:
            if frame["kind"] == "message" and frame["source"] != "customer":
                self.said.append(frame["data"])
            self.answered = self.started.conversation.ends_turn(frame, self.started.message)

    @property
    def settled(self) -> bool:
        """It has answered, or nothing more will happen unless a person acts."""
        needs_person = self.run["waiting_for"] or (self.started.conversation and not self.started.message)
        held = self.run["status"] == Status.WAITING and needs_person
        return bool(self.answered or held or self.run["status"] in (*FINISHED, Status.PAUSED))

    def reply(self) -> types.CallToolResult:
        failed = self.run["status"] == Status.FAILED
        if self.started.conversation and not failed:
            choices = self.said[-1].get("choices", []) if self.said else []
            data = {
                "session": self.run["id"],
                "message": "\n\n".join(each["text"] for each in self.said),
                "choices": choices,
            }
            if sources := [source for each in self.said for source in each.get("sources", [])]:
                data["sources"] = sources
        else:
            names = ("status", "reason", "result", "error", "waiting_for", "usage")
            data = {"run": self.run["id"], **{name: self.run.get(name) for name in names}}
        return types.CallToolResult(
            content=[types.TextContent(text=dumps(data))], structured_content=data, is_error=failed
        )


async def _outcome(started: offers.Started, session: Any) -> types.CallToolResult:
    progress = Progress(started)
    frames = feed.follow(started.run, started.offset)
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(settings.REPERTORY_MCP_WAIT_SECONDS), contextlib.aclosing(frames):  # type: ignore[type-var]
            async for frame in frames:
                progress.see(frame)
                if progress.settled:
                    break
                if frame["type"] == "event":
                    news = shorten(str(frame["data"].get("text") or frame["kind"]), 200)
                    await session.report_progress(frame["offset"] + 1, message=news)
    return progress.reply()


def _tools(principal: Principal) -> list[types.Tool]:
    tools = [
        types.Tool(name=name, description=each.offer.description, input_schema=each.parameters)
        for name, each in offers.offered(principal).items()
    ]
    following = [
        types.Tool(name=name, description=text, input_schema=offers.RUN_PARAMETERS)
        for name, text in offers.RUN_TOOLS.items()
    ]
    return tools + following


def _server(principal: Principal) -> Server[Any]:
    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await in_thread(_tools)(principal))

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            arguments = read_json(dumps(params.arguments or {}))  # the same limits as any JSON body
            started = await in_thread(offers.start)(principal, params.name, arguments)
        except Exception as error:
            if (refusal := as_refusal(error)) is None:
                raise
            return types.CallToolResult(content=[types.TextContent(text=refusal.message)], is_error=True)
        return await _outcome(started, context.session)

    return Server(
        "repertory",
        version=settings.REPERTORY_VERSION,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        get_tool_input_schema=lambda name: None,
    )


async def respond(principal: Principal, scope: Any, receive: Any, send: Any) -> None:
    manager = StreamableHTTPSessionManager(_server(principal), stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)
