"""How much longer than the model a turn takes, with many conversations open while teams and a world run.

python -m benchmarks.load [--conversations 200,300] [--workers 0,1,2] [--threads N] [--seconds N]
    [--checkout PATH]

Each conversation sends a message every 10 s, from a random start, to a scripted model that takes 1 s a call.
0 workers means the embedded server; otherwise PostgreSQL, Redis, one web process and that many workers.
"""

import argparse
import contextlib
import http.client
import itertools
import json
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.processes import cpu_seconds
from config.cli import allow_many_sockets
from tests.support import workload
from tests.support.deployments import ROOT, Deployment
from tests.support.programs import Postgres, Redis
from tests.support.scripted import Provider, Service
from tests.world.clients import Client

EVERY, MODEL_SECONDS, TEAM_EVERY = 10, 1.0, 2


@contextlib.contextmanager
def installation(workers: int, checkout: Path = ROOT, **env: str) -> Iterator[tuple[Deployment, Provider]]:
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context
        servers = (
            [enter(contextlib.closing(Postgres(durable=True))), enter(contextlib.closing(Redis()))]
            if workers
            else []
        )
        env = {"REPERTORY_LEASE_SECONDS": "15", "REPERTORY_RATE_LIMIT": "1000000", **env}
        site = enter(Deployment(enter(tempfile.TemporaryDirectory()), *servers, checkout=checkout, **env))
        for _ in range(workers):
            site.add_worker()
        workload.install(site.start(), provider := enter(Provider()), enter(Service()))
        yield site, provider


class Customer:
    """On the standard library's client, which leaves more of the processor to what is measured."""

    def __init__(self, site: Deployment) -> None:
        self.session = site.post("sessions", agent="desk")["id"]
        self.connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=120)
        self.headers = {"Authorization": f"Bearer {site.key}", "Content-Type": "application/json"}
        self.texts = itertools.cycle([workload.ORDERING, "No"])

    def turn(self) -> int:
        """Send the next message. Returns how many model calls its reply took."""
        body = json.dumps({"text": next(self.texts)})
        self.connection.request(
            "POST", f"/api/v1/sessions/{self.session}/messages", body.encode(), self.headers
        )
        reply = self.connection.getresponse()
        turn = json.load(reply)
        assert reply.status == 200, turn
        return turn["metadata"]["llm_calls"]

    def talk(self, first: float, until: float) -> list[tuple[float, int]]:
        """Time counts from when a message was due, so a slow reply cannot hide the delay of the next."""
        turns = []
        while (due := first + EVERY * len(turns)) < until:
            time.sleep(max(0, due - time.monotonic()))
            calls = self.turn()
            turns.append((time.monotonic() - due - calls * MODEL_SECONDS, calls))
        return turns


def start_teams(site: Deployment, until: float) -> list[str]:
    runs = []
    while time.monotonic() < until:
        runs.append(site.post("teams/trio/runs", idea="a report")["id"])
        time.sleep(TEAM_EVERY)
    return runs


def watch_world(site: Deployment, until: float) -> int:
    with Client(site) as client:
        client.play()
        while time.monotonic() < until:
            client.receive()
        client.pause()
    return client.ticks[-1] - client.ticks[0]


def measure(site: Deployment, count: int, seconds: float) -> str:
    customers, chance = [Customer(site) for _ in range(count)], random.Random(1)
    with ThreadPoolExecutor(count + 2) as pool:
        for _ in range(2):  # loads what is loaded on first use
            list(pool.map(Customer.turn, customers[:16]))
        site.wait(site.post("teams/trio/runs", idea="a report")["id"], "succeeded")
        began, used = time.monotonic() + 1, cpu_seconds(site.processes)
        teams, world = (pool.submit(work, site, began + seconds) for work in (start_teams, watch_world))
        talks = [
            pool.submit(each.talk, began + chance.uniform(0, EVERY), began + seconds) for each in customers
        ]
        extra, calls = zip(*(turn for talk in talks for turn in talk.result()), strict=True)
        cores = (cpu_seconds(site.processes) - used) / (time.monotonic() - began)
    for run in teams.result():
        site.wait(run, "succeeded")
    cuts = [cut * 1000 for cut in statistics.quantiles(extra, n=100)]
    return (
        f"{count:>4} conversations: p50 {cuts[49]:5.0f}  p95 {cuts[94]:5.0f}  p99 {cuts[98]:5.0f} ms above the model;"
        f" {len(extra)} turns of {statistics.mean(calls):.2f} calls, {len(teams.result())} teams,"
        f" {world.result()} ticks, {cores:.2f} cores"
    )


def numbers(text: str) -> list[int]:
    return [int(item) for item in text.split(",")]


def main(options: Any) -> None:
    allow_many_sockets()
    for workers in options.workers:
        with installation(workers, options.checkout, REPERTORY_CONCURRENCY=str(options.threads)) as (
            site,
            provider,
        ):
            provider.script = lambda request: workload.reply(request, delay=MODEL_SECONDS)
            site.post("worlds/default/settings", token_limit=10**9)
            for count in options.conversations:
                print(
                    f"{workers or 'embedded':>8} x {options.threads}",
                    measure(site, count, options.seconds),
                    flush=True,
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--conversations", type=numbers, default=[200])
    parser.add_argument("--workers", type=numbers, default=[0, 1, 2])
    parser.add_argument("--threads", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--checkout", type=Path, default=ROOT, help="measure another release, embedded")
    main(parser.parse_args())
