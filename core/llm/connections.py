"""Reaching a provider over HTTP: its address, its headers, redirects, and connections that are kept."""

import atexit
import base64
import errno
import functools
import os
import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl

import aiohttp
import httpx2
from yarl import URL

from core import background
from core.errors import network_cause
from core.llm.faults import Fault
from core.llm.proxies import proxy_for

CONNECT_SECONDS = 10
IDLE_SECONDS = 4  # many servers close a connection after 5, and a request that crosses the close is lost
MAX_HEADER_BYTES = 100_000
MAX_REDIRECTS = 20
PUBLIC_HEADERS = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "Repertory"}
ACCOUNT_HEADERS = {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}


@dataclass(frozen=True)
class Endpoint:
    """All that a request to one address needs, but its body."""

    url: URL
    headers: Mapping[str, str]
    proxy: URL | None
    trust: ssl.SSLContext | None


def endpoint_for(base_url: str, api_key: str, path: str, more_headers: Mapping[str, str]) -> Endpoint:
    """Raises `Fault` if no request could be made to it."""
    if not (api_key.isascii() and api_key.isprintable()):
        raise Fault("auth", "The API key holds a character that cannot be sent. Enter it again.")
    address, _, query = base_url.partition("?")  # Azure's addresses may end in `?api-version=…`
    address = address.rstrip("/").removesuffix("/chat/completions")  # as consoles show it
    headers = {**PUBLIC_HEADERS, "Authorization": f"Bearer {api_key or 'none'}", **_environment_headers()}
    if "/openai/deployments/" in address:
        headers["api-key"] = api_key
    try:
        url = URL(address + path).update_query(dict(parse_qsl(query)))
        return _endpoint_at(url, {**headers, **more_headers})
    except ValueError as error:
        raise Fault("unreachable", f"Cannot reach {base_url}: {error}") from None


def _environment_headers() -> dict[str, str]:
    """Those that OpenAI's own clients take from the environment."""
    headers = {name: os.environ[key] for key, name in ACCOUNT_HEADERS.items() if os.environ.get(key)}
    for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines():
        name, colon, value = line.partition(":")
        if colon:
            headers[name.strip()] = value.strip()
    return headers


def _endpoint_at(url: URL, headers: Mapping[str, str]) -> Endpoint:
    """Raises ValueError with the reason why it cannot be reached."""
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("an address starts with http:// or https:// and a host.")
    if url.user or url.password:
        login = f"{url.user or ''}:{url.password or ''}"
        headers = {**headers, "Authorization": "Basic " + base64.b64encode(login.encode()).decode()}
    address = proxy_for(url.scheme, url.host, url.port)
    proxy = URL(address) if address else None
    if proxy and proxy.scheme not in ("http", "https"):
        raise ValueError(f"the environment names a {proxy.scheme} proxy, and only an HTTP one can be used.")
    is_secure = url.scheme == "https" or (proxy and proxy.scheme == "https")
    # Names are compared without case, so that a later header replaces an earlier one however it is spelled.
    unique = dict({name.lower(): (name, value) for name, value in headers.items()}.values())
    return Endpoint(url.with_user(None), unique, proxy, _trust() if is_secure else None)


async def request(endpoint: Endpoint, body: bytes | None, silence: float | None) -> aiohttp.ClientResponse:
    """POST the body, or GET if there is none. The caller releases the response."""
    timeout = aiohttp.ClientTimeout(connect=CONNECT_SECONDS, sock_read=silence)
    for _ in range(MAX_REDIRECTS + 1):
        response = await _session().request(
            "GET" if body is None else "POST",
            endpoint.url,
            data=body,
            headers=endpoint.headers,
            proxy=endpoint.proxy,
            ssl=endpoint.trust or True,
            timeout=timeout,
            allow_redirects=False,  # aiohttp would take Azure's `api-key` along to another host
        )
        if response.status not in (301, 302, 303, 307, 308) or "Location" not in response.headers:
            return response
        response.release()
        endpoint = _redirected(endpoint, response.headers["Location"])
        if response.status not in (307, 308):
            body = None
    raise aiohttp.ClientConnectionError("it redirects without end.")


def _redirected(endpoint: Endpoint, location: str) -> Endpoint:
    """The key goes along only to the same server, or from its HTTP port to its HTTPS port."""
    old = endpoint.url
    try:
        new = old.join(URL(location))
        is_same_port = (new.scheme, new.port) == (old.scheme, old.port)
        is_upgrade = (old.scheme, old.port, new.scheme, new.port) == ("http", 80, "https", 443)
        keeps_key = new.host == old.host and (is_same_port or is_upgrade)
        return _endpoint_at(new, endpoint.headers if keeps_key else PUBLIC_HEADERS)
    except ValueError as error:
        raise aiohttp.ClientConnectionError(f"its redirect cannot be followed: {error}") from None


@functools.cache
def _session() -> aiohttp.ClientSession:
    """It belongs to the background loop, and serves every provider."""
    session = aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=IDLE_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        max_line_size=MAX_HEADER_BYTES,
        max_field_size=MAX_HEADER_BYTES,
    )
    atexit.register(lambda: background.submit(session.close()).result())
    return session


@functools.cache
def _trust() -> ssl.SSLContext:
    """The authorities in SSL_CERT_FILE or SSL_CERT_DIR, or else the system's."""
    try:
        context = httpx2.create_ssl_context()
    except OSError as error:
        raise ValueError(f"the certificates in SSL_CERT_FILE cannot be read: {error}") from None
    context.set_alpn_protocols(["http/1.1"])
    return context


def explain(error: Exception, base_url: str, silence: float) -> Fault | None:
    """The fault for an error of the network, or None for any other."""
    if isinstance(error, aiohttp.SocketTimeoutError):
        return Fault(
            "timeout",
            f"The provider timed out: it sent nothing for {silence:g} s (REPERTORY_SILENCE_SECONDS).",
        )
    if isinstance(error, aiohttp.ConnectionTimeoutError):
        return Fault("timeout", f"The provider timed out: no connection within {CONNECT_SECONDS} s.")
    if isinstance(error, aiohttp.ClientPayloadError | aiohttp.http.HttpProcessingError):
        return Fault("cut", f"The provider's reply was cut off: {error}")
    if isinstance(error, aiohttp.ClientConnectorError) and error.errno == errno.ECONNREFUSED:
        advice = "Check that the server is running, and on that port."
        return Fault("unreachable", f"Cannot reach {base_url}: {_cause(error)}. {advice}")
    if isinstance(error, aiohttp.ClientError):
        return Fault("unreachable", f"Cannot reach {base_url}: {_cause(error)}")
    return None


def _cause(error: aiohttp.ClientError) -> str:
    """Some errors' own text quotes an address, and a proxy's may hold a password."""
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the proxy answered {error.status} {error.message}"
    if isinstance(error, aiohttp.ClientResponseError):
        return error.message
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return f"no connection to the proxy: {network_cause(error.os_error)}"
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return str(error.certificate_error)
    if isinstance(error, aiohttp.ClientConnectorError):
        return network_cause(error.os_error)
    return str(error)
