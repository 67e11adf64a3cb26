from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import Error

from config import backups
from config.environment import text


class Command(BaseCommand):
    help = "Copy the whole database into one file, while the server runs."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="such as repertory.zip")

    def handle(self, file: Path, **options: Any) -> None:
        try:
            rows = backups.back_up(file.absolute())
        except (backups.BackupError, OSError, Error) as error:
            raise CommandError(f"No backup was made: {error}") from None
        key = str(settings.REPERTORY_DATA / "secret.key")
        if text("REPERTORY_SECRET_KEY"):
            key = "REPERTORY_SECRET_KEY"
        self.stdout.write(f"Wrote {rows:,} rows to {file}. Its secrets stay encrypted: keep {key} too.")
