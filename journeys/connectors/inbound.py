"""`POST /connectors/SLUG`, where a service delivers."""

import contextlib
from datetime import datetime

from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from core.access.principals import Unauthenticated
from core.api.errors import Unavailable
from core.errors import Refusal
from core.webhooks.transport import Misconfigured
from journeys.connectors import receiving
from journeys.connectors.kinds import Kind, kind_of
from journeys.connectors.models import Connector, find_connector

REFUSAL_SECONDS = 24 * 3600


@csrf_exempt
@login_not_required
@require_POST
def receive(request: HttpRequest, slug: str) -> HttpResponse:
    connector = find_connector(slug)
    kind = _admit(connector, request)
    try:
        brought = list(kind.read(request))
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        # The error's own text may quote the message.
        cause = f"it has no {error}" if isinstance(error, KeyError) else "a value is not of the right form"
        raise Refusal(f"This is not a request that {kind.label} sends: {cause}.") from None
    for item in brought:
        receiving.take(connector, item)
    return kind.acknowledge(request)


def _admit(connector: Connector, request: HttpRequest) -> Kind:
    try:
        kind = kind_of(connector)
        if kind.is_genuine(request):
            return kind
    except Misconfigured:
        raise Unavailable(
            "This connector's set-up is not finished. Its set-up page says what is missing."
        ) from None
    with contextlib.suppress(Exception):  # the cache may be away
        cache.set(_refusal_key(connector), timezone.now(), REFUSAL_SECONDS)
    raise Unauthenticated("The signature is missing, wrong or too old.")


def last_refusal(connector: Connector) -> datetime | None:
    """When a request last had a bad signature: the usual sign of a wrong secret."""
    with contextlib.suppress(Exception):
        return cache.get(_refusal_key(connector))
    return None


def _refusal_key(connector: Connector) -> str:
    return f"connector-refused:{connector.pk}"
