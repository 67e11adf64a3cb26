"""A round of parallel roles, the time that a cancel takes, and how storage grows with a run's length.

python -m benchmarks.teams [--fleet] [--only round,cancel,storage] [--peer PYTHON_WITH_LANGGRAPH]
"""

import argparse
import contextlib
import json
import random
import sqlite3
import statistics
import string
import subprocess
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from tests.agents.teams import IDEA, load, role, start
from tests.support.deployments import Deployment
from tests.support.programs import Postgres, Redis
from tests.support.scripted import Answer, Provider
from tests.support.waiting import eventually

ROLES, REPEATS, LENGTHS = 8, 10, (100, 1000)


@contextlib.contextmanager
def installation(provider: Provider, fleet: bool) -> Iterator[Deployment]:
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        programs = (lambda: Postgres(durable=True), Redis) if fleet else ()
        servers = [stack.enter_context(contextlib.closing(program())) for program in programs]
        site = stack.enter_context(Deployment(folder, *servers)).start()
        site.use_model(provider)
        yield site
        site.log.unlink()


def spread(seconds: list[float]) -> str:
    return f"median {statistics.median(seconds):.3f} s, worst {max(seconds):.3f} s"


def peer(python: str, *arguments: object) -> list[float]:
    script = Path(__file__).with_name("teams_langgraph.py")
    return json.loads(subprocess.check_output([python, "-P", str(script), *map(str, arguments)]))


def parallel_round(site: Deployment, provider: Provider, python: str | None) -> None:
    provider.script = Answer("The work is done.", delay=1)
    load(site, *(role(f"role{number}") for number in range(ROLES)))

    def once() -> float:
        """From just before the request that starts the run until its `round_end` reaches a client."""
        began = time.perf_counter()
        with site.socket(f"/ws/runs/{start(site)}") as socket:
            while json.loads(socket.recv(60))["kind"] != "round_end":
                pass
            return time.perf_counter() - began

    first, *rest = (once() for _ in range(REPEATS + 1))
    print(f"{ROLES} roles on a 1 s provider: {spread(rest)}; the first after start-up {first:.3f} s")
    if python:
        theirs = peer(python, "round", provider.url, ROLES, REPEATS)
        ratio = statistics.median(rest) / statistics.median(theirs)
        print(
            f"  LangGraph, called in its own process: {spread(theirs)}; ours takes {ratio:.2f} times as long"
        )


def cancel(site: Deployment, provider: Provider, python: str | None) -> None:
    provider.script = Answer("word " * 2000, pace=0.02)
    load(site, role("talker"))

    def once() -> float:
        """Until the call has ended and its text is stored."""
        run = start(site)
        with site.socket(f"/ws/runs/{run}?live=1") as socket:
            while json.loads(socket.recv(60))["type"] != "token":
                pass
        time.sleep(random.random() / 2)
        began = time.time()
        site.post(f"runs/{run}/cancel")
        [kept] = eventually(lambda: site.events(run, "message")[1:])
        assert kept["data"]["text"].startswith("word")
        return datetime.fromisoformat(kept["created_at"]).timestamp() - began

    print(f"Cancelling a streaming call: {spread([once() for _ in range(REPEATS)])}")


def packed_size(database: Path) -> int:
    """The bytes of a database, indexes included, without its free pages."""
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(sqlite3.connect(database)) as connection:
        connection.execute("VACUUM INTO ?", [f"{folder}/copy"])
        return Path(folder, "copy").stat().st_size


def storage(site: Deployment, provider: Provider, python: str | None) -> None:
    if site.postgres:
        return
    provider.script = lambda request: "".join(random.choices(string.ascii_letters, k=500))
    load(site, role("ping", [IDEA, "Pong"]), role("pong", "Ping"))
    database, sizes = next((site.folder / "data").glob("*.sqlite3")), []
    for length in LENGTHS:
        before, began = packed_size(database), time.perf_counter()
        run = site.wait(start(site, rounds=length), "paused", seconds=900)
        assert run["usage"]["llm_calls"] == length
        print(
            f"{length:,} rounds of one message: {(time.perf_counter() - began) / length * 1000:.0f} ms each"
        )
        sizes.append(packed_size(database) - before)
    rows = {"Repertory": sizes}
    for variant in ("default", "delta") if python else ():
        rows[f"LangGraph, {variant} channel"] = peer(python, variant, *LENGTHS)
    for name, (short, long) in rows.items():
        print(f"  {name}: {short / 1e6:.2f} MB, then {long / 1e6:.2f} MB: {long / short:.1f} times")


def main() -> None:
    measures = {"round": parallel_round, "cancel": cancel, "storage": storage}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--fleet", action="store_true", help="PostgreSQL, Redis and a worker; leaves out storage"
    )
    parser.add_argument("--only", default=",".join(measures))
    parser.add_argument("--peer", help="a Python with langgraph, langgraph-checkpoint-sqlite and openai")
    options = parser.parse_args()
    with Provider() as provider, installation(provider, options.fleet) as site:
        for name in options.only.split(","):
            measures[name](site, provider, options.peer)


if __name__ == "__main__":
    main()
