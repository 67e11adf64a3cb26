import contextlib
import sys
from typing import Any

from django.core.management import CommandParser

from core import commands, terminal
from core.api.params import Message
from core.errors import Invalid
from core.jsonutil import clean_text
from core.runs.models import Event, Run
from core.schema import Shape, parse
from journeys import runs, turn_events


class Typed(Shape):
    message: Message


def _show(event: Event) -> str | None:
    if event.kind == "status" and event.data.get("status") == "error":
        print(f"({event.data['error']})", file=sys.stderr)
    if event.kind != "message" or event.source == "customer":
        return None
    buttons = "  ".join(f"[{choice['label']}]" for choice in event.data.get("choices", []))
    sources = [
        f"Source: {each['title']} {each['url'] or ''}".strip() for each in event.data.get("sources", [])
    ]
    return "\n".join([event.data["text"], *sources, buttons]).strip()


class Command(commands.Command):
    help = "Talk to an agent."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("agent", help="its slug, such as weather")
        parser.add_argument("--customer", default="", help="whose variables to use")

    def handle(self, agent: str, customer: str, **options: Any) -> None:
        run = runs.start(agent, customer=customer, owner="terminal")
        if sys.stdin.isatty():
            print("Type a message, or a button's label. Ctrl-D ends the chat.", file=sys.stderr)
        if greeting := runs.greeting(run):
            self.stdout.write(greeting)
        self.offset = 0
        with contextlib.suppress(EOFError):
            while not run.finished:
                if text := input("> " if sys.stdin.isatty() else "").strip():
                    self.exchange(run, text)

    def exchange(self, run: Run, text: str) -> None:
        try:
            sent = runs.send(run.id, parse(Typed, {"message": clean_text(text)}).message)
        except Invalid as invalid:
            return self.stderr.write(invalid.message)

        def closes(event: Event) -> bool:
            self.offset = event.offset + 1
            return turn_events.ends_turn(event, sent.id)

        terminal.follow(run, _show, self.offset, closes)
