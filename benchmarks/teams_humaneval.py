"""HumanEval problems that pass their hidden tests after one call, and after a team has run their examples and repaired.

python -m benchmarks.teams_humaneval HumanEval.jsonl.gz --url URL --model NAME --record FILE [--count 30] [--minutes N]

Both figures come from the same run: the one call is the team's first. Problems in the record are not run again.
"""

import argparse
import gzip
import json
import random
import tempfile
import time
from pathlib import Path
from typing import Any

from django.conf import settings

from agents.rules.files.extraction import one_file
from tests.agents.teams import causes, start
from tests.support.deployments import Deployment
from tests.support.standalone import start_django

Problem = dict[str, str]


def sample(path: Path, count: int) -> list[Problem]:
    """Of the problems whose docstrings give their examples after `>>>`."""
    with gzip.open(path, "rt") as lines:
        problems = [problem for problem in map(json.loads, lines) if ">>>" in problem["prompt"]]
    return random.Random(0).sample(problems, count)


def passes(problem: Problem, solution: str) -> bool:
    from core import sandbox

    program = "\n".join([problem["prompt"], solution, problem["test"], f"check({problem['entry_point']})"])
    job = sandbox.Job(["python3", "check.py"], {"check.py": program}, sandbox.Limits(seconds=20))
    return sandbox.run(job).exit_code == 0


def attempt(site: Deployment, problem: Problem) -> dict[str, Any]:
    run = site.wait(start(site, problem["prompt"], "humaneval"), "succeeded", seconds=3600)
    calls = site.get(f"runs/{run['id']}/calls")["results"]
    first = next(call for call in calls if call["kind"] == "model" and call["status"] == "succeeded")
    first_reply = site.get(f"runs/{run['id']}/calls/{first['id']}")["response"]["text"]
    return {
        "task": problem["task_id"],
        "one_call": passes(problem, one_file("solution.py", first_reply)),
        "team": passes(problem, site.get(f"runs/{run['id']}/artifacts/solution.py")["content"]),
        "calls": run["usage"]["llm_calls"],
        "causes": causes(site, run["id"])[1:],
    }


def report(rows: list[dict[str, Any]]) -> None:
    def count(test: Any) -> int:
        return sum(1 for row in rows if test(row))

    print(f"Of {len(rows)}: {count(lambda row: row['one_call'])} pass after one call, ", end="")
    print(
        f"{count(lambda row: row['team'])} after the team, which made {sum(row['calls'] for row in rows)} calls"
    )
    print(f"Failed their examples at first: {count(lambda row: 'Failed' in row['causes'])}")
    print(f"Mended: {count(lambda row: row['team'] and not row['one_call'])}")
    print(f"Broken: {count(lambda row: row['one_call'] and not row['team'])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path)
    parser.add_argument("--url", required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--record", type=Path, required=True)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument(
        "--minutes", type=float, default=float("inf"), help="start no problem after this long"
    )
    options = parser.parse_args()
    start_django()
    settings.REPERTORY_SANDBOX = "bubblewrap"

    options.record.touch()
    rows = [json.loads(line) for line in options.record.read_text().splitlines()]
    done = {row["task"] for row in rows}
    deadline = time.monotonic() + options.minutes * 60
    with tempfile.TemporaryDirectory() as folder, Deployment(folder, REPERTORY_SANDBOX="bubblewrap") as site:
        site.env["REPERTORY_LEASE_SECONDS"] = "60"  # a local model can starve the heartbeat
        site.start().use_model(options.url, options.model)
        site.load(Path(__file__).with_suffix(".yaml").read_text())
        for problem in sample(options.problems, options.count):
            if problem["task_id"] not in done and time.monotonic() < deadline:
                rows.append(attempt(site, problem))
                options.record.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        site.log.unlink()
    report(rows)


if __name__ == "__main__":
    main()
