from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from agents import runs
from agents.bundles import definition_of, team_diagram
from agents.models import Team
from agents.rules import wiring
from core import sandbox
from core.access.principals import principal_of, readable_run
from core.jsonutil import clean_text, shorten
from core.pages.shell import page, render_page
from core.runs.kinds import page_of
from core.runs.models import Run

RECENT = 12


@page("read")
def teams(request: HttpRequest) -> HttpResponse:
    """Pick a team and give it an idea. At first the smallest is picked, as the simplest to try."""
    rows = list(Team.objects.prefetch_related("members"))
    team = min(rows, key=lambda row: len(row.members.all()), default=None)
    if slug := clean_text(request.GET.get("team", "")):
        team = runs.find_team(slug)
    if team is None:
        return render_page(request, "agents/teams.html", _("Teams"))
    definition = definition_of(team)
    recent = Run.objects.filter(kind=runs.KIND, subject=team.slug).defer("state", "result")
    return render_page(
        request,
        "agents/teams.html",
        _("Teams"),
        teams=rows,
        team=team,
        diagram=team_diagram(team).model_dump(by_alias=True),
        lacks_model=not all(runs.context_sizes(definition).values()),
        lacks_sandbox=definition.runs_code and not sandbox.is_on(),
        runs=recent.order_by("-created_at")[:RECENT],
    )


@page("read")
def run(request: HttpRequest, id: UUID) -> HttpResponse:
    principal = principal_of(request)
    run = readable_run(principal, id, runs.KIND)
    definition = runs.definition_of_run(run)
    setup = {
        "id": str(run.id),
        "diagram": wiring.diagram(definition).model_dump(by_alias=True),
        "isChild": bool(run.parent_id),
        "mayAnswer": principal.can("operate"),
        "mayControl": principal.can("operate") or (principal.can("run") and run.owner == principal.name),
        "mayFork": principal.can("run"),
    }
    parent = run.parent and {"title": str(run.parent), "url": page_of(run.parent)}
    title = f"{definition.name}: {shorten(run.title, 60)}"
    response = render_page(request, "agents/run.html", title, run=run, setup=setup, parent=parent)
    # A preview's own policy cannot stop it from navigating its frame to another site. This does.
    response["Content-Security-Policy"] = "frame-src 'none'"
    return response
