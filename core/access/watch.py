"""Ends a socket, a stream or a long poll when whoever opened it loses access.

Whatever admits a caller leaves a check with `recheck`. While the connection lasts, the check is made again every
few seconds, in the database, so it also sees what another process or a command has changed.
"""

import asyncio
import contextlib
import contextvars
import logging
from collections.abc import Callable, Hashable
from typing import Any, Literal

from core.background import in_thread
from core.db import UNAVAILABLE
from core.errors import Refusal, envelope
from core.jsonutil import dumps

log = logging.getLogger(__name__)
SECONDS = 3.0
CHECKS = "access_checks"  # their key in the ASGI scope
CLOSE_CODES = 4000  # a socket is closed with this plus the HTTP status, such as 4401
Message = dict[str, Any]


def recheck(scope: dict[str, Any], check: Callable[[], object], caller: Hashable = None) -> None:
    """End this connection once `check` raises a `Refusal`. A request's ASGI scope is `request.scope`.

    Connections that name the same `caller` share one check.
    """
    scope.get(CHECKS, {})[caller or check] = check


class Ended(Exception):
    """Stops the application from sending the rest of a download."""


class Connection:
    """One ASGI connection, with how far its response has come: that decides how it can be ended."""

    def __init__(self, send: Any, is_socket: bool) -> None:
        self.client = send
        self.is_socket = is_socket
        self.ending: asyncio.Task[None] | None = None
        self.checks: dict[Hashable, Callable[[], object]] = {}
        self.state: Literal["new", "socket", "events", "download", "done"] = "new"
        self.ended = False

    async def send(self, message: Message) -> None:
        if self.ended:
            if self.state == "download":
                raise Ended  # the connection is dropped, so the client does not take a part for the whole
            return
        self._track_state(message)
        await self.client(message)

    def _track_state(self, message: Message) -> None:
        if message["type"] == "websocket.accept":
            self.state = "socket"
        elif message["type"] == "http.response.start":
            headers = {name.lower(): value for name, value in message["headers"]}
            is_event_stream = headers.get(b"content-type", b"").startswith(b"text/event-stream")
            self.state = "events" if is_event_stream else "download"
        elif message["type"] != "websocket.send" and not message.get("more_body"):
            self.state = "done"

    @property
    def needs_checking(self) -> bool:
        is_being_admitted = self.is_socket and self.state == "new"
        return bool(self.checks) and not (is_being_admitted or self.ending or self.state == "done")

    def end(self, refusal: Refusal) -> None:
        """In a task of its own, since a client that does not read would hold up the others."""

        async def tell_client() -> None:
            with contextlib.suppress(OSError, RuntimeError):  # the client has just gone by itself
                await self._end(refusal)

        self.ending = asyncio.create_task(tell_client())

    async def _end(self, refusal: Refusal) -> None:
        """The application then finds its client gone, and stops as it does when any client leaves."""
        self.ended = True
        body = dumps(envelope(refusal)).encode()
        if self.state == "socket":
            close = {"code": CLOSE_CODES + refusal.status, "reason": refusal.code}
            await self.client({"type": "websocket.close", **close})
        elif self.state == "events":
            await self.client({"type": "http.response.body", "body": b"event: error\ndata: %s\n\n" % body})
        elif self.state == "new":
            headers = [(b"content-type", b"application/json"), (b"connection", b"close")]
            await self.client({"type": "http.response.start", "status": refusal.status, "headers": headers})
            await self.client({"type": "http.response.body", "body": body})


@in_thread
def _refusals(connections: list[Connection]) -> dict[Connection, Refusal]:
    found = {}
    passed = set()
    for connection in connections:
        try:
            for caller, check in list(connection.checks.items()):
                if caller not in passed:
                    check()
                    passed.add(caller)
        except Refusal as refusal:
            found[connection] = refusal
        except UNAVAILABLE:  # nothing can be revoked, or read, while the database is away
            break
        except Exception:
            log.exception("A caller's access could not be checked")
    return found


class AccessWatch:
    def __init__(self, application: Any) -> None:
        self.application = application
        self.open: set[Connection] = set()
        self.watching: asyncio.Task[None] | None = None

    async def _watch(self) -> None:
        """All at once: a thousand waiting requests would otherwise each need a thread every few seconds."""
        while self.open:
            await asyncio.sleep(SECONDS)
            if due := [connection for connection in self.open if connection.needs_checking]:
                for connection, refusal in (await _refusals(due)).items():
                    if connection in self.open:
                        connection.end(refusal)

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        connection = Connection(send, is_socket=scope["type"] == "websocket")

        async def receive_until_ended() -> Message:
            """A socket's client may go on sending while it has not answered the close."""
            message = await receive()
            if connection.ended and message["type"] == "websocket.receive":
                return {"type": "websocket.disconnect", "code": 1008}
            return message

        self.open.add(connection)
        if self.watching is None or self.watching.done():
            self.watching = asyncio.create_task(self._watch(), context=contextvars.Context())
        try:
            with contextlib.suppress(Ended):
                await self.application(
                    {**scope, CHECKS: connection.checks}, receive_until_ended, connection.send
                )
        finally:
            self.open.discard(connection)
