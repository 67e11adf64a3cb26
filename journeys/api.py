from typing import Annotated, Any
from uuid import UUID

import pydantic
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import StringConstraints
from rest_framework.request import Request
from rest_framework.response import Response

from core import fast_sql
from core.access.principals import readable_run
from core.api import wait_quota
from core.api.paging import ListView
from core.api.params import Message, filters, seconds
from core.api.views import ApiView
from core.errors import Conflict, TooLarge
from core.jsonutil import dumps
from core.runs import control
from core.runs.kinds import Budget
from core.runs.models import Input, Run
from core.schema import Shape, Title
from journeys import clock, replies, runs
from journeys.inbox.ratings import rating_of
from journeys.models import Session
from journeys.rules.definition.durations import as_duration
from journeys.rules.state import Choice, Conversation

MAX_VARIABLES_CHARACTERS = 100_000
DEFAULT_WAIT_SECONDS = 60

ChoiceId = Annotated[str, StringConstraints(min_length=1, max_length=500)]


class NewSession(Shape):
    agent: Title
    customer: Title | None = None
    variables: dict[str, Any] | None = None
    budget: Budget | None = None
    journey: Title | None = pydantic.Field(None, description="The agent begins it, and speaks first.")
    fields: dict[str, Any] | None = pydantic.Field(None, description="Values that the journey starts with.")

    @pydantic.model_validator(mode="after")
    def _fields_have_a_journey(self) -> "NewSession":
        if self.fields and not self.journey:
            raise ValueError("'fields' needs a 'journey'")
        if len(dumps(self.fields)) > MAX_VARIABLES_CHARACTERS:
            raise ValueError(f"'fields' may have at most {MAX_VARIABLES_CHARACTERS:,} characters")
        return self


class CustomerMessage(Shape):
    text: Message | None = None
    choice: ChoiceId | Annotated[list[ChoiceId], pydantic.Field(min_length=1, max_length=100)] | None = None

    @pydantic.model_validator(mode="after")
    def _has_text_or_choice(self) -> "CustomerMessage":
        if (self.text is None) == (self.choice is None):
            raise ValueError("send either 'text' or 'choice'")
        return self


class OperatorMessage(Shape):
    text: Message


def describe(session: Session) -> replies.SessionSummary:
    return {
        "id": str(session.pk),
        "agent": session.agent,
        "customer": session.customer,
        "mode": session.mode,
        "operator": session.operator,
        "attention": session.attention,
        "address": session.address,
        "trial": session.trial,
        "rating": rating_of(session),
        "created_at": session.created_at.isoformat(),
    }


def check_variables_size(variables: object) -> None:
    if len(dumps(variables)) > MAX_VARIABLES_CHARACTERS:
        raise TooLarge(f"A session's variables may have at most {MAX_VARIABLES_CHARACTERS:,} characters.")


def _wait(request: Request) -> float:
    return seconds(request.query_params, "wait", DEFAULT_WAIT_SECONDS)


def _pending_turn(session_id: UUID, sent: Input) -> Response:
    pending = replies.PendingTurn(id=str(sent.id), session=str(session_id), min_offset=sent.run.event_count)
    return Response(pending, status=202)


def _accepted(sent: Input) -> Response:
    return Response(replies.SentInput(id=str(sent.id)), status=202)


class Sessions(ListView):
    write_scope = "chat"
    FILTERS = ("agent", "customer", "mode")

    @extend_schema(parameters=list(map(OpenApiParameter, FILTERS)), responses=replies.SessionSummary)
    def get(self, request: Request) -> Response:
        """Sessions, the newest first."""
        wanted = filters(request.query_params, self.FILTERS)
        return self.page(Session.objects.filter(**wanted), describe)

    @extend_schema(
        parameters=[OpenApiParameter("wait", float)],
        request=NewSession,
        responses={201: replies.OpenedSession},
    )
    def post(self, request: Request) -> Response:
        """Open a session. Its id is also its run's."""
        body = self.body(NewSession)
        check_variables_size(body.variables)
        _wait(request)  # refuse a bad value before anything is stored
        run = runs.start(
            body.agent,
            owner=self.principal.name,
            customer=body.customer,
            variables=body.variables,
            budget=body.budget,
            journey=body.journey,
            fields=body.fields,
        )
        opened = replies.OpenedSession(id=str(run.id), agent=body.agent, greeting=runs.greeting(run))
        if body.journey:
            opened["turn"] = None  # `after_post` waits for it
        return Response(opened, status=201)

    def after_post(self, response: Response) -> Response:
        wait = _wait(self.request)
        if wait and "turn" in response.data:
            run = Run(id=UUID(response.data["id"]))
            response.data["turn"] = runs.wait_for_turn(run, runs.opening_id(run.id), 0, wait)
        return response


class SessionView(ApiView):
    read_scope = None  # whoever opened a session may read it
    write_scope = "operate"

    def run(self, id: UUID) -> Run:
        return readable_run(self.principal, id, runs.KIND)

    def run_to_speak_in(self, id: UUID) -> Run:
        """Only who opened a session, an author or an operator may speak for its customer."""
        run = readable_run(self.principal, id, runs.KIND, briefly=True)
        if run.owner != self.principal.name and not self.principal.can("author"):
            self.principal.require("operate")
        return run


class SessionDetail(SessionView):
    @extend_schema(responses=replies.SessionReply)
    def get(self, request: Request, id: UUID) -> Response:
        """A session with its variables, its open journeys, the choices on offer and its next timer."""
        run = self.run(id)
        frames = [frame for task in run.state.get("tasks", []) for frame in task]
        journeys = [
            {"journey": each["journey"], "state": each.get("state"), "fields": each.get("fields", {})}
            for each in frames
        ]
        return Response(
            {
                **control.describe(run),
                **describe(run.session),
                "variables": run.state.get("variables", {}),
                "journeys": journeys,
                "choices": [Choice(**each).public() for each in run.state.get("choices", [])],
                "timer": _next_timer(run),
            }
        )


def _next_timer(run: Run) -> replies.Timer | None:
    if run.finished:
        return None
    mark = clock.next_mark(run, Conversation.model_validate(run.state))
    if not mark:
        return None
    return {"after": as_duration(mark), "due_at": run.wake_at.isoformat() if run.wake_at else None}


class Messages(SessionView):
    write_scope = "chat"
    agent = ""  # unknown for a request that is repeated

    @extend_schema(
        parameters=[OpenApiParameter("wait", float)],
        request=CustomerMessage,
        responses={200: replies.TurnReply, 202: replies.PendingTurn},
    )
    def post(self, request: Request, id: UUID) -> Response:
        """Send the customer's message or choice, and wait up to `wait` seconds (60) for the turn."""
        self.run_to_speak_in(id)
        body = self.body(CustomerMessage)
        _wait(request)  # refuse a bad value before anything is stored
        if body.choice:
            runs.check_choice(id, body.choice)
        sent = runs.send(id, body.text, body.choice)
        self.agent = sent.run.subject
        return _pending_turn(id, sent)

    def after_post(self, response: Response) -> Response:
        sent = response.data
        run = fast_sql.new(Run, id=self.kwargs["id"])
        with wait_quota.allowed(self.agent, _wait(self.request)) as wait:
            turn = wait and runs.wait_for_turn(run, sent["id"], sent["min_offset"], wait)
        return Response(turn) if turn else response


class SkipWait(SessionView):
    write_scope = "author"

    @extend_schema(request=None, responses={202: replies.PendingTurn})
    def post(self, request: Request, id: UUID) -> Response:
        """In an author's trial: fire the next timer now."""
        run = self.run(id)
        conversation = Conversation.model_validate(run.state)
        if not conversation.trial:
            raise Conflict("Only an author's trial can skip a wait.")
        seconds_left = clock.left_until_next_mark(run, conversation)
        if seconds_left is None:
            raise Conflict("No timer is running.")
        sent = runs.let_time_pass(id, seconds_left)
        return _pending_turn(id, sent)


class TakeOver(SessionView):
    @extend_schema(request=None, responses={202: replies.SentInput})
    def post(self, request: Request, id: UUID) -> Response:
        """Take the session from the agent, which stays silent until it is handed back."""
        return _accepted(runs.take_over(self.run(id).id, self.principal.label))


class Replies(SessionView):
    @extend_schema(request=OperatorMessage, responses={202: replies.SentInput})
    def post(self, request: Request, id: UUID) -> Response:
        """Write to the customer as an operator, taking the session over."""
        sent = runs.write(self.run(id).id, self.body(OperatorMessage).text, self.principal.label)
        return _accepted(sent)


class HandBack(SessionView):
    @extend_schema(request=None, responses={202: replies.SentInput})
    def post(self, request: Request, id: UUID) -> Response:
        """Give the session back to the agent, which goes on with its journey."""
        return _accepted(runs.hand_back(self.run(id).id, self.principal.label))
