"""Every failure as `{"error": {"code", "message", "details"}}`."""

import logging
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.db import IntegrityError
from django.db.models import ProtectedError
from django.http import Http404, HttpRequest, JsonResponse
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions
from rest_framework.response import Response

from core.db import UNAVAILABLE
from core.errors import Conflict, Forbidden, NotFound, Refusal, envelope

log = logging.getLogger(__name__)


class Unavailable(Refusal):
    status = 503
    code = "unavailable"


def as_refusal(error: Exception) -> Refusal | None:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Http404):
        return NotFound("There is no such record.")
    if isinstance(error, PermissionDenied):
        return Forbidden(str(error) or "This is not allowed.")
    if isinstance(error, SuspiciousOperation):
        return Refusal(str(error))
    if isinstance(error, ProtectedError):
        users = sorted(map(str, error.protected_objects))
        return Conflict(f"It is still used by: {', '.join(users[:5])}.")
    if isinstance(error, IntegrityError):
        # The lines after the first quote the row's values.
        log.warning("A write broke a constraint: %s", str(error).partition("\n")[0])
        return Conflict("It clashes with a record that exists, or was changed at the same moment.")
    if isinstance(error, UNAVAILABLE):
        log.warning("The database is unavailable: %s", error)
        return Unavailable("The database is unavailable. Try again shortly.")
    if isinstance(error, exceptions.ValidationError) and isinstance(error.detail, dict):
        details = [{"path": name, "message": _as_text(problems)} for name, problems in error.detail.items()]
        return Refusal("; ".join(f"{d['path']}: {d['message']}" for d in details), details)
    if isinstance(error, exceptions.APIException):
        refusal = Refusal(_as_text(error.detail))
        refusal.status = error.status_code
        refusal.code = error.default_code
        return refusal
    return None


def _as_text(detail: Any) -> str:
    if isinstance(detail, dict):
        detail = list(detail.values())
    if isinstance(detail, list):
        return " ".join(map(_as_text, detail))
    return str(detail)


def handle(error: Exception, context: Any) -> Response | None:
    refusal = as_refusal(error)
    if refusal is None:
        return None
    headers = {}
    if refusal.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    elif refusal.status == 429 and refusal.details:
        headers["Retry-After"] = str(refusal.details["retry_after"])
    elif refusal.status == 503:
        headers["Retry-After"] = "1"
    return Response(envelope(refusal), status=refusal.status, headers=headers)


@csrf_exempt
@login_not_required
def no_such_route(request: HttpRequest) -> JsonResponse:
    return JsonResponse(
        envelope(NotFound(f"There is nothing at {request.path}. See {reverse('api-docs')}.")), status=404
    )
