"""Kills whatever executes a batch of team runs, at random moments, and compares them with an undisturbed run.

python -m benchmarks.teams_crashes [--fleet] [--kills N] [--seed N]
"""

import argparse
import random
import re
import sys
import time
from collections import Counter
from typing import Any

from benchmarks.teams import installation
from tests.agents.teams import IDEA, action, asker, load, messages, role, start
from tests.support.deployments import Deployment
from tests.support.scripted import Answer, Provider, Request

ROUTES = [
    {"cause_by": "Approved", "when": "good"},
    {"cause_by": "Revise", "when": "bad", "send_to": ["writer"]},
]
MOST_AT_ONCE = 3  # calls of one run


def step(name: str, **more: Any) -> dict[str, Any]:
    return action(name, prompt=f"<{name}> round {{{{ round }}}} of {{{{ idea }}}}: {{{{ context }}}}", **more)


def answer(request: Request) -> Answer:
    round = int(re.findall(r"round (\d+)", request.prompt)[0])
    verdict = {"comments": f"read in {round}", "decision": "Revise" if round < 5 else "Approved"}
    content = verdict if asker(request) == "Review" else f"{asker(request)} wrote this in {round}"
    return Answer(content, delay=random.random() * 0.2, pace=0.01)


def outcome(site: Deployment, run: str) -> tuple[Any, ...]:
    site.wait(run, "succeeded", seconds=120)
    return messages(site, run)[1:], site.get(f"runs/{run}/artifacts"), site.run(run)["usage"]["llm_calls"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--fleet", action="store_true")
    parser.add_argument("--kills", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    moments = random.Random(options.seed)
    with Provider() as provider, installation(provider, options.fleet) as site:
        provider.script = answer
        researchers = [
            role(slug, IDEA, step(f"{slug}1"), step(f"{slug}2"), mode="by_order") for slug in "ABC"
        ]
        writer = role("writer", ["A2", "B2", "C2"], step("Write", file="text.md"), wait_for="all")
        load(site, *researchers, writer, role("reviewer", "Write", step("Review", routes=ROUTES)), rounds=20)
        expected = outcome(site, start(site, "the undisturbed run"))
        runs, differing, most = 0, 0, 0
        for kill in range(options.kills):
            provider.requests.clear()
            batch = []
            for number in range(5):  # staggered, so that one kill finds them at five different points
                batch.append(start(site, f"run-{kill}-{number}"))
                time.sleep(moments.random() * 0.4)
            site.kill()
            asked = len(provider.requests)
            site.start()
            runs, differing = (
                runs + len(batch),
                differing + sum(outcome(site, run) != expected for run in batch),
            )
            calls = Counter(re.findall(r"run-\d+-\d+", request.prompt)[0] for request in provider.requests)
            repeats = sorted(count - expected[-1] for count in calls.values())
            most = max(most, *repeats)
            print(f"Kill {kill + 1}, after {asked} calls: repeated in each run: {repeats}", flush=True)
    print(f"{differing} of {runs} runs differ in messages, artifacts or calls paid for.")
    print(f"No run repeated more than {most} calls; a run has at most {MOST_AT_ONCE} in flight.")
    sys.exit(bool(differing or most > MOST_AT_ONCE))


if __name__ == "__main__":
    main()
