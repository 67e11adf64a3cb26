"""`/healthz` and `/readyz`, answered before the host is checked because probes come by address."""

from collections.abc import Callable
from typing import Literal

from django.conf import settings
from django.core.cache import cache
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from typing_extensions import TypedDict

from core.api.plain_routes import PlainRoute, json_reply
from core.runs.worker import unserved_queues


class Liveness(TypedDict):
    status: Literal["ok"]


class Readiness(TypedDict):
    status: Literal["ok", "unavailable"]
    database: bool
    broker: bool
    workers: bool


ROUTES = [
    PlainRoute(
        "health_live",
        "GET",
        "/healthz",
        "Whether this process answers.",
        {"200": json_reply("It does.", Liveness)},
    ),
    PlainRoute(
        "health_ready",
        "GET",
        "/readyz",
        "Whether the database and the broker answer, and a worker serves each queue.",
        {"200": json_reply("Every check passes.", Readiness), "503": json_reply("A check fails.", Readiness)},
    ),
]


def check_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def check_broker() -> None:
    if settings.REDIS_URL:
        cache.get("ping")  # the cache and the broker are one Redis


def check_workers() -> None:
    if missing := unserved_queues():
        raise LookupError(f"no worker serves: {', '.join(missing)}")


CHECKS = {"database": check_database, "broker": check_broker, "workers": check_workers}


def _passes(check: Callable[[], None]) -> bool:
    try:
        check()
    except Exception:
        return False
    return True


class HealthMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        path = request.path_info.rstrip("/")
        if path == "/healthz":
            return JsonResponse({"status": "ok"})
        if path == "/readyz":
            checks = {name: _passes(check) for name, check in CHECKS.items()}
            if all(checks.values()):
                return JsonResponse({"status": "ok", **checks})
            return JsonResponse({"status": "unavailable", **checks}, status=503)
        return self.get_response(request)
