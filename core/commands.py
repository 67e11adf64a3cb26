"""The base of terminal commands."""

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from core.errors import Refusal
from core.runs.worker import living_workers, work_here


class Command(BaseCommand):
    """Turns a refusal into a plain message. Runs that it starts are executed here unless a fleet is up."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        worker = None
        if settings.REPERTORY_EMBEDDED or not living_workers().exists():
            worker = work_here()
        try:
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal.message) from None
        finally:
            if worker:
                worker.stop(seconds=3)
