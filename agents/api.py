from pathlib import PurePosixPath
from uuid import UUID

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from agents import artifacts, runs
from agents.bundles import team_diagram
from agents.rules.wiring import Diagram
from core.access.principals import readable_run
from core.activity.api import RunControl, RunView, run_response
from core.api.params import whole_number
from core.api.responses import download
from core.api.views import ApiView
from core.jsonutil import clean_text
from core.runs import control
from core.runs.models import Input, Run
from core.runs.replies import RunReply


class PendingMessage(BaseModel):
    text: str
    stream: str | None = Field(None, description="For a finished action: the stream that its text came on.")


class PendingMessages(BaseModel):
    pending: list[PendingMessage]


class ArtifactListing(BaseModel):
    artifacts: list[artifacts.ArtifactSummary]


class ArtifactContent(BaseModel):
    path: str
    version: int
    role: str
    action: str
    round: int
    content: str
    diff: str | None = Field(None, description="With `compare`.")
    preview: str | None = Field(None, description="With `preview=1`: the `srcdoc` for a sandboxed frame.")


class StartTeam(ApiView):
    write_scope = "run"

    @extend_schema(request=runs.Start, responses={202: RunReply})
    def post(self, request: Request, slug: str) -> Response:
        """Set a team to work on an idea."""
        launch = runs.launch(clean_text(slug), request.data)
        return run_response(control.start(launch, owner=self.principal.name).id, status=202)


class TeamDiagram(ApiView):
    @extend_schema(responses=Diagram)
    def get(self, request: Request, slug: str) -> Response:
        """Who hears whom, and warnings about roles that nothing can wake or causes that nothing produces."""
        return Response(team_diagram(runs.find_team(clean_text(slug))).model_dump(by_alias=True))


class TeamRunView(RunView):
    def run(self, id: UUID) -> Run:
        return readable_run(self.principal, id, runs.KIND)


class Messages(TeamRunView, RunControl):
    @extend_schema(responses=PendingMessages)
    def get(self, request: Request, id: UUID) -> Response:
        """What a paused run will publish when it goes on: messages from people, and finished actions."""
        run = self.run(id)
        unread = Input.objects.filter(run=run, number__gte=run.consumed, kind__in=["message", "part"])
        pending = [message for row in unread.order_by("number") if (message := _pending(row))]
        return Response(PendingMessages(pending=pending).model_dump(exclude_none=True))

    @extend_schema(request=runs.Post, responses={202: RunReply})
    def post(self, request: Request, id: UUID) -> Response:
        """Say something to a team at work, or give a finished one a follow-up."""
        runs.post(self.controlled(id), self.body(runs.Post), self.principal.label)
        return run_response(id, status=202)


def _pending(row: Input) -> PendingMessage | None:
    if row.kind == "message":
        return PendingMessage(text=row.data["text"])
    result = row.data.get("result")
    if isinstance(result, dict) and "output" in result:
        return PendingMessage(text=result["output"]["text"], stream=row.data["key"])
    return None


class Retry(TeamRunView, RunControl):
    @extend_schema(request=None, responses={202: RunReply})
    def post(self, request: Request, id: UUID) -> Response:
        """Have a failed team try again the actions that failed."""
        runs.retry(self.controlled(id))
        return run_response(id, status=202)


class ArtifactList(TeamRunView):
    @extend_schema(operation_id="artifacts_list", responses=ArtifactListing)
    def get(self, request: Request, id: UUID) -> Response:
        """A team run's files, each with its versions."""
        return Response(ArtifactListing(artifacts=artifacts.listing(self.run(id))).model_dump())


class ArtifactZip(TeamRunView):
    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request, id: UUID) -> HttpResponseBase:
        """The newest version of every file, as a zip."""
        run = self.run(id)
        return download(artifacts.zipped(run), f"{run.subject}-{str(run.id)[:8]}.zip", "application/zip")


class ArtifactDetail(TeamRunView):
    @extend_schema(
        parameters=[OpenApiParameter(name, int) for name in ("version", "compare", "download", "preview")],
        responses={200: ArtifactContent, (200, "application/octet-stream"): bytes},
    )
    def get(self, request: Request, id: UUID, path: str) -> HttpResponseBase:
        """One version of a file. `compare` adds its `diff` from another; `download=1` sends it as it is."""
        run = self.run(id)
        query = request.query_params
        row = artifacts.find(run, clean_text(path), whole_number(query, "version", 0))
        if whole_number(query, "download", 0):
            return download(row.content.encode(), PurePosixPath(row.path).name, "application/octet-stream")
        reply = ArtifactContent.model_validate(row, from_attributes=True)
        if other := whole_number(query, "compare", 0):
            reply.diff = artifacts.difference(artifacts.find(run, row.path, other), row)
        if whole_number(query, "preview", 0):
            reply.preview = artifacts.preview_of(row)
        return Response(reply.model_dump(exclude_none=True))
