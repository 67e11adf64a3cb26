"""`/v1/responses`. A response is a completion, so its id leads straight to its session."""

import itertools
import re
from collections.abc import AsyncIterator
from typing import Annotated, Any, Literal, NotRequired

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field, JsonValue
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from core import background
from core.api.errors import as_refusal
from core.api.replies import Error
from core.api.responses import EVENT_STREAM, event_stream
from core.errors import NotFound, Refusal, envelope
from core.jsonutil import dumps, shorten
from journeys.openai_api.api import AgentRequest, AgentView
from journeys.openai_api.history import ChatMessage, ContentPart
from journeys.openai_api.models import Completion
from journeys.openai_api.replies import AgentReply, Reply, SessionDetails

OWN_ID = re.compile(r"(?:resp|msg)_([0-9a-f]{32})")


class InputItem(BaseModel):
    """A message, or a reference to one. Items of other types have no `role`, and are ignored."""

    id: str | None = None
    role: Literal["system", "developer", "user", "assistant"] | None = None
    content: str | list[ContentPart] | None = None


class ResponseRequest(AgentRequest):
    input: str | Annotated[list[InputItem], Field(max_length=5000)]
    previous_response_id: str | None = None
    metadata: dict[str, str] | None = None
    conversation: Any = Field(None, description="Refused: use previous_response_id.")
    background: bool | None = Field(None, description="Refused if true.")


class OutputText(BaseModel):
    type: Literal["output_text"] = "output_text"
    text: str
    annotations: list[Any] = []
    logprobs: list[Any] = []


class OutputMessage(BaseModel):
    id: str
    type: Literal["message"] = "message"
    role: Literal["assistant"] = "assistant"
    status: Literal["in_progress", "completed"]
    content: list[OutputText]


class ResponseUsage(BaseModel):
    input_tokens: int
    input_tokens_details: dict[str, int] = {"cached_tokens": 0, "cache_write_tokens": 0}
    output_tokens: int
    output_tokens_details: dict[str, int] = {"reasoning_tokens": 0}
    total_tokens: int


class ResponseObject(BaseModel):
    id: str
    object: Literal["response"] = "response"
    created_at: int
    model: str
    status: Literal["in_progress", "completed", "failed"] = "in_progress"
    previous_response_id: str | None = None
    metadata: dict[str, str] = {}
    output: list[OutputMessage] = []
    usage: ResponseUsage | None = None
    error: dict[str, str] | None = None
    incomplete_details: None = None
    parallel_tool_calls: bool = False
    tool_choice: Literal["none"] = "none"
    tools: list[Any] = []
    repertory: SessionDetails

    @classmethod
    def begun(cls, reply: Reply, model: str) -> "ResponseObject":
        return cls(id=f"resp_{reply.id.hex}", created_at=reply.created, model=model, repertory=reply.details)

    def complete(self, reply: Reply) -> None:
        self.status = "completed"
        self.output = [
            OutputMessage(id=_message_id(reply), status="completed", content=[OutputText(text=reply.text)])
        ]
        self.usage = ResponseUsage(
            input_tokens=reply.tokens_read,
            output_tokens=reply.tokens_written,
            total_tokens=reply.tokens_read + reply.tokens_written,
        )


class ResponseFrame(TypedDict):
    """The `data` of one server-sent event. Which keys it has depends on its `type`, as in OpenAI's API."""

    type: str
    sequence_number: int
    response: NotRequired[ResponseObject]
    item: NotRequired[OutputMessage]
    part: NotRequired[OutputText]
    item_id: NotRequired[str]
    output_index: NotRequired[int]
    content_index: NotRequired[int]
    delta: NotRequired[str]
    text: NotRequired[str]
    logprobs: NotRequired[list[JsonValue]]
    code: NotRequired[str]
    message: NotRequired[str]
    param: NotRequired[None]
    error: NotRequired[Error]


def _message_id(reply: Reply) -> str:
    return f"msg_{reply.id.hex}"


class ResponseView(AgentView):
    uses_ids = True

    def find(self, id: str | None) -> Completion | None:
        """The completion behind the id of a response or its message, if it is the caller's."""
        if not (own := OWN_ID.fullmatch(id or "")):
            return None
        mine = Completion.objects.filter(run__owner=self.principal.name)
        return mine.select_related("run__session").filter(id=own[1]).first()

    def completed(self, response: ResponseObject, reply: Reply) -> Response:
        background.wait(background.submit(reply.finish()))
        response.complete(reply)
        return Response(response.model_dump())


class Responses(ResponseView):
    @extend_schema(
        operation_id="openai_responses_create",
        tags=["openai"],
        request=ResponseRequest,
        responses={200: ResponseObject, (200, EVENT_STREAM): ResponseFrame},
    )
    def post(self, request: Request) -> HttpResponseBase:
        """The agent's reply to `input`. With `previous_response_id`, the same conversation goes on."""
        asked = self.body(ResponseRequest)
        if asked.conversation:
            raise Refusal("'conversation' is not supported. To go on with one, send 'previous_response_id'.")
        if asked.background:
            raise Refusal("'background' is not supported. To follow a slow reply, send 'stream'.")
        previous, items = self._since_previous(asked)
        messages = [ChatMessage(role=item.role, content=item.content) for item in items if item.role]
        reply = self.reply(asked, messages, previous)
        response = ResponseObject.begun(reply, asked.model)
        response.previous_response_id = asked.previous_response_id
        response.metadata = asked.metadata or {}
        if asked.stream:
            return event_stream(_events(response, reply))
        return self.completed(response, reply)

    def _since_previous(self, asked: ResponseRequest) -> tuple[Completion | None, list[InputItem]]:
        """The response that a request goes on from, and the items after it."""
        items = asked.input
        if isinstance(items, str):
            items = [InputItem(role="user", content=items)]
        if asked.previous_response_id:
            previous = self.find(asked.previous_response_id)
            if not (previous and self._has_same_agent_and_user(previous, asked)):
                given = shorten(asked.previous_response_id, 100)
                raise NotFound(f"There is no response '{given}' for this key, model and user.")
            return previous, items
        # A client that keeps the history itself sends our messages back with their ids.
        ours = [index for index, item in enumerate(items) if item.role != "user" and item.id]
        previous = self.find(items[ours[-1]].id) if ours else None
        if previous and self._has_same_agent_and_user(previous, asked):
            return previous, items[ours[-1] + 1 :]
        return None, items

    def _has_same_agent_and_user(self, previous: Completion, asked: ResponseRequest) -> bool:
        session = previous.run.session
        return session.agent == asked.model and self.customer(asked) in ("", session.customer)


class OneResponse(ResponseView):
    @extend_schema(operation_id="openai_responses_retrieve", tags=["openai"], responses=ResponseObject)
    def get(self, request: Request, response_id: str) -> Response:
        """A response again, once it is complete."""
        if not (completion := self.find(response_id)):
            raise NotFound(f"There is no response '{shorten(response_id, 100)}' for this key.")
        reply = AgentReply(completion)
        return self.completed(ResponseObject.begun(reply, completion.run.subject), reply)


async def _events(response: ResponseObject, reply: Reply) -> AsyncIterator[str]:
    numbers = itertools.count()

    def event(type: str, **data: Any) -> str:
        return f"event: {type}\ndata: {dumps({'type': type, 'sequence_number': next(numbers), **data})}\n\n"

    message = OutputMessage(id=_message_id(reply), status="in_progress", content=[])
    place = {"item_id": message.id, "output_index": 0, "content_index": 0}
    yield event("response.created", response=response.model_dump())
    yield event("response.in_progress", response=response.model_dump())
    yield event("response.output_item.added", output_index=0, item=message.model_dump())
    yield event("response.content_part.added", **place, part=OutputText(text="").model_dump())
    try:
        async for piece in reply.pieces(drafts=True):
            if piece:
                yield event("response.output_text.delta", **place, delta=piece, logprobs=[])
            else:
                yield ": working\n\n"
    except Exception as error:
        if (refusal := as_refusal(error)) is None:
            raise
        response.status = "failed"
        response.error = {"code": "server_error", "message": refusal.message}
        # The official clients raise when they see the key `error`.
        yield event("error", code=refusal.code, message=refusal.message, param=None, **envelope(refusal))
        yield event("response.failed", response=response.model_dump())
        return
    response.complete(reply)
    message = response.output[0]
    yield event("response.output_text.done", **place, text=reply.text, logprobs=[])
    yield event("response.content_part.done", **place, part=message.content[0].model_dump())
    yield event("response.output_item.done", output_index=0, item=message.model_dump())
    yield event("response.completed", response=response.model_dump())
