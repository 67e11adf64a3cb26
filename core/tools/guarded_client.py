"""The address guard as an HTTP client, for libraries that make their own requests."""

from collections.abc import AsyncIterator

import httpx2
from django.conf import settings

from core.tools import network
from core.tools.specs import ToolError


class Capped(httpx2.AsyncByteStream):
    def __init__(self, response: httpx2.Response, transport: "GuardedTransport") -> None:
        self.response = response
        self.transport = transport

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self.response.aiter_bytes():
            # Twice the limit and a little, since a reply may carry its result both as text and as data.
            if (size := size + len(chunk)) > settings.REPERTORY_MAX_TOOL_REPLY_BYTES * 2 + 10_000:
                self.transport.problem = network.too_large()
                raise self.transport.problem
            yield chunk

    async def aclose(self) -> None:
        await self.response.aclose()


class GuardedTransport(httpx2.AsyncBaseTransport):
    """Checks every request's address and every reply's size.

    Libraries wrap or swallow errors, so the last `problem` and the last POST's `status` are kept here.
    """

    def __init__(self) -> None:
        self.problem: ToolError | None = None
        self.status = 0

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        headers = {k: v for k, v in request.headers.items() if k not in ("host", "accept-encoding")}
        try:
            response = await network.send(request.method, request.url, headers, await request.aread() or None)
        except ToolError as error:
            self.problem = error
            raise
        if request.method == "POST":
            self.status = response.status_code
        decoded = [(k, v) for k, v in response.headers.multi_items() if k != "content-encoding"]
        return httpx2.Response(response.status_code, headers=decoded, stream=Capped(response, self))
