"""The list of connectors, and each one's set-up page."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext as _

from core.access.models import Secret
from core.access.principals import principal_of
from core.errors import Conflict
from core.pages.shell import page, render_page
from core.webhooks.transport import Misconfigured
from journeys.connectors import inbound
from journeys.connectors.api import address_of
from journeys.connectors.kinds import KINDS, Kind, kind_of
from journeys.connectors.models import Connector, Reply, find_connector

SHOWN_DELIVERIES = 20


@dataclass(frozen=True)
class NeededSecret:
    key: str  # `secret` or `token`
    name: str
    label: Any
    is_stored: bool


def _needed_secrets(kind: Kind) -> list[NeededSecret]:
    names = {key: name for key in ("secret", "token") if (name := getattr(kind.connector, key))}
    stored = set(Secret.objects.filter(name__in=names.values()).values_list("name", flat=True))
    return [NeededSecret(key, name, kind.secret_label(key), name in stored) for key, name in names.items()]


@page("read")
def list_page(request: HttpRequest) -> HttpResponse:
    stored = set(Secret.objects.values_list("name", flat=True)) | {""}
    troubled = Reply.objects.undelivered().values_list("connector").annotate(Count("id"))
    undelivered = dict(troubled)
    rows = [
        {
            "connector": connector,
            "label": KINDS[connector.kind].label if connector.kind in KINDS else connector.kind,
            "is_ready": {connector.secret, connector.token} <= stored,
            "undelivered": undelivered.get(connector.pk, 0),
        }
        for connector in Connector.objects.select_related("agent")
    ]
    kinds = [(name, kind.label) for name, kind in KINDS.items()]
    return render_page(request, "connectors/list.html", _("Connectors"), rows=rows, kinds=kinds)


@page("read")
def setup_page(request: HttpRequest, slug: str) -> HttpResponse:
    if request.method == "POST":
        principal_of(request).require("admin")
    connector = find_connector(slug)
    try:
        kind = kind_of(connector)
    except Misconfigured as failure:
        raise Conflict(str(failure)) from None
    if request.method == "POST":
        _store_secrets(request, kind)
        return redirect(connector)
    address = address_of(connector, request)
    undelivered = connector.replies.undelivered().select_related("contact").order_by("-id")
    return render_page(
        request,
        "connectors/setup.html",
        connector.slug,
        connector=connector,
        kind=kind,
        address=address,
        is_local=not settings.REPERTORY_PUBLIC_URL,
        secrets=_needed_secrets(kind),
        last_arrival=connector.arrivals.aggregate(last=Max("created_at"))["last"],
        last_refusal=inbound.last_refusal(connector),
        undelivered=undelivered[:SHOWN_DELIVERIES],
        undelivered_count=undelivered.count(),
        **kind.setup_context(address),
    )


def _store_secrets(request: HttpRequest, kind: Kind) -> None:
    """A blank box keeps what is stored, or has a secret made where it is ours to choose."""
    for needed in _needed_secrets(kind):
        value = request.POST.get(needed.key, "").strip()
        if not (value or needed.is_stored) and (value := kind.make_secret()):
            notice = _("Copy the signing secret now; it is not shown again:")
            messages.warning(request, format_html("{} <code>{}</code>", notice, value))
        if value:
            Secret.objects.update_or_create(name=needed.name, defaults={"value": value})
            messages.success(request, _("The secret %s is stored.") % needed.name)
