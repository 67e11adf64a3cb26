import logging
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from config.celery import app
from core.runs import queues

log = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Run a fleet worker."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--concurrency",
            type=int,
            default=settings.REPERTORY_CONCURRENCY,
            help="steps that compute at once",
        )
        parser.add_argument("--queues", default=",".join(queues.names()), help="any of: %(default)s")

    def handle(self, concurrency: int, **options: Any) -> None:
        served = options["queues"]
        if unknown := set(served.split(",")) - set(queues.names()):
            raise CommandError(
                f"There is no queue named '{min(unknown)}'. The queues are {', '.join(queues.names())}."
            )
        if concurrency < 1:
            raise CommandError("--concurrency must be at least 1.")
        if settings.REPERTORY_EMBEDDED:
            log.warning("REDIS_URL is not set, so this worker finds work only by looking once a second.")
        log.info("Working on %s with %s threads.", served, concurrency)
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.start(["--quiet", "worker", f"--concurrency={concurrency}", f"--queues={served}", *quiet])
