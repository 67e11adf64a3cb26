import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db import transaction

from core import commands
from core.bundles import loading
from core.errors import Invalid, Refusal
from core.formats import reading


@contextlib.contextmanager
def naming_errors(name: str) -> Iterator[None]:
    """Report what goes wrong with a file under its name."""
    try:
        yield
    except Invalid as invalid:
        raise CommandError(
            "\n".join(["Nothing was loaded.", *(f"{name}: {p}" for p in invalid.problems)])
        ) from None
    except (OSError, Refusal) as error:
        raise CommandError(f"Nothing was loaded.\n{name}: {getattr(error, 'strerror', error)}") from None


def read_file(name: str) -> reading.Source:
    with naming_errors(name), sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
        # Enough to see that a file is too large, even at four bytes a character.
        return reading.read(file.read(settings.REPERTORY_MAX_BUNDLE_BYTES * 4 + 4))


class Command(commands.Command):
    help = "Import bundles, all or nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="YAML or JSON; - reads standard input")
        parser.add_argument("--dry-run", action="store_true", help="check and report, but change nothing")

    def handle(self, files: list[str], dry_run: bool, **options: Any) -> None:
        sources = [(name, read_file(name)) for name in files]
        lines = []
        # A later file builds on the earlier ones, so only the first can be prepared before the transaction.
        first = loading.Loading(sources[0][1])
        with transaction.atomic():
            for name, source in sources:
                with naming_errors(name):
                    prepared = first if source is first.source else loading.Loading(source)
                    changes = prepared.apply()
                lines += [f"{verb:<10}{item}" for verb, items in changes.items() for item in items]
            transaction.set_rollback(dry_run)
        if dry_run:
            lines.append("This was a dry run: nothing changed.")
        self.stdout.write("\n".join(lines))
