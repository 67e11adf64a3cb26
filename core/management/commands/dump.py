import sys
from typing import Any

from django.core.management import CommandParser

from core import commands
from core.bundles import loading
from core.formats.writing import to_json, to_yaml


class Command(commands.Command):
    help = "Print everything authored as one bundle."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("only", nargs="*", help="sections or items, such as tools or agents/weather")
        parser.add_argument("--json", action="store_true", help="JSON in place of YAML")

    def handle(self, only: list[str], **options: Any) -> None:
        bundle = loading.dump(only)
        text = to_json(bundle) if options["json"] else to_yaml(bundle)
        sys.stdout.buffer.write(text.encode())
