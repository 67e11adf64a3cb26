from uuid import UUID

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.access.principals import readable_run
from core.activity.api import run_response
from core.api.views import ApiView
from core.errors import NotFound
from core.runs import control
from core.runs.replies import RunReply
from core.schema import Shape, Texts, Title
from journeys.rehearsals import recording, schema, simulation, stored
from journeys.rehearsals.bundles import RehearsalSection
from journeys.rehearsals.models import Rehearsal
from journeys.rehearsals.replies import RehearsalReport
from journeys.runs import find_agent


class NewRehearsal(Shape):
    name: Title = ""


class RehearsalSelection(Shape):
    drafts: bool = False
    only: Texts = []


class SaveRehearsal(ApiView):
    write_scope = "author"

    @extend_schema(request=NewRehearsal, responses={201: schema.Rehearsal})
    def post(self, request: Request, id: UUID) -> Response:
        """Save a conversation as a rehearsal."""
        run = readable_run(self.principal, id, "session")
        row = recording.save(run, find_agent(run.subject), self.body(NewRehearsal).name)
        return Response(RehearsalSection().export(row), status=201)


class Rehearse(ApiView):
    write_scope = "author"
    idempotent_posts = False  # it waits for the workers

    @extend_schema(parameters=[OpenApiParameter("drafts", bool)], responses=RehearsalReport)
    def get(self, request: Request, slug: str) -> Response:
        """How each of the agent's rehearsals last went, and the transitions that none took."""
        return Response(stored.summary(find_agent(slug), request.query_params.get("drafts") in ("1", "true")))

    @extend_schema(request=RehearsalSelection, responses=RehearsalReport)
    def post(self, request: Request, slug: str) -> Response:
        """Run the agent's rehearsals, or `only` some, against its published journeys or its `drafts`."""
        agent = find_agent(slug)
        selection = self.body(RehearsalSelection)
        list(stored.run(agent, selection.drafts, selection.only))  # a generator: this runs them
        return Response(stored.summary(agent, selection.drafts, self.principal.can("read")))


class Accept(ApiView):
    write_scope = "author"
    idempotent_posts = False  # accepting twice changes nothing, and a receipt would keep a customer's words

    @extend_schema(request=None, responses=schema.Rehearsal)
    def post(self, request: Request, slug: str) -> Response:
        """Make a rehearsal expect what happened the last time that it was run."""
        row = Rehearsal.objects.filter(slug=slug).first()
        if row is None:
            raise NotFound(f"There is no '{slug}' among the rehearsals.")
        if row.private:
            self.principal.require("read")
        return Response(RehearsalSection().export(recording.accept(row)))


class Simulate(ApiView):
    write_scope = "author"

    @extend_schema(request=simulation.Plan, responses={202: RunReply})
    def post(self, request: Request, slug: str) -> Response:
        """Have a model play customers against the agent's drafts."""
        launch = simulation.launch(find_agent(slug), self.body(simulation.Plan), self.principal.can("read"))
        return run_response(control.start(launch, owner=self.principal.name).id, 202)
