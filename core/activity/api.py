from collections.abc import AsyncIterator
from typing import Any
from uuid import UUID

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field, RootModel
from rest_framework.request import Request
from rest_framework.response import Response

from core.access.principals import readable_run
from core.api.paging import ListView
from core.api.params import Message, filters, seconds, whole_number
from core.api.replies import ErrorReply
from core.api.responses import EVENT_STREAM, event_stream
from core.api.views import ApiView
from core.jsonutil import dumps
from core.runs import control, events, feed
from core.runs.kinds import Budget
from core.runs.models import FINISHED, Run
from core.runs.replies import EventFrame, EventPage, RunFrame, RunReply, TokenFrame
from core.schema import Shape


class FeedFrame(RootModel[EventFrame | RunFrame | TokenFrame | ErrorReply]):
    """The `data` of one server-sent event."""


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


class RunList(ListView):
    FILTERS = ("kind", "subject", "status")

    @extend_schema(parameters=list(map(OpenApiParameter, FILTERS)), responses=RunReply)
    def get(self, request: Request) -> Response:
        """Runs, the newest first."""
        wanted = filters(request.query_params, self.FILTERS)
        runs = Run.objects.filter(**wanted).defer("state").order_by("-created_at")
        return self.page(runs, control.describe)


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
        parameters=[
            OpenApiParameter("min_offset", int),
            OpenApiParameter("wait", float),
            OpenApiParameter("live", int, enum=[1]),
        ],
        responses={200: EventPage, (200, EVENT_STREAM): FeedFrame},
    )
    def get(self, request: Request, id: UUID) -> HttpResponseBase:
        """Up to 1,000 events, waiting `wait` seconds for the first. `Accept: text/event-stream` follows them."""
        run = self.run(id)
        offset = whole_number(request.query_params, "min_offset", 0)
        if EVENT_STREAM in request.headers.get("Accept", ""):
            offset = max(offset, whole_number(request.headers, "Last-Event-ID", -1) + 1)
            return event_stream(_server_sent(run.id, offset, live=request.query_params.get("live") == "1"))
        found = events.wait_for(run, offset, seconds(request.query_params, "wait", 0))[: events.PAGE]
        return Response(
            {"events": [events.describe(event) for event in found], "next_offset": offset + len(found)}
        )


async def _server_sent(run_id: UUID, offset: int, live: bool) -> AsyncIterator[str]:
    async for frame in feed.follow(run_id, offset):
        if frame["type"] == "event":
            yield f"id: {frame['offset']}\ndata: {dumps(frame)}\n\n"
        elif frame["type"] == "idle":
            yield ": idle\n\n"
        elif live:
            yield f"event: {frame['type']}\ndata: {dumps(frame)}\n\n"
        if frame["type"] == "run" and frame["run"]["status"] in FINISHED:
            return


class RunControl(RunView):
    write_scope = None

    def controlled(self, id: UUID) -> UUID:
        """Operators control any run; whoever may start runs controls their own."""
        run = self.run(id)
        if run.owner != self.principal.name or not self.principal.can("run"):
            self.principal.require("operate")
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
        run_id = self.controlled(id)
        body = self.body(Resume)
        control.resume(run_id, body.budget, rounds=body.rounds)
        return run_response(id)


class AnswerRun(RunView):
    write_scope = "operate"

    @extend_schema(request=Answer, responses=RunReply)
    def post(self, request: Request, id: UUID) -> Response:
        """Answer one of the questions in `waiting_for`."""
        run = self.run(id)
        body = self.body(Answer)
        control.answer(
            run.id,
            body.question,
            decision=body.decision,
            text=body.text,
            result=body.result,
            by=self.principal.label,
        )
        return run_response(id)
