from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.params import whole_number
from core.api.views import ApiView
from core.dashboard import present, spending
from core.errors import Refusal
from core.llm.targets import choose
from core.pages import navigation
from core.pages.shell import page, render_page

# By sidebar group: what it is, and whether it needs a model. Each leads to the group's first link.
WAYS_IN = {
    "chat": (
        _("Talk to an agent"),
        _("It follows journeys that you draw, and calls tools on the way."),
        False,
    ),
    "teams": (_("Give a team an idea"), _("Roles pass work to one another and leave files behind."), True),
    "tasks": (_("Run a task or a workflow"), _("Tool calls are planned, run in parallel and mended."), False),
    "world": (_("Visit the village"), _("Characters gather, trade and talk, and you can join in."), False),
}


def overview(days: int) -> dict[str, Any]:
    if days not in spending.HOURS_A_POINT:
        raise Refusal(f"'days' is one of {', '.join(map(str, spending.HOURS_A_POINT))}.")
    period = spending.Period(days)
    return {
        "days": days,
        "running": present.running(),
        "waiting": present.waiting(),
        "failed": present.failed(),
        "latest": present.latest(),
        "spending": spending.spending(period),
        "decisions": spending.decisions(period),
        "workers": present.workers(),
        "models": present.models(),
    }


def _ways_in(request: HttpRequest) -> list[dict[str, Any]]:
    first = {link.group: link for link in reversed(navigation.visible(request))}
    return [
        {"title": title, "text": text, "needs_model": needs_model, "link": first[group]}
        for group, (title, text, needs_model) in WAYS_IN.items()
        if group in first
    ]


@page("read")
def home(request: HttpRequest) -> HttpResponse:
    shown = overview(whole_number(request.GET, "days", 1))
    return render_page(
        request, "core/home.html", _("Dashboard"), overview=shown, ways_in=_ways_in(request), model=choose()
    )


class Overview(ApiView):
    @extend_schema(
        parameters=[OpenApiParameter("days", int, enum=list(spending.HOURS_A_POINT))], responses=dict
    )
    def get(self, request: Request) -> Response:
        """What the dashboard shows."""
        return Response(overview(whole_number(request.query_params, "days", 1)))
