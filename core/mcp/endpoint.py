"""`/mcp`: checks the API key, then hands the request to the SDK."""

import asyncio
import importlib
from typing import Any

from core.access import principals, watch
from core.api.errors import as_refusal
from core.api.sockets import is_own_origin
from core.background import in_thread
from core.errors import Forbidden, Refusal, envelope
from core.jsonutil import dumps


def with_mcp(application: Any) -> Any:
    async def route(scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["path"] in ("/mcp", "/mcp/"):
            await _serve(scope, receive, send)
        else:
            await application(scope, receive, send)

    return route


def _identify(headers: dict[str, str]) -> principals.Principal:
    if not is_own_origin(headers.get("origin"), headers.get("host", "")):
        raise Forbidden("Pages of other sites may not call this.")
    if "authorization" not in headers:
        raise principals.Unauthenticated("Send the header 'Authorization: Bearer KEY'.")
    return principals.of_header(headers["authorization"])


async def _serve(scope: dict[str, Any], receive: Any, send: Any) -> None:
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    try:
        principal = await in_thread(_identify)(headers)
    except Exception as error:
        if (refusal := as_refusal(error)) is None:
            raise
        return await _refuse(send, refusal)
    watch.recheck(scope, principal.confirm, principal)
    server = await asyncio.to_thread(importlib.import_module, "core.mcp.server")  # the SDK is slow to import
    await server.respond(principal, scope, receive, send)


async def _refuse(send: Any, refusal: Refusal) -> None:
    headers = [(b"content-type", b"application/json")]
    if refusal.status == 401:
        headers.append((b"www-authenticate", b"Bearer"))
    await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
    await send({"type": "http.response.body", "body": dumps(envelope(refusal)).encode()})
