from pathlib import PurePosixPath
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from agents import artifacts, runs
from agents.bundles import team_diagram
from core.access.principals import readable_run
from core.api.params import whole_number
from core.api.views import ApiView
from core.jsonutil import clean_text
from core.runs import control
from core.runs.api import RunControl, RunReply, RunView, run_response
from core.runs.models import Input, Run


def download(content: bytes, name: str, content_type: str) -> HttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, name),
        "X-Content-Type-Options": "nosniff",
    }
    return HttpResponse(content, content_type=content_type, headers=headers)


class StartTeam(ApiView):
    write_scope = "run"

    @extend_schema(request=runs.Start, responses={202: RunReply})
    def post(self, request: Request, slug: str) -> Response:
        """Set a team to work on an idea."""
        launch = runs.launch(clean_text(slug), request.data)
        return run_response(control.start(launch, owner=self.principal.name).id, status=202)


class TeamDiagram(ApiView):
    @extend_schema(responses=dict)
    def get(self, request: Request, slug: str) -> Response:
        """Who hears whom, and warnings about roles that nothing can wake or causes that nothing produces."""
        return Response(team_diagram(runs.find_team(clean_text(slug))))


class TeamRunView(RunView):
    def run(self, id: UUID) -> Run:
        return readable_run(self.principal, id, runs.KIND)


class Messages(TeamRunView, RunControl):
    @extend_schema(responses=dict)
    def get(self, request: Request, id: UUID) -> Response:
        """What a paused run will publish when it goes on: messages from people, and finished actions."""
        run = self.run(id)
        unread = Input.objects.filter(run=run, number__gte=run.consumed, kind__in=["message", "part"])
        return Response({"pending": [found for row in unread.order_by("number") if (found := _pending(row))]})

    @extend_schema(request=runs.Post, responses={202: RunReply})
    def post(self, request: Request, id: UUID) -> Response:
        """Say something to a team at work, or give a finished one a follow-up."""
        runs.post(self.controlled(id), self.body(runs.Post), self.principal.label)
        return run_response(id, status=202)


def _pending(row: Input) -> dict[str, str] | None:
    if row.kind == "message":
        return {"text": row.data["text"]}
    result = row.data.get("result")
    output = result.get("output") if isinstance(result, dict) else None
    return {"text": output["text"], "stream": row.data["key"]} if output else None


class Retry(TeamRunView, RunControl):
    @extend_schema(request=None, responses={202: RunReply})
    def post(self, request: Request, id: UUID) -> Response:
        """Have a failed team try again the actions that failed."""
        runs.retry(self.controlled(id))
        return run_response(id, status=202)


class ArtifactList(TeamRunView):
    @extend_schema(operation_id="artifacts_list", responses=dict)
    def get(self, request: Request, id: UUID) -> Response:
        """A team run's files, each with its versions."""
        return Response({"artifacts": artifacts.listing(self.run(id))})


class ArtifactZip(TeamRunView):
    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request, id: UUID) -> HttpResponseBase:
        """The newest version of every file, as a zip."""
        run = self.run(id)
        return download(artifacts.zipped(run), f"{run.subject}-{str(run.id)[:8]}.zip", "application/zip")


class ArtifactDetail(TeamRunView):
    @extend_schema(
        parameters=[OpenApiParameter(name, int) for name in ("version", "compare", "download")],
        responses=dict,
    )
    def get(self, request: Request, id: UUID, path: str) -> HttpResponseBase:
        """One version of a file. `compare` adds its `diff` from another; `download=1` sends it as it is."""
        run, query = self.run(id), request.query_params
        row = artifacts.find(run, clean_text(path), whole_number(query, "version", 0))
        if whole_number(query, "download", 0):
            return download(row.content.encode(), PurePosixPath(row.path).name, "application/octet-stream")
        found = {
            name: getattr(row, name) for name in ("path", "version", "role", "action", "round", "content")
        }
        if other := whole_number(query, "compare", 0):
            found["diff"] = artifacts.difference(artifacts.find(run, row.path, other), row)
        return Response(found)
