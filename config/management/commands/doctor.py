from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from config import database, health
from core import sandbox
from core.llm.probe import try_model
from core.llm.targets import choose
from core.matching.embedders import local
from core.runs.worker import living_workers


class Advice(Exception):
    """Not a failure: Repertory works as it is, and would do more with a change."""


def check_database() -> str:
    database.prepare(migrate=not settings.DATABASE_URL)
    database.require_writable()
    if settings.DATABASE_URL:
        return "PostgreSQL"
    return f"SQLite at {settings.DATABASES['default']['NAME']}"


def check_broker() -> str:
    health.check_broker()
    return "Redis" if settings.REDIS_URL else "in memory, inside the server"


def check_workers() -> str:
    if settings.REPERTORY_EMBEDDED and not living_workers():
        raise Advice("the server is not running. Start it with: repertory serve")
    health.check_workers()
    return ", ".join(f"{worker.name} ({worker.threads} threads)" for worker in living_workers())


def check_model() -> str:
    if not (target := choose()):
        missing = "OPENAI_BASE_URL, OPENAI_API_KEY and REPERTORY_MODEL"
        if settings.OPENAI_BASE_URL or settings.OPENAI_API_KEY:
            missing = "REPERTORY_MODEL"
        raise Advice(f"none is set up. Connect one at /setup/, or set {missing}.")
    works, message = try_model(target)
    if not works:
        raise RuntimeError(message)
    return message


def check_embeddings() -> str:
    if target := choose("embedding"):
        works, message = try_model(target, embedding=True)
        if not works:
            raise RuntimeError(message)
        return message
    if not settings.REPERTORY_EMBEDDINGS:
        raise Advice("turned off by REPERTORY_EMBEDDINGS, so matching is lexical.")
    local.start()
    if not local.settled.wait(60) or local.error:
        raise Advice(
            f"matching is lexical: {local.error or 'the download is slow'}. Allow access to Hugging Face."
        )
    return local.name


def check_sandbox() -> str:
    if not sandbox.is_on():
        raise Advice(
            "off, so a run cannot execute its code. Install bubblewrap and set REPERTORY_SANDBOX=bubblewrap."
        )
    return sandbox.check()


# Each check, with what to do if it fails.
CHECKS: dict[str, tuple[Callable[[], str], str]] = {
    "database": (
        check_database,
        "Check that the server in DATABASE_URL is up and takes writes, or that REPERTORY_DATA is writable.",
    ),
    "broker": (check_broker, "Check that the Redis server in REDIS_URL is up."),
    "workers": (check_workers, "Start one with: repertory worker"),
    "model": (check_model, "Check its address, key and name at /setup/."),
    "embeddings": (check_embeddings, "Check the model that is the default for embedding in admin."),
    "sandbox": (check_sandbox, "Install bubblewrap 0.8 or later, and allow unprivileged user namespaces."),
}


class Command(BaseCommand):
    help = "Check the database, broker, workers, model, embeddings and sandbox."
    requires_system_checks: list[str] = []

    def handle(self, **options: Any) -> None:
        failed = []
        for name, (check, remedy) in CHECKS.items():
            if "database" in failed and name != "broker":
                self.stdout.write(f"skip  {name}: it needs the database")
                continue
            try:
                self.stdout.write(f"ok    {name}: {check()}")
            except Advice as advice:
                self.stdout.write(f"note  {name}: {advice}")
            except Exception as error:
                failed.append(name)
                self.stdout.write(f"FAIL  {name}: {' '.join(str(error).split())}\n      {remedy}")
        if failed:
            raise SystemExit(1)
