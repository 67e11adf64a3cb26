"""Outgoing requests to addresses that authors or models chose."""

import asyncio
import contextlib
import functools
import ipaddress
import json
import socket
from dataclasses import dataclass

import httpx2
from django.conf import settings

from core.errors import network_cause
from core.tools import transport
from core.tools.specs import ToolError

MAX_REDIRECTS = 5
NAT64 = ipaddress.ip_network("64:ff9b::/96")


@dataclass
class Fetched:
    status: int
    content_type: str
    content: bytes
    url: str
    charset: str | None = None

    @functools.cached_property
    def text(self) -> str:
        """In the charset that the server named, or else read as `json.loads` reads bytes."""
        encoding = self.charset or json.detect_encoding(self.content)
        return self.content.decode(encoding, errors="replace").removeprefix("\ufeff")


@functools.lru_cache(maxsize=1024)
def _as_address(host: str) -> str | None:
    with contextlib.suppress(ValueError):
        return str(ipaddress.ip_address(host))
    return None


async def resolve(host: str, port: int) -> list[str]:
    if literal := _as_address(host):
        return [literal]
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


@functools.lru_cache(maxsize=1024)
def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        if ip in NAT64:  # its last 32 bits are the IPv4 address that it leads to
            ip = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF)
        else:
            ip = ip.ipv4_mapped or ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast


async def permitted_addresses(url: httpx2.URL) -> list[str]:
    """Where a URL leads, if every such address is public or listed."""
    if url.scheme not in ("http", "https") or not url.host:
        raise ToolError("Only http and https addresses can be called.")
    port = url.port or (443 if url.scheme == "https" else 80)
    try:
        addresses = await resolve(url.raw_host.decode(), port)
    except OSError as error:
        raise ToolError(f"Cannot find the host {url.host}: {network_cause(error)}", transient=True) from None
    except UnicodeError as error:
        raise ToolError(f"Cannot find the host {url.host}: {error}", transient=True) from None
    listed = {host.strip().lower() for host in settings.REPERTORY_TOOL_HOSTS}
    for address in addresses:
        names = {url.host, address, f"{url.host}:{port}", f"{address}:{port}", f"[{address}]:{port}"}
        if not is_public(address) and not names & listed:
            raise ToolError(f"{url.host} is a private address. To allow it, list it in REPERTORY_TOOL_HOSTS.")
    return addresses


async def fetch(
    method: str,
    address: str,
    headers: dict[str, str] | None = None,
    body: bytes | None = None,
    limit: int = 0,
) -> Fetched:
    """Make a request within the tool limits, checking each redirect. Raises `ToolError`."""
    try:
        async with asyncio.timeout(settings.REPERTORY_TOOL_SECONDS):
            return await _follow(
                method, httpx2.URL(address), {"User-Agent": "Repertory", **(headers or {})}, body, limit
            )
    except TimeoutError:
        raise ToolError(
            f"Timed out: a tool call may take at most {settings.REPERTORY_TOOL_SECONDS:g} s.", unknown=True
        ) from None
    except (httpx2.InvalidURL, httpx2.LocalProtocolError, UnicodeError) as error:
        raise ToolError(f"The request is not valid: {type(error).__name__}.") from None
    except httpx2.HTTPError as error:
        raise ToolError(f"The connection broke: {error!r}", unknown=True) from None


async def _follow(
    method: str, url: httpx2.URL, headers: dict[str, str], body: bytes | None, limit: int
) -> Fetched:
    for _ in range(MAX_REDIRECTS + 1):
        response = await send(method, url, headers, body)
        try:
            if not response.has_redirect_location:
                content_type = response.headers.get("content-type", "")
                names_a_charset = ";" in content_type and response.charset_encoding
                return Fetched(
                    response.status_code,
                    content_type,
                    await _content(response, limit or settings.REPERTORY_MAX_TOOL_REPLY_BYTES),
                    str(url),
                    response.encoding if names_a_charset else None,
                )
        finally:
            await response.aclose()
        before = url
        url = url.join(response.headers["location"])
        if (url.scheme, url.netloc) != (before.scheme, before.netloc):  # secrets stay with their host
            headers = {
                name: headers[name]
                for name in ("User-Agent", "Content-Type", "Idempotency-Key")
                if name in headers
            }
        if response.status_code < 307:  # only 307 and 308 keep the method
            method = "GET"
            body = None
    raise ToolError(f"More than {MAX_REDIRECTS} redirects.")


async def send(method: str, url: httpx2.URL, headers: dict[str, str], body: bytes | None) -> httpx2.Response:
    """One request to a permitted address. The caller reads the response, and closes it."""
    problem = None
    # Connect to the very address that was checked, so a second look-up cannot change it.
    for address in await permitted_addresses(url):
        try:
            return await transport.request(method, url, address, headers, body)
        except httpx2.ConnectError as error:
            problem = error
    raise ToolError(f"Cannot connect to {url.netloc.decode()}: {problem}", transient=True)


async def _content(response: httpx2.Response, limit: int) -> bytes:
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        if len(content) > limit:
            raise too_large(limit)
    return bytes(content)


def too_large(limit: int = 0) -> ToolError:
    limit = limit or settings.REPERTORY_MAX_TOOL_REPLY_BYTES
    return ToolError(
        f"The reply is too large: a tool's reply may have at most {limit:,} bytes ({limit / 2**20:.0f} MB)."
    )
