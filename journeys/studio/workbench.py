"""The routes behind the editor's panels: what it may offer, trials, describing and analytics."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.access.principals import readable_run
from core.api import params
from core.api.views import ApiView
from core.errors import Invalid, NotFound
from core.llm.targets import choose
from core.runs import events
from core.runs.models import Event, Run
from core.schema import Shape
from core.tools.registry import find_tools
from journeys import runs, turn_events
from journeys.publishing import load_release
from journeys.studio import analytics, describing, drafts, misses, replies
from journeys.studio.api import JourneyView, checked

MAX_DAYS = 36_500


class NewTrial(Shape):
    stubs: dict[str, Any] = {}
    variables: dict[str, Any] = {}


class Description(Shape):
    text: params.Message


class Dismissal(Shape):
    text: params.Message
    state: str = ""


class Palette(JourneyView):
    @extend_schema(responses=replies.Palette)
    def get(self, request: Request, **_: str) -> Response:
        """The tools, journeys and variables that this journey can name."""
        agent = self.journey().agent
        tools = [
            replies.OfferedTool(
                name=tool.name,
                description=tool.description,
                parameters=tool.parameters,
                idempotent=tool.idempotent,
                confirms=bool(tool.rules.get("confirm")),
            )
            for _, tool in sorted(find_tools().items())
        ]
        return Response(
            {
                "tools": tools,
                "journeys": list(agent.journeys.exclude(published=None).values("slug", "title")),
                "variables": list(agent.variables.values_list("name", flat=True)),
                "model": choose("writing", agent.models.get("writing")) is not None,
            }
        )


class Trials(JourneyView):
    @extend_schema(request=NewTrial, responses={201: replies.TrialSession})
    def post(self, request: Request, **_: str) -> Response:
        """Start a test session in which this journey is its draft. `stubs` maps tools to pretended results."""
        journey = self.journey()
        trial = self.body(NewTrial)
        item = drafts.item_of(journey)
        if errors := [found.problem for found in drafts.findings(journey, item) if found.error]:
            raise Invalid(errors)
        run = runs.start(
            journey.agent.slug,
            owner=self.principal.name,
            drafts={journey.slug: item.plain()},
            trial=True,
            stubs=trial.stubs,
            variables=trial.variables,
        )
        return Response({"id": run.id}, status=201)


def _guidelines(run: Run, last: Event) -> list[replies.AppliedGuideline]:
    """A turn names each guideline that it applied by its slug, or by its number if it has none."""
    turn = turn_events.turn_of(last)
    applied = turn["metadata"].get("guidelines", []) if turn else []
    return [
        {"slug": each.slug, "condition": each.condition, "action": each.action}
        for number, each in enumerate(load_release(run.definition_id).guidelines, 1)
        if (each.slug or str(number)) in applied
    ]


class TurnDetail(ApiView):
    @extend_schema(responses=replies.TurnExplanation)
    def get(self, request: Request, id: UUID, message: UUID) -> Response:
        """Why a turn went as it did: its events, its guidelines, and its model calls with prompts and replies."""
        run = readable_run(self.principal, id, runs.KIND)
        if not (own := list(run.events.filter(correlation_id=str(message)).order_by("offset"))):
            raise NotFound(f"The session {id} has no turn {message}.")
        calls = run.calls.filter(kind="model", key__startswith=str(message)).order_by("id")
        received = run.inputs.filter(id=message).first() or own[0]
        return Response(
            {
                "events": [events.describe(event) for event in own],
                "guidelines": _guidelines(run, own[-1]),
                "calls": [
                    {key: getattr(call, key) for key in replies.TurnCall.__annotations__} for call in calls
                ],
                "seconds": (own[-1].created_at - received.created_at).total_seconds(),
            }
        )


class Describe(JourneyView):
    idempotent_posts = False

    @extend_schema(request=Description, responses=replies.CheckedJourney)
    def post(self, request: Request, **_: str) -> Response:
        """Have a model turn a paragraph into a document for this journey. Nothing is saved."""
        journey = self.journey()
        return Response(checked(journey, describing.describe(journey, self.body(Description).text)))


class Analytics(JourneyView):
    @extend_schema(
        parameters=[OpenApiParameter("days", int), OpenApiParameter("trials", bool)],
        responses=replies.JourneyAnalytics,
    )
    def get(self, request: Request, **_: str) -> Response:
        """How many reached and abandoned each state, and the messages that were not understood."""
        journey = self.journey()
        days = min(params.whole_number(request.query_params, "days", 30), MAX_DAYS)
        trials = request.query_params.get("trials") in ("1", "true")
        rows = analytics.recent(misses.of(journey), journey, days, trials)
        missed = [each.model_dump() for each in misses.grouped(rows, drafts.item_of(journey))]
        return Response({**analytics.traffic(journey, days, trials), "misses": missed})


class Dismiss(JourneyView):
    idempotent_posts = False  # dismissing twice changes nothing

    @extend_schema(request=Dismissal, responses={204: None})
    def post(self, request: Request, **_: str) -> Response:
        """Take one of the analytics' `misses` off the list, until a customer writes it again."""
        dismissal = self.body(Dismissal)
        misses.dismiss(self.journey(), dismissal.text, dismissal.state)
        return Response(status=204)
