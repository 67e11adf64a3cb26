"""One HTTP request, with httpx's responses and errors.

aiohttp makes it in a third of httpx's time, and takes no longer when a thousand are open.
"""

import atexit
import base64
import functools
import re
import ssl
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

import httpx2

from core import background
from core.errors import network_cause

if TYPE_CHECKING:
    import aiohttp

CONNECT_SECONDS = 10
# A request that is lost on a stale connection has an unknown outcome. So one is used again only in the moment after
# a reply, well before any server closes it for being idle.
KEEP_SECONDS = 0.25
MAX_HEADER_BYTES = 100_000
HEADER_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9a-zA-Z]+")
HEADER_VALUE = re.compile(r"[\t -~]*")


class Body(httpx2.AsyncByteStream):
    def __init__(self, reply: "aiohttp.ClientResponse") -> None:
        self.reply = reply

    async def __aiter__(self) -> AsyncIterator[bytes]:
        import aiohttp

        try:
            async for chunk in self.reply.content.iter_any():
                yield chunk
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            raise httpx2.ReadError(_cause(error)) from None

    async def aclose(self) -> None:
        self.reply.close()


async def request(
    method: str, url: httpx2.URL, address: str, headers: dict[str, str], body: bytes | None
) -> httpx2.Response:
    """Send to `address`, whose certificate is verified against the URL's host. The caller closes the response.

    `ConnectError` and `LocalProtocolError` mean that nothing was sent.
    """
    import aiohttp  # slow to import, and many commands never need it
    from yarl import URL

    if not all(
        HEADER_NAME.fullmatch(name) and HEADER_VALUE.fullmatch(text) for name, text in headers.items()
    ):
        raise httpx2.LocalProtocolError("A header holds a character that cannot be sent.")
    is_secure = url.scheme == "https"
    port = url.port or (443 if is_secure else 80)
    host = f"[{address}]" if ":" in address else address
    target = URL(f"{url.scheme}://{host}:{port}{url.raw_path.decode()}", encoded=True)
    sent = {"host": ("Host", url.netloc.decode()), "accept-encoding": ("Accept-Encoding", "identity")}
    sent |= {name.lower(): (name, text) for name, text in headers.items()}
    if url.userinfo:
        sent["authorization"] = ("Authorization", _basic(url))
    try:
        reply = await _session().request(
            method,
            target,
            headers=list(sent.values()),
            data=body,
            allow_redirects=False,
            ssl=_trust() if is_secure else True,
            server_hostname=url.raw_host.decode() if is_secure else None,
        )
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
        raise httpx2.ConnectError(_cause(error)) from None
    except (aiohttp.ClientError, OSError) as error:
        raise httpx2.ReadError(_cause(error)) from None
    return httpx2.Response(reply.status, headers=reply.raw_headers, stream=Body(reply))


@functools.cache
def _session() -> "aiohttp.ClientSession":
    """It belongs to the background loop, and carries no cookie from one request to the next."""
    import aiohttp

    session = aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(keepalive_timeout=KEEP_SECONDS, limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
        skip_auto_headers=("Content-Type",),
        auto_decompress=False,  # the response does that
        max_line_size=MAX_HEADER_BYTES,
        max_field_size=MAX_HEADER_BYTES,
    )
    # It would send a PUT or a DELETE again if the connection broke. Only the journal may decide that.
    session._retry_connection = False
    atexit.register(lambda: background.submit(session.close()).result())
    return session


def _basic(url: httpx2.URL) -> str:
    return "Basic " + base64.b64encode(f"{url.username}:{url.password}".encode()).decode()


def _cause(error: BaseException) -> str:
    """Not the error's own text, which may quote the address and so a secret."""
    cause = getattr(error, "certificate_error", None) or getattr(error, "os_error", None)
    if isinstance(cause, OSError):
        return network_cause(cause)
    return type(error).__name__


@functools.cache
def _trust() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
