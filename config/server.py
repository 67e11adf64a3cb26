"""The web server."""

import asyncio
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable

import uvicorn
from django.conf import settings
from django.core.management import CommandError

from config.cli import allow_many_sockets, tune_interpreter
from core import pubsub
from core.runs.worker import Worker


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server(uvicorn.Server):
    def __init__(self, ready: Callable[[], None]) -> None:
        from config.asgi import application

        self.ready = ready
        super().__init__(
            uvicorn.Config(
                application,
                lifespan="off",
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=int(settings.REPERTORY_DRAIN_SECONDS) + 5,
                ws_max_size=settings.REPERTORY_MAX_FRAME_BYTES * 32,  # leaves room to refuse with a message
                ws_per_message_deflate=False,
            )
        )

    def serve_until_stopped(
        self, listener: socket.socket, before_exit: Callable[[], None] = lambda: None
    ) -> None:
        allow_many_sockets()
        tune_interpreter()
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.SIG_IGN)  # uvicorn handles each, then raises it again
        self.run([listener])
        before_exit()
        sys.stdout.flush()
        os._exit(0)  # the steps are drained; a long poll's thread must not hold up the exit

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        threading.Thread(target=self.ready, daemon=True).start()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Stop listening, let the steps and requests in hand finish, then answer those that still wait."""
        if Worker.current:
            draining = asyncio.create_task(asyncio.to_thread(Worker.current.stop))
            draining.add_done_callback(lambda _: pubsub.closing.set())
            await asyncio.gather(draining, super().shutdown(sockets))
        else:
            asyncio.get_running_loop().call_later(
                min(5, settings.REPERTORY_DRAIN_SECONDS), pubsub.closing.set
            )
            await super().shutdown(sockets)
