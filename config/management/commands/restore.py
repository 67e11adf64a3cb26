import contextlib
import zipfile
import zlib
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import DataError, Error, IntegrityError

from config import backups, database
from core.access.vault import Sealed
from core.runs.worker import living_workers

# What reading a cut or edited file can raise.
DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    ValidationError,
    IntegrityError,
    DataError,
)


class Command(BaseCommand):
    help = "Fill the database, embedded or PostgreSQL, from a backup."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="discard what the database holds now")

    def handle(self, file: Path, replace: bool, **options: Any) -> None:
        try:
            if backups.existing_tables():
                self.refuse_if_in_use(replace)
            with database.migration_lock():
                manifest = backups.restore(file)
        except DAMAGED as error:
            raise CommandError(f"{file} is not a whole backup, so nothing was changed: {error}") from None
        except (backups.BackupError, OSError, Error) as error:
            raise CommandError(f"Nothing was restored: {error}") from None
        database.prepare(migrate=True)
        rows = sum(table["rows"] for table in manifest["tables"].values())
        self.stdout.write(f"Restored {rows:,} rows, backed up at {manifest['made'][:19]} UTC.")
        if not Sealed(manifest["key_check"]).reveal():
            self.stderr.write(
                "The backup was made under another secret key. Put that key in REPERTORY_SECRET_KEY or "
                "REPERTORY_OLD_SECRET_KEYS, or enter provider keys and secrets again."
            )

    def refuse_if_in_use(self, replace: bool) -> None:
        if not replace:
            raise CommandError("This database is not empty. To discard what it holds, add --replace.")
        with contextlib.suppress(Error):  # it may be broken, which is a reason to restore
            if worker := living_workers().first():
                raise CommandError(f"Stop the servers and workers first: {worker.name} was seen just now.")
