"""`/v1/chat/completions`."""

from collections.abc import AsyncIterator
from typing import Any, Literal, NotRequired

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field, RootModel
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from core import background
from core.api.errors import as_refusal
from core.api.replies import ErrorReply
from core.api.responses import EVENT_STREAM, event_stream
from core.errors import envelope
from core.jsonutil import dumps
from journeys.openai_api.api import AgentRequest, AgentView
from journeys.openai_api.history import ChatMessage
from journeys.openai_api.replies import Reply, SessionDetails


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(AgentRequest):
    messages: list[ChatMessage] = Field(min_length=1, max_length=5000)
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None


class ChatUsage(BaseModel):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int

    @classmethod
    def of(cls, reply: Reply) -> "ChatUsage":
        return cls(
            prompt_tokens=reply.tokens_read,
            completion_tokens=reply.tokens_written,
            total_tokens=reply.tokens_read + reply.tokens_written,
        )


class ChatChoice(BaseModel):
    index: int = 0
    message: ChatMessage
    finish_reason: Literal["stop"] = "stop"


class ChatCompletion(BaseModel):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str
    choices: list[ChatChoice]
    usage: ChatUsage
    repertory: SessionDetails


class ChatDelta(TypedDict, total=False):
    role: Literal["assistant"]
    content: str


class ChunkChoice(TypedDict):
    index: int
    delta: ChatDelta
    finish_reason: Literal["stop"] | None


class ChatChunk(TypedDict):
    id: str
    object: Literal["chat.completion.chunk"]
    created: int
    model: str
    choices: list[ChunkChoice]
    usage: NotRequired[ChatUsage]
    repertory: NotRequired[SessionDetails]


class ChatFrame(RootModel[ChatChunk | ErrorReply]):
    """The `data` of one server-sent event. After the last chunk comes the text `[DONE]`."""


class Completions(AgentView):
    @extend_schema(
        operation_id="openai_chat_completions",
        tags=["openai"],
        request=ChatRequest,
        responses={200: ChatCompletion, (200, EVENT_STREAM): ChatFrame},
    )
    def post(self, request: Request) -> HttpResponseBase:
        """The agent's reply to the last message. The messages before it only serve to find the session."""
        asked = self.body(ChatRequest)
        reply = self.reply(asked, asked.messages)
        if asked.stream:
            return event_stream(_chunks(asked, reply))
        background.wait(background.submit(reply.finish()))
        completion = ChatCompletion(
            **_common_keys(asked, reply),
            choices=[ChatChoice(message=ChatMessage(role="assistant", content=reply.text))],
            usage=ChatUsage.of(reply),
            repertory=reply.details,
        )
        return Response(completion.model_dump())


class CommonKeys(TypedDict):
    """What a completion and each of its chunks begin with."""

    id: str
    created: int
    model: str


def _common_keys(asked: ChatRequest, reply: Reply) -> CommonKeys:
    return {"id": f"chatcmpl-{reply.id.hex}", "created": reply.created, "model": asked.model}


async def _chunks(asked: ChatRequest, reply: Reply) -> AsyncIterator[str]:
    def chunk(delta: ChatDelta | None, finish: str | None = None, **more: Any) -> str:
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        body = {**_common_keys(asked, reply), "object": "chat.completion.chunk", "choices": choices, **more}
        return f"data: {dumps(body)}\n\n"

    yield chunk({"role": "assistant", "content": ""})
    try:
        async for piece in reply.pieces(drafts=True):
            if piece:
                yield chunk({"content": piece})
            else:
                yield ": working\n\n"  # a comment line, which keeps the connection open
    except Exception as error:
        if (refusal := as_refusal(error)) is None:
            raise
        yield f"data: {dumps(envelope(refusal))}\n\n"
        return
    yield chunk({}, "stop", repertory=reply.details.model_dump())
    if asked.stream_options and asked.stream_options.include_usage:
        yield chunk(None, usage=ChatUsage.of(reply).model_dump())
    yield "data: [DONE]\n\n"
