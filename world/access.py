"""`serve --open-world`: programs on this machine may use the default world's protocol with no credentials."""

import ipaddress
from collections.abc import Mapping

from django.conf import settings
from django.http.request import split_domain_port

from core.access.principals import Principal
from core.api.sockets import is_own_origin
from core.errors import Forbidden

OPEN_SETTING = "REPERTORY_OPEN_WORLD"  # set by `serve --open-world`
VISITOR = Principal("open-world", "a local client", frozenset({"read", "run", "author", "admin"}))


def _is_loopback(name: str) -> bool:
    try:
        address = ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return name == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def visitor(peer: str, headers: Mapping[str, str]) -> Principal | None:
    """The host must be a loopback name too: a proxy or a rebound domain name also arrives from loopback."""
    host = headers.get("host", "")
    local = _is_loopback(peer) and _is_loopback(split_domain_port(host)[0])
    forwarded = "x-forwarded-for" in headers or "forwarded" in headers
    is_open = getattr(settings, OPEN_SETTING)
    if not is_open or not local or forwarded or "authorization" in headers:
        return None
    if not is_own_origin(headers.get("origin"), host):
        raise Forbidden("The world cannot be reached from other sites.")
    return VISITOR
