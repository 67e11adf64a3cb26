from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError, CommandParser

from core import commands
from core.access import signin
from core.models import Setting


class Command(commands.Command):
    help = "Print a new one-time sign-in link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", nargs="?", help="the default is the owner")

    def handle(self, username: str | None, **options: Any) -> None:
        if username:
            user = User.objects.filter(username=username, is_active=True).first()
        else:
            user = signin.owner()
        if user is None:
            raise CommandError(f"There is no active user named '{username}'.")
        site = settings.REPERTORY_PUBLIC_URL or Setting.get("address", "http://127.0.0.1:8000")
        self.stdout.write(signin.link_for(user, site))
