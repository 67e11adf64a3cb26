"""The base of every WebSocket: checks the origin and who is asking, then sends frames."""

import asyncio
import logging
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.http import parse_cookie
from django.http.request import split_domain_port, validate_host

from core.access import principals, watch
from core.background import in_thread
from core.errors import Forbidden, NotFound, Refusal, TooLarge, envelope
from core.formats.reading import read_json
from core.jsonutil import dumps

log = logging.getLogger(__name__)


def is_own_origin(origin: str | None, host: str) -> bool:
    """Programs send no Origin. A browser's must be this site."""
    try:
        return (
            origin is None
            or origin in settings.CSRF_TRUSTED_ORIGINS
            or urlsplit(origin).netloc.lower() == host.lower()
        )
    except ValueError:
        return False


class Socket(AsyncWebsocketConsumer):
    """A subclass writes up to three methods.

    `admit` raises a Refusal to keep someone out, `pump` sends frames until the socket should close, and
    `handle` takes a frame from the client.
    """

    channel_layer_alias = "none"  # sockets listen through core.pubsub, which shares one subscription a topic
    pumping: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        self.headers = {
            name.decode("latin-1"): value.decode("latin-1") for name, value in self.scope["headers"]
        }
        self.query = dict(parse_qsl(self.scope["query_string"].decode("latin-1")))
        try:
            self.check_origin()
            self.principal = await in_thread(self._identify)()
            await self.admit()
        except Refusal as refusal:
            return await self._refuse(refusal)
        watch.recheck(self.scope, self.principal.confirm, self.principal)
        await self.accept()
        self.pumping = asyncio.create_task(self._pump())

    def check_origin(self) -> None:
        host = self.headers.get("host", "")
        if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
            raise Forbidden("This host name is not served here. Set REPERTORY_PUBLIC_URL.")
        if not is_own_origin(self.headers.get("origin"), host):
            raise Forbidden("Sockets cannot be opened from other sites.")

    def _identify(self) -> principals.Principal:
        if header := self.headers.get("authorization"):
            return principals.of_header(header)
        cookies = parse_cookie(self.headers.get("cookie", ""))
        return principals.of_session(cookies.get(settings.SESSION_COOKIE_NAME))

    async def _refuse(self, refusal: Refusal) -> None:
        if "websocket.http.response" not in self.scope.get("extensions", {}):
            return await self.close()
        headers = [(b"content-type", b"application/json")]
        await self.base_send(
            {"type": "websocket.http.response.start", "status": refusal.status, "headers": headers}
        )
        await self.base_send(
            {"type": "websocket.http.response.body", "body": dumps(envelope(refusal)).encode()}
        )

    async def _pump(self) -> None:
        code = 1000
        try:
            await self.pump()
        except OSError:  # the client went away in mid-send
            return
        except Exception:
            log.exception("A socket's feed failed; its client will reconnect")
            code = 1011
        await self.close(code)

    async def disconnect(self, code: int) -> None:
        if self.pumping:
            self.pumping.cancel()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        raw = bytes_data or (text_data or "").encode()
        limit = settings.REPERTORY_MAX_FRAME_BYTES
        try:
            if len(raw) > limit:
                raise TooLarge(f"A frame may have at most {limit:,} bytes ({limit // 1024} KB).")
            frame = read_json(raw)
            if not isinstance(frame, dict):
                raise Refusal("A frame must be a JSON object.")
            await self.handle(frame)
        except Refusal as refusal:
            await self.send_frame({"type": "error", "error": refusal.message})

    async def send_frame(self, frame: dict[str, Any]) -> None:
        await self.send(dumps(frame))

    async def admit(self) -> None:
        self.principal.require("read")

    async def pump(self) -> None:
        raise NotImplementedError

    async def handle(self, frame: dict[str, Any]) -> None:
        raise Refusal("This socket only sends.")


class NoSuchSocket(Socket):
    async def admit(self) -> None:
        raise NotFound("There is no socket at this address.")
