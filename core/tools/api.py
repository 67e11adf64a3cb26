"""The routes behind a tool's page in admin. They take the form as it stands, saved or not."""

from typing import Any, NotRequired

from drf_spectacular.utils import extend_schema
from pydantic import Field, JsonValue
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from core.activity.api import run_response
from core.api.views import ApiView
from core.errors import Path, Refusal
from core.runs import control
from core.runs.replies import RunReply
from core.schema import Shape, Title
from core.tools import trials
from core.tools.bundles import columns_of
from core.tools.forms import ToolForm, variables_read_by
from core.tools.models import Tool
from core.tools.registry import find_tools
from core.tools.rules import rules_of
from core.tools.specs import ToolSpec


class FormBody(Shape):
    id: int | None = Field(None, ge=1, lt=2**31)
    form: dict[str, str]

    def checked(self) -> ToolForm:
        stored = Tool.objects.filter(pk=self.id).first() if self.id else None
        form = ToolForm(self.form, instance=stored)
        form.full_clean()
        return form


class Attempt(FormBody):
    arguments: dict[str, Any] = {}
    variables: dict[str, Any] = {}
    customer: Title = ""
    send: bool = False


class FormProblem(TypedDict):
    field: str
    path: Path
    message: str


class FormCheck(TypedDict):
    """It has only `problems` if the form cannot be read as a tool."""

    problems: list[FormProblem]
    parameters: NotRequired[dict[str, JsonValue]]
    bound: NotRequired[list[str]]
    variables: NotRequired[list[str]]


def _spec(form: ToolForm) -> ToolSpec:
    return Tool(name=form.item.name, **columns_of(form.item)).spec()


def _variables_read(tool: ToolSpec) -> list[str]:
    """Those that the tool's rules read, or its look-ups' rules."""
    looked_up = find_tools(lookup.tool for lookup in rules_of(tool).lookups.values())
    return sorted({name for each in [tool, *looked_up.values()] for name in variables_read_by(each)})


class Check(ApiView):
    write_scope = "author"
    idempotent_posts = False

    @extend_schema(request=FormBody, responses=FormCheck)
    def post(self, request: Request) -> Response:
        """What is wrong with a tool's form, and what a trial call of it needs."""
        form = self.body(FormBody).checked()
        reply = FormCheck(problems=[])
        for field, problem in form.problems:
            reply["problems"].append({"field": field, "path": problem.path, "message": problem.message})
        if form.item is not None:
            tool = _spec(form)
            reply["parameters"] = tool.all_parameters
            reply["bound"] = list(rules_of(tool).bind)
            reply["variables"] = _variables_read(tool)
        return Response(reply)


class Try(ApiView):
    write_scope = "author"

    @extend_schema(request=Attempt, responses={202: RunReply})
    def post(self, request: Request) -> Response:
        """Try the tool as its form describes it, in a run of its own."""
        attempt = self.body(Attempt)
        form = attempt.checked()
        if form.errors:
            lines = [
                f"{form[name].label}: {' '.join(map(str, errors))}" for name, errors in form.errors.items()
            ]
            raise Refusal("\n".join(lines))
        given = attempt.model_dump(exclude={"id", "form"})
        trial = trials.Trial(**given, may_approve=self.principal.can("operate"))
        run = control.start(trials.launch(_spec(form), trial), owner=self.principal.name)
        return run_response(run.id, 202)
