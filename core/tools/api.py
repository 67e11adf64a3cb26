"""The routes behind a tool's page in admin. They take the form as it stands, saved or not."""

from typing import Any

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from core.activity.api import run_response
from core.api.views import ApiView
from core.errors import Refusal
from core.runs import control
from core.schema import Shape, Title
from core.tools import trials
from core.tools.bundles import columns_of
from core.tools.forms import ToolForm, variables_read_by
from core.tools.models import Tool
from core.tools.registry import find_tools
from core.tools.rules import rules_of
from core.tools.specs import ToolSpec


class Draft(Shape):
    id: int | None = Field(None, ge=1, lt=2**31)
    form: dict[str, str]

    def checked(self) -> ToolForm:
        form = ToolForm(self.form, instance=Tool.objects.filter(pk=self.id).first() if self.id else None)
        form.full_clean()
        return form


class Attempt(Draft):
    arguments: dict[str, Any] = {}
    variables: dict[str, Any] = {}
    customer: Title = ""
    send: bool = False


def _spec(form: ToolForm) -> ToolSpec:
    return Tool(name=form.item.name, **columns_of(form.item)).spec()


def _variables_read(tool: ToolSpec) -> list[str]:
    """Those that the tool's rules read, or its look-ups' rules."""
    looked_up = find_tools(lookup.tool for lookup in rules_of(tool).lookups.values())
    return sorted({name for each in [tool, *looked_up.values()] for name in variables_read_by(each)})


class Check(ApiView):
    write_scope = "author"
    idempotent_posts = False

    @extend_schema(exclude=True)
    def post(self, request: Request) -> Response:
        form = self.body(Draft).checked()
        problems = [
            {"field": field, "path": problem.path, "message": problem.message}
            for field, problem in form.problems
        ]
        if form.item is None:
            return Response({"problems": problems})
        tool = _spec(form)
        return Response(
            {
                "problems": problems,
                "parameters": tool.all_parameters,
                "bound": list(rules_of(tool).bind),
                "variables": _variables_read(tool),
            }
        )


class Try(ApiView):
    write_scope = "author"

    @extend_schema(exclude=True)
    def post(self, request: Request) -> Response:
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
