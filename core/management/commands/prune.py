from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from core import commands
from core.operations import retention


class Command(commands.Command):
    help = "Delete runs that ended, and conversations that fell silent, long ago."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--days", type=float, default=settings.REPERTORY_RETENTION_DAYS or None,
            help="how long ago; the default is REPERTORY_RETENTION_DAYS",
        )  # fmt: skip
        parser.add_argument("--dry-run", action="store_true", help="only count them")

    def handle(self, days: float | None, dry_run: bool, **options: Any) -> None:
        if days is None or not days >= 0:
            raise CommandError("Say how many days to keep: repertory prune --days 90")
        before = retention.days_ago(days)
        count = retention.expired(before).count() if dry_run else retention.prune(before)
        self.stdout.write(f"{'Would delete' if dry_run else 'Deleted'} {count:,} run{'s' * (count != 1)}.")
