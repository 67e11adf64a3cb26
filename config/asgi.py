"""The ASGI application: static files, Django and sockets behind the same limits and access checks."""

import asyncio
import functools
import os
from typing import IO, Any, cast

import django
from asgiref.sync import sync_to_async
from channels.routing import ProtocolTypeRouter, URLRouter
from django.apps import apps
from django.conf import settings
from django.contrib.staticfiles import finders
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, get_script_prefix
from django.core.signals import request_started
from django.db import close_old_connections
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.urls import re_path, set_script_prefix
from servestatic import ServeStaticASGI

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
if not apps.ready:
    django.setup(set_prefix=False)

import config.celery  # noqa: F401  (makes it the default application)
from config.admission import LOOK_SECONDS, Admission
from config.routing import gathered
from core import background, waits
from core.access.watch import AccessWatch
from core.api.middleware import RequestLimits
from core.api.sockets import NoSuchSocket
from core.db import release_connection
from core.mcp.endpoint import with_mcp
from core.runs import shares
from core.threads import Threads

MAX_REQUESTS_AT_ONCE = 2000


class Handler(ASGIHandler):
    """Answers a request in one hop to a thread that is kept.

    Django's own handler starts a thread for each request, and returns to the loop between signals and middlewares.
    """

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self.admission = Admission()
        background.every(LOOK_SECONDS, self.admission.pass_over_slow_ones)
        self.threads = Threads("repertory-web")
        self.free_threads = asyncio.Semaphore(MAX_REQUESTS_AT_ONCE)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            body = await self.read_body(receive)
        except RequestAborted:
            return
        with body:
            async with self.free_threads, self.admission.place(shares.of_path(scope["path"])) as place:
                response = await self.threads.run(functools.partial(self._respond, scope, body, place))
            if response.streaming:
                await self._stream(response, receive, send)
            else:
                await self.send_response(response, send)

    def _respond(self, scope: Any, body: IO[bytes], place: waits.Place) -> HttpResponseBase:
        waits.place.set(place)
        set_script_prefix(get_script_prefix(scope))
        request_started.send(type(self), scope=scope)
        try:
            request, refusal = self.create_request(scope, body)
            response = refusal or self.get_response(cast(HttpRequest, request))
            if isinstance(response, FileResponse):
                response.block_size = self.chunk_size
            if response.streaming:
                close_old_connections()
            else:
                response.close()
                if request:  # this refers back to it, so it would wait for the garbage collector
                    vars(request).pop("auser", None)
            return response
        finally:
            release_connection()

    async def _stream(self, response: HttpResponseBase, receive: Any, send: Any) -> None:
        """Until the stream ends or the client leaves."""
        sending = asyncio.create_task(self.send_response(response, send))
        leaving = asyncio.create_task(receive())
        leaving.add_done_callback(lambda _: sending.cancel())
        try:
            await asyncio.wait([sending])
            if not sending.cancelled():
                sending.result()
        finally:
            leaving.cancel()
            await sync_to_async(response.close)()


def with_static_files(application: Any) -> Any:
    """Files are served from where they were installed, so there is nothing to collect."""
    served = ServeStaticASGI(application, autorefresh=settings.DEBUG, max_age=0)
    for finder in reversed(list(finders.get_finders())):
        for storage in finder.storages.values():  # type: ignore[attr-defined]
            served.add_files(storage.location, settings.STATIC_URL)
    return served


protocols = ProtocolTypeRouter(
    {
        "http": with_mcp(with_static_files(Handler())),
        "websocket": URLRouter([*gathered("sockets"), re_path("", NoSuchSocket.as_asgi())]),
    }
)
application: Any = AccessWatch(RequestLimits(protocols))
for wrap in gathered("asgi_middleware"):
    application = wrap(application)
