import json
import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings as project
from django.core.management import CommandError

from core import commands, terminal
from core.jsonutil import Schema, clean_text, dumps, shorten
from core.knowledge.reading import SUFFIXES, check_size
from core.runs import control
from core.runs.kinds import Launch
from core.runs.models import Event, Run, Status
from core.schema import parse
from orchestration import downloads, runs
from orchestration.files import TABLES, Upload
from orchestration.rules.files import is_file


class Command(commands.Command):
    help = "Plan and run a task, or run a saved workflow, showing each step. Exits 1 if it stops short."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("text", nargs="*", metavar="TEXT", help="the goal, in words")
        parser.add_argument("--workflow", metavar="SLUG", help="run this workflow instead")
        parser.add_argument(
            "--input",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="an input, or context; NAME=@PATH gives a file",
        )
        parser.add_argument("--tools", metavar="A,B", help="use only these tools")
        parser.add_argument("--tokens", type=int, help="pause after this many tokens")
        parser.add_argument(
            "--set", action="append", default=[], metavar="NAME=VALUE", help="override a setting"
        )
        parser.add_argument(
            "--approve", action="store_true", help="show each plan, and ask before running it"
        )
        parser.add_argument(
            "--output", type=Path, metavar="FOLDER", help="write the files that steps save there"
        )
        parser.add_argument("--json", action="store_true", help="print only the finished run, as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        run = control.start(_launch(options), owner="terminal")
        if options["json"]:
            run = terminal.follow(run, lambda event: None)
            self.stdout.write(json.dumps(control.describe(run), ensure_ascii=False, indent=2))
        else:
            run = terminal.follow(run, line_for)
        if options["output"]:
            _write_files(run, options["output"])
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
    settings = {name: _value(text) for name, text in _pairs(options["set"]).items()}
    if options["approve"]:
        settings["approve_plan"] = True
    terms = {
        "tools": [name.strip() for name in options["tools"].split(",")] if options["tools"] else None,
        "budget": {"tokens": options["tokens"]},
        "settings": settings,
    }
    given = _pairs(options["input"])
    if slug := options["workflow"]:
        schemas = runs.find_workflow(slug).inputs
        inputs = {name: _input(name, text, schemas.get(name, {})) for name, text in given.items()}
        return runs.workflow_task(parse(runs.WorkflowTask, terms | {"workflow": slug, "inputs": inputs}))
    # Context such as @ann is text unless it names a file, or is plainly meant to.
    files = {
        name: _upload(text) for name, text in given.items() if text.startswith("@") and _is_path(text[1:])
    }
    context = {name: _value(text) for name, text in given.items() if name not in files}
    goal = {"description": clean_text(" ".join(options["text"])), "context": context}
    return runs.free_task(parse(runs.FreeTask, terms | goal), files)


def _pairs(given: list[str]) -> dict[str, str]:
    if malformed := [pair for pair in given if "=" not in pair]:
        raise CommandError(f"Write '{malformed[0]}' as NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in given)


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _input(name: str, text: str, schema: Schema) -> Any:
    if not is_file(schema):
        return text if schema.get("type") == "string" else _value(text)
    if not text.startswith("@"):
        raise CommandError(f"'{name}' is a file. Write --input {name}=@PATH.")
    return _upload(text).plain()


def _is_path(text: str) -> bool:
    return "/" in text or text.lower().endswith((*SUFFIXES, *TABLES, ".json")) or os.path.isfile(text)  # noqa: PTH113


def _upload(text: str) -> Upload:
    path = Path(text[1:]).expanduser()
    try:
        check_size(path.stat().st_size, project.REPERTORY_MAX_DOCUMENT_BYTES)
        return Upload.of(path.name, path.read_bytes())
    except OSError as error:
        raise CommandError(f"Cannot read {path}: {error.strerror}.") from None


def _write_files(run: Run, folder: Path) -> None:
    result = run.result or {}
    try:
        for file in result.get("files", ()):
            folder.mkdir(parents=True, exist_ok=True)
            content = downloads.as_file(result["steps"][file["step"]], file["name"].rpartition(".")[2])
            (folder / file["name"]).write_bytes(content)
    except OSError as error:
        raise CommandError(f"Cannot write to {folder}: {error.strerror}.") from None


def line_for(event: Event) -> str | None:
    data = event.data
    match event.kind:
        case "selection":
            return f"Tools: {shorten(', '.join(data['tools']), 300)}"
        case "plan":
            lines = [f"Plan {data['version']}"]
            for step in data["steps"]:
                about = "(done)" if step["kept"] else step.get("description", "")
                lines.append(f"  {step['id']}: {step['tool']}  {about}".rstrip())
            return "\n".join(lines)
        case "step" if data["status"] == "passed_over":
            return f"- {data['step']}: passed over"
        case "tool_call":
            name = data["step"]
            if "item" in data:
                name += f", item {data['item'] + 1}"
            call = f"{name}: {data['tool_name']} {shorten(dumps(data['tool_params']), 120)}"
            if data["error"]:
                return f"✗ {call}: {data['error']}"
            return f"✓ {call} → {shorten(dumps(data['tool_result']), 200)}"
        case "reflection":
            return f"  Reflection: {data.get('root_cause') or ' '.join(data.get('root_causes', ()))} → {data['action']}"
        case "evaluation":
            return f"Evaluation: {data['score']}/100. {data['summary']}"
        case "notice" | "message":
            return data["text"]
    return None
