from typing import Any

from django.core.management import CommandError, CommandParser
from django.db.models import Q
from django.template.defaultfilters import pluralize

from core import commands
from core.access.models import SCOPES, ApiKey


class Command(commands.Command):
    help = "Create, list or revoke API keys."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["create", "list", "revoke"])
        parser.add_argument(
            "name", nargs="?", help="the key's name; to revoke, its first 12 characters work too"
        )
        parser.add_argument(
            "--scope", action="append", help=f"one or more of {', '.join(SCOPES)}; the default is all"
        )

    def handle(self, action: str, name: str | None, scope: list[str] | None, **options: Any) -> None:
        if action == "list":
            for key in ApiKey.objects.all():
                access = "revoked" if key.revoked else ",".join(key.scopes)
                self.stdout.write(f"{key.prefix}  {key.name}  {access}")
        elif not name or len(name) > 100:
            raise CommandError(f"Give a name of up to 100 characters: repertory apikey {action} NAME")
        elif action == "create":
            scopes = [each.strip() for given in scope or SCOPES for each in given.split(",")]
            if unknown := set(scopes) - set(SCOPES):
                raise CommandError(f"There is no scope '{min(unknown)}'. The scopes are {', '.join(SCOPES)}.")
            self.stdout.write(ApiKey.create(name, scopes))
        elif count := ApiKey.objects.filter(Q(name=name) | Q(prefix=name[:12])).update(revoked=True):
            self.stdout.write(f"Revoked {count} key{pluralize(count)}.")
        else:
            raise CommandError(f"There is no key named '{name}'.")
