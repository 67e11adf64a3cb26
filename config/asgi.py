"""The ASGI application: static files, Django and sockets behind the same limits and access checks."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import django
from asgiref.sync import sync_to_async
from channels.routing import ProtocolTypeRouter, URLRouter
from django.apps import apps
from django.conf import settings
from django.contrib.staticfiles import finders
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponseBase
from django.urls import re_path
from servestatic import ServeStaticASGI

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
if not apps.ready:
    django.setup(set_prefix=False)

import config.celery  # noqa: F401  (makes it the default application)
from config.routing import gathered
from core.access.watch import AccessWatch
from core.api.middleware import RequestLimits
from core.api.sockets import NoSuchSocket
from core.db import release_connection
from core.mcp.endpoint import with_mcp

MAX_REQUESTS_AT_ONCE = 2000


class Handler(ASGIHandler):
    """Runs the middleware and the view in one hop, on threads that are kept.

    Django's own handler starts a thread for each request and returns to the loop between middlewares.
    """

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        threads = ThreadPoolExecutor(MAX_REQUESTS_AT_ONCE, "repertory-web")
        self.respond = sync_to_async(self._respond, thread_sensitive=False, executor=threads)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        await self.handle(scope, receive, send)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await self.respond(request)

    def _respond(self, request: HttpRequest) -> HttpResponseBase:
        try:
            return self.get_response(request)
        finally:
            close_old_connections()
            release_connection()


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
