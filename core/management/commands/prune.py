from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.template.defaultfilters import pluralize

from core import commands
from core.operations import retention


class Command(commands.Command):
    help = "Delete runs that ended, and conversations that fell silent, long ago."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--days",
            type=float,
            default=settings.REPERTORY_RETENTION_DAYS or None,
            help="how long ago; the default is REPERTORY_RETENTION_DAYS",
        )
        parser.add_argument("--dry-run", action="store_true", help="only count them")

    def handle(self, days: float | None, dry_run: bool, **options: Any) -> None:
        if days is None or not days >= 0:  # written so to refuse NaN too
            raise CommandError("Say how many days to keep: repertory prune --days 90")
        before = retention.days_ago(days)
        if dry_run:
            count = retention.expired(before).count()
            self.stdout.write(f"Would delete {count:,} run{pluralize(count)}.")
        else:
            count = retention.prune(before)
            self.stdout.write(f"Deleted {count:,} run{pluralize(count)}.")
