from typing import Annotated, Any
from uuid import UUID

import pydantic
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, StringConstraints
from rest_framework.request import Request
from rest_framework.response import Response

from core.access.principals import readable_run
from core.activity.api import EventReply
from core.api import patience
from core.api.params import PAGED, Message, paged, seconds, text
from core.api.views import ApiView
from core.errors import Conflict, TooLarge
from core.jsonutil import dumps
from core.knowledge.hits import Source
from core.runs import control
from core.runs.kinds import Budget
from core.runs.models import Run
from core.schema import Shape, Title
from journeys import clock, runs
from journeys.inbox.ratings import rating_of
from journeys.models import Session
from journeys.rules.definition.durations import as_duration
from journeys.rules.state import Choice, Conversation

MAX_VARIABLES_CHARACTERS = 100_000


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
    def _one(self) -> "CustomerMessage":
        if (self.text is None) == (self.choice is None):
            raise ValueError("send either 'text' or 'choice'")
        return self


class OperatorMessage(Shape):
    text: Message


class Button(BaseModel):
    id: str
    label: str
    many: bool = pydantic.Field(
        False, description="It is one of a tick list: send a list of ids as `choice`."
    )


class JourneyUpdate(BaseModel):
    journey: str
    status: str
    path: list[str]
    fields: dict[str, Any]


class TurnReply(BaseModel):
    id: UUID
    message: str
    choices: list[Button]
    sources: list[Source]
    events: list[EventReply]
    journey_updates: list[JourneyUpdate]
    metadata: dict[str, Any]
    sensitive: bool = pydantic.Field(False, description="It asks for a sensitive field: hide the answer.")


class Opened(BaseModel):
    id: UUID
    agent: str
    greeting: str
    turn: TurnReply | None = pydantic.Field(
        None,
        description="With a `journey`: what the agent said first, or null if it took longer than `wait`.",
    )


class Accepted(BaseModel):
    id: UUID
    session: UUID
    min_offset: int


def describe(session: Session) -> dict[str, Any]:
    names = ("agent", "customer", "mode", "operator", "attention", "address", "trial")
    return {
        "id": str(session.pk),
        **{name: getattr(session, name) for name in names},
        "rating": rating_of(session),
        "created_at": session.created_at.isoformat(),
    }


class Sessions(ApiView):
    write_scope = "chat"
    FILTERS = ("agent", "customer", "mode")

    @extend_schema(
        operation_id="sessions_list", parameters=[*PAGED, *map(OpenApiParameter, FILTERS)], responses=dict
    )
    def get(self, request: Request) -> Response:
        """Sessions, the newest first."""
        wanted = {name: value for name in self.FILTERS if (value := text(request.query_params, name))}
        return paged(request, Session.objects.filter(**wanted), describe)

    @extend_schema(parameters=[OpenApiParameter("wait", float)], request=NewSession, responses={201: Opened})
    def post(self, request: Request) -> Response:
        """Open a session. Its id is also its run's."""
        body = self.body(NewSession)
        if len(dumps(body.variables)) > MAX_VARIABLES_CHARACTERS:
            raise TooLarge(f"A session's variables may have at most {MAX_VARIABLES_CHARACTERS:,} characters.")
        seconds(request.query_params, "wait", 60)  # refuse a bad value before anything is stored
        run = runs.start(
            body.agent,
            owner=self.principal.name,
            customer=body.customer,
            variables=body.variables,
            budget=body.budget,
            journey=body.journey,
            fields=body.fields,
        )
        opened = {"id": str(run.id), "agent": body.agent, "greeting": runs.greeting(run)}
        return Response(opened | ({"turn": None} if body.journey else {}), status=201)

    def after_post(self, response: Response) -> Response:
        wait = seconds(self.request.query_params, "wait", 60)
        if wait and "turn" in response.data:
            run = Run(id=UUID(response.data["id"]))
            response.data["turn"] = runs.wait_for_turn(run, runs.opening_id(run.id), 0, wait)
        return response


class SessionView(ApiView):
    read_scope, write_scope = None, "operate"

    def run(self, id: UUID) -> Run:
        return readable_run(self.principal, id, runs.KIND)

    def run_to_speak_in(self, id: UUID) -> Run:
        """Only who opened a session, an author or an operator may speak for its customer."""
        run = self.run(id)
        if run.owner != self.principal.name and not self.principal.can("author"):
            self.principal.require("operate")
        return run


class SessionDetail(SessionView):
    @extend_schema(responses=dict)
    def get(self, request: Request, id: UUID) -> Response:
        """A session with its variables, its open journeys, the choices on offer and its next timer."""
        run = self.run(id)
        frames = [frame for task in run.state.get("tasks", []) for frame in task]
        journeys = [
            {"journey": each["journey"], "state": each.get("state"), "fields": each.get("fields", {})}
            for each in frames
        ]
        choices = [Choice(**each).public() for each in run.state.get("choices", [])]
        more = {"variables": run.state.get("variables", {}), "journeys": journeys, "choices": choices}
        mark = None if run.finished else clock.next_mark(run, Conversation.model_validate(run.state))
        more["timer"] = mark and {
            "after": as_duration(mark),
            "due_at": run.wake_at and run.wake_at.isoformat(),
        }
        return Response({**control.describe(run), **describe(run.session), **more})


class Messages(SessionView):
    write_scope = "chat"
    agent = ""  # unknown for a request that is repeated

    @extend_schema(
        parameters=[OpenApiParameter("wait", float)],
        request=CustomerMessage,
        responses={200: TurnReply, 202: Accepted},
    )
    def post(self, request: Request, id: UUID) -> Response:
        """Send the customer's message or choice, and wait up to `wait` seconds (60) for the turn."""
        self.run_to_speak_in(id)
        body = self.body(CustomerMessage)
        seconds(request.query_params, "wait", 60)  # refuse a bad value before anything is stored
        if body.choice:
            runs.check_choice(id, body.choice)
        sent = runs.send(id, body.text, body.choice)
        self.agent = sent.run.subject
        return Response(
            {"id": str(sent.id), "session": str(id), "min_offset": sent.run.event_count}, status=202
        )

    def after_post(self, response: Response) -> Response:
        sent = response.data
        with patience.allowed(self.agent, seconds(self.request.query_params, "wait", 60)) as wait:
            turn = wait and runs.wait_for_turn(Run(id=sent["session"]), sent["id"], sent["min_offset"], wait)
        return Response(turn) if turn else response


class SkipWait(SessionView):
    write_scope = "author"

    @extend_schema(request=None, responses={202: Accepted})
    def post(self, request: Request, id: UUID) -> Response:
        """In an author's trial: fire the next timer now."""
        run = self.run(id)
        conversation = Conversation.model_validate(run.state)
        if not conversation.trial:
            raise Conflict("Only an author's trial can skip a wait.")
        seconds = clock.left_until_next_mark(run, conversation)
        if seconds is None:
            raise Conflict("No timer is running.")
        sent = runs.let_time_pass(id, seconds)
        return Response(
            {"id": str(sent.id), "session": str(id), "min_offset": sent.run.event_count}, status=202
        )


class TakeOver(SessionView):
    @extend_schema(request=None, responses={202: dict})
    def post(self, request: Request, id: UUID) -> Response:
        """Take the session from the agent, which stays silent until it is handed back."""
        return Response({"id": str(runs.take_over(self.run(id).id, self.principal.label).id)}, status=202)


class Replies(SessionView):
    @extend_schema(request=OperatorMessage, responses={202: dict})
    def post(self, request: Request, id: UUID) -> Response:
        """Write to the customer as an operator, taking the session over."""
        sent = runs.write(self.run(id).id, self.body(OperatorMessage).text, self.principal.label)
        return Response({"id": str(sent.id)}, status=202)


class HandBack(SessionView):
    @extend_schema(request=None, responses={202: dict})
    def post(self, request: Request, id: UUID) -> Response:
        """Give the session back to the agent, which goes on with its journey."""
        return Response({"id": str(runs.hand_back(self.run(id).id, self.principal.label).id)}, status=202)
