import contextlib
import ipaddress
import os
import sys
import webbrowser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connection
from django.urls import get_resolver

from config import database
from config.celery import start_embedded_worker
from config.cli import long_lived
from config.local_model import files, hosting
from config.server import Server, listen
from core.access import signin
from core.commands import SERVE_FLAGS
from core.llm.targets import choose
from core.models import Setting
from core.operations.exposition import keep_storing_samples
from core.runs.wakeups import courier


def is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def has_screen() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


class Command(BaseCommand):
    help = "Serve the site, with a worker inside (the default command)."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--no-browser", action="store_true", help="do not open the sign-in link")
        parser.add_argument("--no-worker", action="store_true", help="leave the work to 'repertory worker'")
        parser.add_argument(
            "--no-migrate", action="store_true", help="refuse a database that needs migrating"
        )
        for each in SERVE_FLAGS:
            parser.add_argument(each.flag, action="store_true", help=each.help, dest=each.setting)
        parser.add_argument(
            "--local-model",
            nargs="?",
            const=files.DEFAULT,
            metavar="REPO_OR_FILE",
            help=f"run a GGUF model on this computer; the default is {files.DEFAULT}",
        )

    def handle(self, host: str, port: int, **options: Any) -> None:
        for each in SERVE_FLAGS:
            if options[each.setting] and each.loopback_only and not is_loopback(host):
                raise CommandError(f"{each.flag} works on a loopback address only.")
            setattr(settings, each.setting, options[each.setting])
        if options["local_model"] and (options["no_worker"] or not settings.REPERTORY_EMBEDDED):
            raise CommandError(
                "--local-model serves one process. For a fleet, run a model server that all can reach."
            )
        listener = listen(host, port)
        database.prepare(migrate=not options["no_migrate"])
        if options["local_model"]:
            print(hosting.start(options["local_model"]), flush=True)
        else:
            hosting.withdraw()
        site = self.address(host, listener.getsockname()[1])
        # An owner's link is not left in a public server's log at every start.
        private = is_loopback(host) and not settings.REPERTORY_PUBLIC_URL
        link = ""
        if private or not User.objects.exists():
            link = signin.link_for(signin.owner(), site)
        model = choose()
        Setting.put("address", site)
        connection.close()
        with long_lived():
            get_resolver().url_patterns  # noqa: B018  (loads the views now, not in the first request)
        keep_storing_samples()
        if not options["no_worker"]:
            start_embedded_worker()
        elif settings.REPERTORY_EMBEDDED:
            courier.local = lambda wakeup: None  # a worker in another process finds the work by sweeping

        def greet() -> None:
            print(f"Repertory is at {site}", flush=True)
            if link:
                print(f"Sign in: {link}", flush=True)
            else:
                print("For a sign-in link, run: repertory signin", flush=True)
            if model:
                print(f"Model: {model.name}", flush=True)
            else:
                print("No model is set up; agents follow their rules.", flush=True)
            if link and has_screen() and sys.stdout.isatty() and not options["no_browser"]:
                webbrowser.open(link)

        Server(greet).serve_until_stopped(listener, hosting.stop)

    def address(self, host: str, port: int) -> str:
        name = host
        if host in ("0.0.0.0", "::", ""):
            name = "127.0.0.1"
        elif ":" in host:
            name = f"[{host}]"
        settings.ALLOWED_HOSTS.append(name)
        return settings.REPERTORY_PUBLIC_URL or f"http://{name}:{port}"
