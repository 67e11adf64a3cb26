import json
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from core import commands, terminal
from core.jsonutil import clean_text, dumps, shorten
from core.runs import control
from core.runs.kinds import Launch
from core.runs.models import Event, Status
from core.schema import parse
from orchestration import runs


class Command(commands.Command):
    help = "Plan and run a task, or run a saved workflow, showing each step. Exits 1 if it stops short."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("text", nargs="*", metavar="TEXT", help="the goal, in words")
        parser.add_argument("--workflow", metavar="SLUG", help="run this workflow instead")
        parser.add_argument(
            "--input", action="append", default=[], metavar="NAME=VALUE", help="an input, or context"
        )
        parser.add_argument("--tools", metavar="A,B", help="use only these tools")
        parser.add_argument("--tokens", type=int, help="pause after this many tokens")
        parser.add_argument(
            "--set", action="append", default=[], metavar="NAME=VALUE", help="override a setting"
        )
        parser.add_argument(
            "--approve", action="store_true", help="show each plan, and ask before running it"
        )
        parser.add_argument("--json", action="store_true", help="print only the finished run, as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        run = control.start(_launch(options), owner="terminal")
        run = terminal.follow(run, (lambda event: None) if options["json"] else line_for)
        if options["json"]:
            self.stdout.write(json.dumps(control.describe(run), ensure_ascii=False, indent=2))
        if not run.finished:
            why = f" ({run.reason})" if run.reason else ""
            raise CommandError(
                f"The task is {run.status}{why}. It can go on from /tasks/{run.id}/ on the server."
            )
        if run.status != Status.SUCCEEDED:
            raise CommandError(run.error or f"The task was {run.status}.")


def _launch(options: dict[str, Any]) -> Launch:
    if bool(options["text"]) == bool(options["workflow"]):
        raise CommandError("Give a task in words, or --workflow SLUG.")
    terms = {
        "tools": [name.strip() for name in options["tools"].split(",")] if options["tools"] else None,
        "budget": {"tokens": options["tokens"]},
        "settings": _pairs(options["set"]) | ({"approve_plan": True} if options["approve"] else {}),
    }
    if slug := options["workflow"]:
        schemas = runs.find_workflow(slug).inputs
        inputs = _pairs(options["input"], [name for name in schemas if schemas[name].get("type") == "string"])
        return runs.workflow_task(parse(runs.WorkflowTask, terms | {"workflow": slug, "inputs": inputs}))
    goal = {"description": clean_text(" ".join(options["text"])), "context": _pairs(options["input"])}
    return runs.free_task(parse(runs.FreeTask, terms | goal))


def _pairs(given: list[str], texts: Any = ()) -> dict[str, Any]:
    """Values are read as JSON where they can be, except those named in `texts`."""
    found = {}
    for pair in given:
        name, equals, value = pair.partition("=")
        if not equals:
            raise CommandError(f"Write '{pair}' as NAME=VALUE.")
        try:
            found[name] = value if name in texts else json.loads(value)
        except ValueError:
            found[name] = value
    return found


def line_for(event: Event) -> str | None:
    data = event.data
    match event.kind:
        case "selection":
            return f"Tools: {shorten(', '.join(data['tools']), 300)}"
        case "plan":
            steps = (
                f"  {s['id']}: {s['tool']}  {'(done)' if s['kept'] else s.get('description', '')}"
                for s in data["steps"]
            )
            return "\n".join([f"Plan {data['version']}", *map(str.rstrip, steps)])
        case "tool_call":
            call = f"{data['step']}: {data['tool_name']} {shorten(dumps(data['tool_params']), 120)}"
            return (
                f"✗ {call}: {data['error']}"
                if data["error"]
                else f"✓ {call} → {shorten(dumps(data['tool_result']), 200)}"
            )
        case "reflection":
            return f"  Reflection: {data.get('root_cause') or ' '.join(data.get('root_causes', ()))} → {data['action']}"
        case "evaluation":
            return f"Evaluation: {data['score']}/100. {data['summary']}"
    return data["text"] if event.kind in ("notice", "message") else None
