from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from core.access.principals import principal_of, readable_run
from core.llm.targets import choose
from core.pages.shell import page, render_page
from core.runs.models import Run
from journeys.models import Agent
from journeys.runs import find_agent


def _agents(request: HttpRequest) -> dict[str, Any]:
    agents = list(Agent.objects.all())
    slug = request.GET.get("agent")
    return {"agents": agents, "agent": find_agent(slug) if slug else next(iter(agents), None)}


@page("read")
def rehearsals_page(request: HttpRequest) -> HttpResponse:
    return render_page(request, "rehearsals/list.html", _("Rehearsals"), **_agents(request))


@page("read")
def simulations_page(request: HttpRequest) -> HttpResponse:
    context = _agents(request)
    runs = Run.objects.filter(kind="simulation", subject=getattr(context["agent"], "slug", "")).defer("state")
    return render_page(
        request,
        "rehearsals/simulations.html",
        _("Simulated customers"),
        runs=runs.order_by("-created_at")[:20],
        model=choose(),
        **context,
    )


@page("read")
def simulation_page(request: HttpRequest, id: UUID) -> HttpResponse:
    run = readable_run(principal_of(request), id, "simulation")
    return render_page(request, "rehearsals/simulation.html", _("Simulated customers"), run=run)
