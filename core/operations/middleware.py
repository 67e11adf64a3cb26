import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from core import metrics
from core.logs import activity

METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


class RequestMeter:
    """Counts and logs each request by its route's pattern, which holds no token and has few values."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        began = time.monotonic()
        response = self.get_response(request)
        seconds = time.monotonic() - began
        match = request.resolver_match
        status = response.status_code
        method = request.method if request.method in METHODS else "OTHER"
        route = f"/{match.route}" if match else "unknown"
        label = "/admin/" if route.startswith("/admin/") else route  # admin alone has hundreds of routes
        metrics.requests.labels(method, label, status).observe(seconds)
        facts = {"status": status, "seconds": round(seconds, 4)}
        if match and "id" in match.kwargs:
            facts["run"] = match.kwargs["id"]
        activity.info("%s %s", method, route, extra={"facts": facts})
        return response
