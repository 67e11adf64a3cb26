"""The base of terminal commands, and the flags that apps add to `serve`."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from core.errors import Refusal
from core.runs.worker import living_workers, work_here


@dataclass(frozen=True)
class ServeFlag:
    flag: str  # such as "--open-doors"
    help: str
    setting: str  # the Django setting that is true while the server runs with the flag
    loopback_only: bool = False


SERVE_FLAGS: list[ServeFlag] = []


def add_serve_flag(flag: ServeFlag) -> None:
    SERVE_FLAGS.append(flag)
    setattr(settings, flag.setting, False)  # workers and other commands read it too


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
