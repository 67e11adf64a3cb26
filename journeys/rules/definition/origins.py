"""The sites that may embed an agent's widget."""

import re
from urllib.parse import urlsplit

ANY = "*"
HOST = re.compile(r"(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*|[0-9a-f:]+")
PORTS = {"http": 80, "https": 443}


def origin_of(address: str) -> str:
    """An address as a browser writes its origin. Without a scheme it is taken as https."""
    if (address := address.strip()) == ANY:
        return ANY
    try:
        parts = urlsplit(address if "://" in address else f"https://{address}")
        host = (parts.hostname or "").encode("idna").decode()
        port = parts.port
        if parts.scheme not in PORTS or parts.username or not HOST.fullmatch(host):
            raise ValueError
    except ValueError:
        raise ValueError(f"'{address[:100]}' is not a site's address, such as https://shop.example") from None
    if ":" in host:  # IPv6
        host = f"[{host}]"
    if port in (None, PORTS[parts.scheme]):
        return f"{parts.scheme}://{host}"
    return f"{parts.scheme}://{host}:{port}"


def is_listed(origin: str, listed: list[str]) -> bool:
    """`https://*.shop.example` lists every name under that one, but not the name itself."""
    patterns = (re.escape(each).replace(r"\*", "[a-z0-9_.-]+") for each in listed)
    return ANY in listed or any(re.fullmatch(pattern, origin) for pattern in patterns)
