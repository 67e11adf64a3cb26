"""Error pages, or JSON for a caller that does not accept HTML."""

from collections.abc import Callable

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from core.api.errors import as_refusal
from core.db import UNAVAILABLE
from core.errors import Forbidden, NotFound, Refusal, envelope


def refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    if "text/html" not in request.headers.get("Accept", ""):
        return JsonResponse(envelope(refusal), status=refusal.status)
    return HttpResponse(render_to_string("core/error.html", {"refusal": refusal}), status=refusal.status)


class RefusalMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, (Refusal, *UNAVAILABLE)) and (refusal := as_refusal(error)):
            return refuse(request, refusal)
        return None


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return refuse(request, Refusal(_("This host name is not served here. Set REPERTORY_PUBLIC_URL.")))
    return refuse(request, Refusal(str(exception) or _("The request cannot be read.")))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, Forbidden(_("Your account may not do this. Ask an owner to add you to a group.")))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, NotFound(_("There is nothing at this address.")))


def server_error(request: HttpRequest) -> HttpResponse:
    refusal = Refusal(_("Something went wrong on our side. The server's log has the cause."))
    refusal.status = 500
    refusal.code = "internal"
    return refuse(request, refusal)
