"""ASGI middleware that limits a request's body, and drops the trailing slash of an API path."""

import io
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.db import close_old_connections
from django.urls import Resolver404, resolve

from core.access import principals
from core.errors import Refusal, TooLarge, envelope
from core.jsonutil import dumps

FRAMING_BYTES = 100_000  # a body may pass its limit by this much, for the form or JSON around its content
DRAINED_BYTES = 100 * 2**20  # how much more of a refused body is read and thrown away


class RequestLimits:
    def __init__(self, application: Any) -> None:
        self.application = application

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["path"].startswith(("/api/v1/", "/v1/", "/ws")):
            scope = {**scope, "path": scope["path"].rstrip("/")}
        if scope["type"] != "http":
            return await self.application(scope, receive, send)
        if "\x00" in scope["path"] or b"%00" in scope["query_string"]:
            return await _refuse(send, Refusal("An address cannot hold a NUL character."))
        await self.application(scope, BoundedBody(scope, receive, send).receive, send)


class BoundedBody:
    """Counts a request's body as it arrives, and answers for the application once it is too large."""

    def __init__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        self.scope = scope
        self.receive_from_client = receive
        self.send = send
        self.limit = settings.REPERTORY_MAX_BUNDLE_BYTES
        self.bytes_read = 0

    async def receive(self) -> dict[str, Any]:
        message = await self._next()
        if self.bytes_read <= self.limit + FRAMING_BYTES:
            return message
        try:
            self.limit = await sync_to_async(self._raised_limit, thread_sensitive=False)()
            return message
        except Refusal as refusal:
            # Many clients only read the reply once they have sent everything, so let a modest excess pass by.
            until = self.bytes_read + DRAINED_BYTES
            while message.get("more_body") and self.bytes_read < until:
                message = await self._next()
            await _refuse(self.send, refusal)
            return {"type": "http.disconnect"}

    async def _next(self) -> dict[str, Any]:
        message = await self.receive_from_client()
        self.bytes_read += len(message.get("body", b""))
        return message

    def _raised_limit(self) -> int:
        """The view's own limit, if it leaves room. Only a large request pays for finding the view early."""
        try:
            view = getattr(resolve(self.scope["path"]).func, "view_class", None)
        except Resolver404:
            view = None
        limit = max(self.limit, getattr(view, "max_body_bytes", 0))
        if self.bytes_read > limit + FRAMING_BYTES:
            raise too_large(limit)
        # Django stores the whole body before any view runs, so a stranger could otherwise fill the disk.
        try:
            _principal(ASGIRequest(self.scope, io.BytesIO())).require(getattr(view, "write_scope", None))
        finally:
            close_old_connections()
        return limit


def too_large(limit: int) -> TooLarge:
    return TooLarge(f"The request is too large: the limit is {limit / 2**20:.0f} MB.")


def _principal(request: ASGIRequest) -> principals.Principal:
    if header := request.headers.get("Authorization"):
        return principals.of_header(header)
    return principals.of_session(request.COOKIES.get(settings.SESSION_COOKIE_NAME))


async def _refuse(send: Any, refusal: Refusal) -> None:
    headers = [(b"content-type", b"application/json"), (b"connection", b"close")]
    await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
    await send({"type": "http.response.body", "body": dumps(envelope(refusal)).encode()})
