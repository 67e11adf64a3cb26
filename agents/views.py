from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from agents import runs
from agents.bundles import cast_of, team_diagram
from agents.models import Team
from agents.rules import wiring
from core.access.principals import principal_of, readable_run
from core.jsonutil import clean_text, shorten
from core.pages.shell import page, render_page
from core.runs.admin import page_of
from core.runs.models import Run

RECENT = 12


@page("read")
def teams(request: HttpRequest) -> HttpResponse:
    """Pick a team and give it an idea. At first the smallest is picked, as the simplest to try."""
    rows = list(Team.objects.prefetch_related("members"))
    slug = clean_text(request.GET.get("team", ""))
    team = runs.find_team(slug) if slug else min(rows, key=lambda row: len(row.members.all()), default=None)
    context = team and {
        "team": team,
        "diagram": team_diagram(team),
        "lacks_model": not all(runs.windows(cast_of(team)).values()),
        "runs": Run.objects.filter(kind=runs.KIND, subject=team.slug)
        .defer("state", "result")
        .order_by("-created_at")[:RECENT],
    }
    return render_page(request, "agents/teams.html", _("Teams"), teams=rows, **context or {})


@page("read")
def run(request: HttpRequest, id: UUID) -> HttpResponse:
    principal = principal_of(request)
    run = readable_run(principal, id, runs.KIND)
    cast = runs.cast_of_run(run)
    setup = {
        "id": str(run.id),
        "diagram": wiring.diagram(cast),
        "isChild": bool(run.parent_id),
        "mayAnswer": principal.can("operate"),
        "mayControl": principal.can("operate") or (principal.can("run") and run.owner == principal.name),
    }
    parent = run.parent and {"title": str(run.parent), "url": page_of(run.parent)}
    title = f"{cast.name}: {shorten(run.title, 60)}"
    return render_page(request, "agents/run.html", title, run=run, setup=setup, parent=parent)
