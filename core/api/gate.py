"""The first thing that a request meets: it bounds the body, and makes API paths slash-blind."""

from typing import Any

from django.conf import settings

from core.api.errors import envelope
from core.errors import Refusal, TooLarge
from core.jsonutil import dumps


class Gate:
    def __init__(self, application: Any) -> None:
        self.application = application

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["path"].startswith(("/api/v1/", "/v1/", "/ws")):
            scope = {**scope, "path": scope["path"].rstrip("/")}
        if scope["type"] != "http":
            return await self.application(scope, receive, send)
        if "\x00" in scope["path"] or b"%00" in scope["query_string"]:
            return await _refuse(send, Refusal("An address cannot hold a NUL character."))
        limit, seen = settings.DATA_UPLOAD_MAX_MEMORY_SIZE, 0

        async def counted() -> dict[str, Any]:
            nonlocal seen
            message = await receive()
            seen += len(message.get("body", b""))
            if seen <= limit:
                return message
            # Many clients only read the reply once they have sent everything, so let a modest excess pass by.
            while message.get("more_body") and seen < limit * 20:
                message = await receive()
                seen += len(message.get("body", b""))
            megabytes = settings.REPERTORY_MAX_BUNDLE_BYTES / 1e6
            await _refuse(send, TooLarge(f"The request is too large: the limit is {megabytes:.0f} MB."))
            return {"type": "http.disconnect"}

        await self.application(scope, counted, send)


async def _refuse(send: Any, refusal: Refusal) -> None:
    headers = [(b"content-type", b"application/json"), (b"connection", b"close")]
    await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
    await send({"type": "http.response.body", "body": dumps(envelope(refusal)).encode()})
