from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from agents import artifacts, runs
from core import commands, terminal
from core.runs import control
from core.runs.feed import Frame
from core.runs.kinds import page_of
from core.runs.models import Event, Run, Status


class Narrator:
    """Turns events into lines. A role that works alone is streamed; several are shown as each finishes."""

    def __init__(self) -> None:
        self.alone = True
        self.stream = ""

    def streams(self, frame: Frame) -> bool:
        return self.alone and frame["stream"] == self.stream

    def line(self, event: Event) -> str | None:
        data = event.data
        if event.kind == "round_start":
            self.alone = len(data["roles"]) == 1
            return f"\n=== Round {data['round']}: {', '.join(data['roles'])} ==="
        if event.kind == "action_executing" and self.alone:
            self.stream = data["stream"]
            return _heading(data)
        if event.kind == "action_complete" and "text" in data:
            return self._completed(data)
        if event.kind == "status" and data["status"] == Status.PAUSED:
            return f"\n{data['message'] or 'The run was paused.'}"
        if event.kind == "tool_call":
            return terminal.plainly(event)
        return None

    def _completed(self, data: dict[str, Any]) -> str:
        lines = [data["text"]]
        if not self.alone:
            lines.insert(0, _heading(data))
        if data["cause_by"] != data["action"]:
            lines.append(f"→ {data['cause_by']}")
        if data.get("truncated"):
            lines.append("(cut off at the length limit)")
        return "\n".join(lines)


def _heading(data: dict[str, Any]) -> str:
    return f"\n--- {data['name']}: {data['action']} ---"


def save(run: Run, folder: Path) -> None:
    for name, row in artifacts.newest(run).items():
        path = folder / name
        if not path.resolve().is_relative_to(folder.resolve()):
            raise CommandError(f"{path} is a link out of {folder}, so it was not written.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(row.content.encode())


class Command(commands.Command):
    help = "Set a team to work on an idea, and watch it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("team", metavar="TEAM", help="its slug")
        parser.add_argument("idea", metavar="IDEA", nargs="+")
        parser.add_argument("--rounds", type=int, help="the most rounds to play")
        parser.add_argument("--tokens", type=int, help="a budget in tokens")
        parser.add_argument("--cost", type=float, help="a budget in money")
        parser.add_argument("--out", type=Path, metavar="FOLDER", help="write the artifacts there")

    def handle(
        self, team: str, idea: list[str], rounds: int | None, out: Path | None, **options: Any
    ) -> None:
        budget = {name: options[name] for name in ("tokens", "cost") if options[name] is not None}
        launch = runs.launch(team, {"idea": " ".join(idea), "rounds": rounds, "budget": budget})
        narrator = Narrator()
        run = terminal.follow(
            control.start(launch, owner="terminal"), narrator.line, streams=narrator.streams
        )
        self.report(run)
        try:
            if out:
                save(run, out)
        except OSError as error:
            raise CommandError(f"The files could not be written to {out}: {error.strerror}.") from None
        if run.status != Status.SUCCEEDED:
            raise CommandError(run.error or f"The run is {run.status}.")

    def report(self, run: Run) -> None:
        cost = "unknown" if run.cost is None else f"{run.cost:.4f}"
        lines = [f"\n{run.status}: {run.llm_calls} model calls, {run.total_tokens:,} tokens, cost {cost}"]
        if run.cost is None and run.budget_cost is not None:
            lines.append("The model has no prices, so the cost budget could not be applied. Use --tokens.")
        result = run.result or {}
        if "note" in result:
            lines.append(result["note"])
        lines += [f"  {file.path} (version {file.version})" for file in artifacts.listing(run)]
        lines += [
            f"Problem in {problem['path']}: {problem['message']}" for problem in result.get("problems", [])
        ]
        self.stdout.write("\n".join([*lines, f"Its page: {page_of(run)}"]))
