"""Lets the pages of any site call `/v1` with a key of their own."""

from typing import Any

# A browser gives a page no reply to a request with cookies when the origin allowed is the wildcard.
ANY_ORIGIN = [(b"access-control-allow-origin", b"*"), (b"access-control-expose-headers", b"Retry-After")]


def with_cors(application: Any) -> Any:
    async def route(scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/v1/"):
            return await application(scope, receive, send)
        headers = dict(scope["headers"])
        if scope["method"] == "OPTIONS" and b"authorization" not in headers:
            return await _answer_preflight(headers.get(b"access-control-request-headers"), send)

        async def send_allowed(message: dict[str, Any]) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message["headers"], *ANY_ORIGIN]}
            await send(message)

        await application(scope, receive, send_allowed)

    return route


async def _answer_preflight(requested: bytes | None, send: Any) -> None:
    """A preflight never carries the key, so it is answered before authentication."""
    allowed = b"Authorization, Content-Type"
    if requested:
        allowed += b", " + requested
    headers = [
        *ANY_ORIGIN,
        (b"access-control-allow-methods", b"GET, POST"),
        (b"access-control-allow-headers", allowed),
        (b"access-control-max-age", b"600"),
    ]
    await send({"type": "http.response.start", "status": 204, "headers": headers})
    await send({"type": "http.response.body"})
