from collections.abc import AsyncIterator
from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core import background
from core.api.errors import as_refusal, envelope
from core.api.views import ApiView
from core.jsonutil import dumps
from journeys import runs
from journeys.models import Agent
from journeys.openai_api.history import ChatRequest
from journeys.openai_api.replies import Reply
from journeys.openai_api.sessions import Placing


def _as_model(agent: Agent) -> dict[str, Any]:
    return {
        "id": agent.slug,
        "object": "model",
        "created": 0,
        "owned_by": "repertory",
        "name": str(agent),
        "description": agent.description,
    }


class Models(ApiView):
    read_scope = "chat"

    @extend_schema(operation_id="openai_models_list", tags=["openai"], responses=dict)
    def get(self, request: Request) -> Response:
        """The chat agents, as models."""
        return Response(
            {"object": "list", "data": [_as_model(agent) for agent in Agent.objects.order_by("slug")]}
        )


class Model(ApiView):
    read_scope = "chat"

    @extend_schema(operation_id="openai_models_retrieve", tags=["openai"], responses=dict)
    def get(self, request: Request, slug: str) -> Response:
        return Response(_as_model(runs.find_agent(slug)))


class Completions(ApiView):
    write_scope = "chat"
    idempotent_posts = False  # a repeated request is known by its history

    @extend_schema(
        operation_id="openai_chat_completions", tags=["openai"], request=ChatRequest, responses=dict
    )
    def post(self, request: Request) -> Any:
        """The agent's reply to the last message. The messages before it only serve to find the session."""
        asked = self.body(ChatRequest)
        reply = Reply(Placing(asked, self.principal.name).completion())
        if asked.stream:
            headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
            return StreamingHttpResponse(
                _chunks(asked, reply), content_type="text/event-stream", headers=headers
            )
        return Response(background.wait(background.submit(_whole(asked, reply))))


def _heading(kind: str, asked: ChatRequest, reply: Reply) -> dict[str, Any]:
    created = int(reply.completion.created_at.timestamp())
    return {
        "id": f"chatcmpl-{reply.completion.id.hex}",
        "object": kind,
        "created": created,
        "model": asked.model,
    }


def _ours(reply: Reply) -> dict[str, Any]:
    """What OpenAI's form has no place for."""
    return {
        "repertory": {
            "session": str(reply.completion.run_id),
            "choices": reply.turn and reply.turn["choices"],
        }
    }


async def _whole(asked: ChatRequest, reply: Reply) -> dict[str, Any]:
    async for _ in reply.pieces(drafts=False):
        pass
    choice = {"index": 0, "message": {"role": "assistant", "content": reply.text}, "finish_reason": "stop"}
    return (
        _heading("chat.completion", asked, reply) | {"choices": [choice], "usage": reply.usage} | _ours(reply)
    )


async def _chunks(asked: ChatRequest, reply: Reply) -> AsyncIterator[str]:
    def chunk(delta: dict[str, str] | None, finish: str | None = None, **more: Any) -> str:
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        return f"data: {dumps(_heading('chat.completion.chunk', asked, reply) | {'choices': choices} | more)}\n\n"

    yield chunk({"role": "assistant", "content": ""})
    try:
        async for piece in reply.pieces(drafts=True):
            yield chunk({"content": piece}) if piece else ": working\n\n"
    except Exception as error:
        if (refusal := as_refusal(error)) is None:
            raise
        yield f"data: {dumps(envelope(refusal))}\n\n"
        return
    yield chunk({}, "stop", **_ours(reply))
    if asked.stream_options and asked.stream_options.include_usage:
        yield chunk(None, usage=reply.usage)
    yield "data: [DONE]\n\n"
