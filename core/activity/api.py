from collections.abc import AsyncIterator
from typing import Any
from uuid import UUID

from django.http import HttpResponseBase, StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from core.access.principals import readable_run
from core.api.params import PAGED, Message, paged, seconds, text, whole_number
from core.api.views import ApiView
from core.jsonutil import dumps
from core.runs import control, events, feed
from core.runs.kinds import Budget
from core.runs.models import FINISHED, Run
from core.schema import Shape


class Usage(BaseModel):
    llm_calls: int
    tool_calls: int
    total_tokens: int
    cost: float | None


class OpenQuestion(BaseModel):
    id: UUID
    kind: str
    prompt: str


class RunReply(BaseModel):
    id: UUID
    kind: str
    status: str
    waiting_for: list[OpenQuestion]
    result: Any
    error: str | None
    usage: Usage


class EventReply(BaseModel):
    id: UUID
    offset: int
    kind: str
    source: str
    data: dict[str, Any]
    correlation_id: str | None
    created_at: str


class EventPage(BaseModel):
    events: list[EventReply]
    next_offset: int


class Resume(Shape):
    budget: Budget | None = None
    rounds: int | None = Field(None, ge=1, le=100_000)


class Answer(Shape):
    question: UUID
    decision: str | None = None
    text: Message | None = None
    result: Any = None


def run_response(run_id: UUID, status: int = 200) -> Response:
    return Response(control.describe(Run.objects.defer("state").get(id=run_id)), status=status)


class RunList(ApiView):
    FILTERS = ("kind", "subject", "status")

    @extend_schema(
        operation_id="runs_list", parameters=[*PAGED, *map(OpenApiParameter, FILTERS)], responses=dict
    )
    def get(self, request: Request) -> Response:
        """Runs, the newest first."""
        wanted = {name: value for name in self.FILTERS if (value := text(request.query_params, name))}
        runs = Run.objects.filter(**wanted).defer("state").order_by("-created_at")
        return paged(request, runs, control.describe)


class RunView(ApiView):
    read_scope = None  # whoever started a run may read it

    def run(self, id: UUID) -> Run:
        return readable_run(self.principal, id)


class RunDetail(RunView):
    @extend_schema(responses=RunReply)
    def get(self, request: Request, id: UUID) -> Response:
        """A run's status, open questions, result and usage."""
        return Response(control.describe(self.run(id)))


class RunEvents(RunView):
    @extend_schema(
        parameters=[OpenApiParameter("min_offset", int), OpenApiParameter("wait", float)], responses=EventPage
    )
    def get(self, request: Request, id: UUID) -> HttpResponseBase:
        """Up to 1,000 events, waiting `wait` seconds for the first. `Accept: text/event-stream` follows them."""
        run, offset = self.run(id), whole_number(request.query_params, "min_offset", 0)
        if "text/event-stream" in request.headers.get("Accept", ""):
            offset = max(offset, whole_number(request.headers, "Last-Event-ID", -1) + 1)
            frames = _server_sent(run.id, offset, request.query_params.get("live") == "1")
            headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
            return StreamingHttpResponse(frames, content_type="text/event-stream", headers=headers)
        found = events.wait_for(run, offset, seconds(request.query_params, "wait", 0))[: events.PAGE]
        return Response(
            {"events": [events.describe(event) for event in found], "next_offset": offset + len(found)}
        )


async def _server_sent(run_id: UUID, offset: int, everything: bool) -> AsyncIterator[str]:
    async for frame in feed.follow(run_id, offset):
        if frame["type"] == "event":
            yield f"id: {frame['offset']}\ndata: {dumps(frame)}\n\n"
        elif frame["type"] == "idle":
            yield ": idle\n\n"
        elif everything:
            yield f"event: {frame['type']}\ndata: {dumps(frame)}\n\n"
        if frame["type"] == "run" and frame["run"]["status"] in FINISHED:
            return


class RunControl(RunView):
    write_scope = None

    def controlled(self, id: UUID) -> UUID:
        """Operators control any run; whoever may start runs controls their own."""
        run = self.run(id)
        self.principal.require(
            "run" if run.owner == self.principal.name and self.principal.can("run") else "operate"
        )
        return run.id


class Pause(RunControl):
    @extend_schema(request=None, responses=RunReply)
    def post(self, request: Request, id: UUID) -> Response:
        """Start no more calls until the run is resumed."""
        control.pause(self.controlled(id))
        return run_response(id)


class Cancel(RunControl):
    @extend_schema(request=None, responses=RunReply)
    def post(self, request: Request, id: UUID) -> Response:
        """Stop the run, its calls in flight and its child runs."""
        control.cancel(self.controlled(id))
        return run_response(id)


class ResumeRun(RunControl):
    @extend_schema(request=Resume, responses=RunReply)
    def post(self, request: Request, id: UUID) -> Response:
        """Go on, with new totals for the budget or the rounds."""
        run_id, body = self.controlled(id), self.body(Resume)
        control.resume(run_id, body.budget, rounds=body.rounds)
        return run_response(id)


class AnswerRun(RunView):
    write_scope = "operate"

    @extend_schema(request=Answer, responses=RunReply)
    def post(self, request: Request, id: UUID) -> Response:
        """Answer one of the questions in `waiting_for`."""
        run, body = self.run(id), self.body(Answer)
        control.answer(
            run.id,
            body.question,
            decision=body.decision,
            text=body.text,
            result=body.result,
            by=self.principal.label,
        )
        return run_response(id)
