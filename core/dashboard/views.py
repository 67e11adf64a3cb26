from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.params import whole_number
from core.api.views import ApiView
from core.dashboard import current_state, spending
from core.dashboard.replies import Dashboard
from core.errors import Refusal
from core.llm.targets import choose
from core.pages import navigation
from core.pages.shell import page, render_page


def overview(days: int) -> Dashboard:
    if days not in spending.HOURS_A_POINT:
        raise Refusal(f"'days' is one of {', '.join(map(str, spending.HOURS_A_POINT))}.")
    period = spending.Period(days)
    return {
        "days": days,
        "running": current_state.running(),
        "waiting": current_state.waiting(),
        "failed": current_state.failed(),
        "latest": current_state.latest(),
        "spending": spending.spending(period),
        "decisions": spending.decisions(period),
        "workers": current_state.workers(),
        "models": current_state.models(),
    }


@page("read")
def home(request: HttpRequest) -> HttpResponse:
    shown = overview(whole_number(request.GET, "days", 1))
    return render_page(
        request,
        "core/home.html",
        _("Dashboard"),
        overview=shown,
        cards=navigation.cards(request),
        model=choose(),
    )


class Overview(ApiView):
    @extend_schema(
        parameters=[OpenApiParameter("days", int, enum=list(spending.HOURS_A_POINT))], responses=Dashboard
    )
    def get(self, request: Request) -> Response:
        """What the dashboard shows."""
        return Response(overview(whole_number(request.query_params, "days", 1)))
