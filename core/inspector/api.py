from typing import Any, Literal
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from core.access.principals import readable_run
from core.activity.api import run_response
from core.api.paging import ListView
from core.api.params import flag
from core.api.views import ApiView
from core.errors import Conflict, Invalid, Problem, Refusal
from core.formats.reading import read
from core.formats.writing import to_yaml
from core.inspector import describing, forks, replies
from core.inspector.replay import replay
from core.runs.kinds import kind_named
from core.runs.models import Definition, Run
from core.runs.replies import RunReply
from core.schema import Shape

COPY_WAIT_SECONDS = 10


class ForkBody(Shape):
    offset: int = Field(ge=0, le=10**15)
    definition: Literal["current"] | dict[str, Any] | str | None = None  # an object, or its YAML


class InspectorView(ApiView):
    """Prompts and definitions are not for whoever merely started a run, so all of this needs `read`."""

    write_scope = "read"

    def run(self, id: UUID) -> Run:
        return readable_run(self.principal, id)


class Tree(InspectorView):
    @extend_schema(responses=replies.RunTree)
    def get(self, request: Request, id: UUID) -> Response:
        """The run's family: its root, and every run below that."""
        return Response(describing.tree(self.run(id)))


class Calls(InspectorView, ListView):
    @extend_schema(responses=replies.CallSummary)
    def get(self, request: Request, id: UUID) -> Response:
        """The run's model and tool calls, in the order in which they began."""
        calls = self.run(id).calls.exclude(kind="value").defer("request", "response")
        return self.page(calls.order_by("created_at", "id"), describing.call_summary)


class CallDetail(InspectorView):
    @extend_schema(responses=replies.CallInFull)
    def get(self, request: Request, id: UUID, call: int) -> Response:
        """A call with its prompt or arguments, and its reply."""
        return Response(describing.call_in_full(get_object_or_404(self.run(id).calls, pk=call)))


def _current(run: Run) -> dict[str, Any]:
    if not (current := kind_named(run.kind).forking.current):
        raise Conflict(f"A run of the kind '{run.kind}' has no current definition to take.")
    found = current(run)
    return Definition.load(found) if isinstance(found, str) else found


class RunDefinition(InspectorView):
    @extend_schema(parameters=[OpenApiParameter("current", bool)], responses=replies.DefinitionReply)
    def get(self, request: Request, id: UUID) -> Response:
        """What the run began with, as data and as YAML; with `current`, what it would begin with now."""
        run = self.run(id)
        if flag(request.query_params, "current"):
            content = _current(run)
        elif run.definition_id:
            content = Definition.load(run.definition_id)
        else:
            content = {}
        return Response({"definition": content, "yaml": to_yaml(content)})


class Replay(InspectorView):
    idempotent_posts = False

    @extend_schema(request=None, responses=replies.ReplayReport)
    def post(self, request: Request, id: UUID) -> Response:
        """Work the run's events out again from its journal, with no model or tool call, and compare them."""
        return Response(replay(self.run(id)))


class Fork(InspectorView):
    fork: forks.Fork | None = None  # a repeated request makes none

    @extend_schema(request=ForkBody, responses={202: RunReply})
    def post(self, request: Request, id: UUID) -> Response:
        """Start a run that has this one's past up to an event. Its tools that change things ask first."""
        self.principal.require("run")
        source = self.run(id)
        body = self.body(ForkBody)
        definition = self._definition(source, body.definition)
        self.fork = forks.Fork(source, body.offset, definition, self.principal.name)
        return run_response(self.fork.run.id, status=202)

    def after_post(self, response: Response) -> Response:
        if self.fork:
            self.fork.fill(COPY_WAIT_SECONDS)
        return run_response(self.run(response.data["id"]).id, status=202)

    def _definition(self, source: Run, given: Any) -> dict[str, Any] | None:
        if given is None:
            return None
        if given == "current":
            return _current(source)
        self.principal.require("author")
        edited = read(given).data if isinstance(given, str) else given
        if not (edited and isinstance(edited, dict)):
            raise Refusal("'definition' is \"current\", or the run's definition with your changes.")
        try:
            kind_named(source.kind).forking.check(source, edited)
        except ValidationError as error:
            raise Invalid(Problem(tuple(e["loc"]), e["msg"]) for e in error.errors()) from None
        except (AttributeError, LookupError, TypeError) as error:
            raise Refusal(f"The definition has lost its form ({type(error).__name__}: {error}).") from None
        return edited
