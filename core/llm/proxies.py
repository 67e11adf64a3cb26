"""The proxy that the environment names for an address.

aiohttp can look this up itself, but does so in a thread for every request, and reads `.netrc` too.
"""

import contextlib
import ipaddress
import urllib.request
from urllib.parse import urlsplit


def proxy_for(scheme: str, host: str, port: int | None) -> str | None:
    variables = urllib.request.getproxies()
    proxy = variables.get(scheme) or variables.get("all")
    exemptions = [entry.strip() for entry in variables.get("no", "").split(",")]
    if not proxy or any(_is_exempt(entry, scheme, host, port) for entry in exemptions):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _is_exempt(entry: str, scheme: str, host: str, port: int | None) -> bool:
    """An entry of NO_PROXY is `*`, a network, or a host with its subdomains and perhaps a scheme or a port."""
    if entry == "*":
        return True
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False)
    with contextlib.suppress(ValueError):
        pattern = urlsplit(entry if "://" in entry else f"all://{entry}")
        name = (pattern.hostname or "").removeprefix("*")
        if name and pattern.scheme in ("all", scheme) and pattern.port in (None, port):
            return host == name or host.endswith("." + name.removeprefix("."))
    return False
