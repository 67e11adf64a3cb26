"""What other people's heavy work does to a weather turn, on the embedded server with default settings.

python -m benchmarks.neighbours [tools] [models] [bundle] [--calls N] [--seconds N] [--checkout PATH]

tools, models: that many conversations each send a message at once, and wait for a call that takes that many seconds.
bundle: 70 agents with 10 journeys of 50 states each are previewed, loaded, and loaded again with every state changed.
"""

import argparse
import contextlib
import json
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.processes import megabytes
from benchmarks.weather import Asker
from config.cli import allow_many_sockets
from tests.support import workload
from tests.support.deployments import ROOT, Deployment
from tests.support.scripted import Answer, Provider, Request, Service
from tests.support.sites import ok

PAUSE_SECONDS = 0.2


class Watcher:
    """Asks about the weather again and again, and reads the server's memory and connections."""

    def __init__(self, site: Deployment) -> None:
        self.site = site
        self.asker = Asker(site)
        self.turns: list[tuple[float, float]] = []  # when each began, and its seconds
        self.megabytes = 0.0
        self.connections: list[tuple[float, int]] = []
        self.usual = statistics.median([self.ask() for _ in range(20)][5:])

    def ask(self) -> float:
        session = self.asker.open()
        time.sleep(PAUSE_SECONDS)
        return self.asker.ask(session)

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        done = threading.Event()
        sessions = [self.asker.open() for _ in range(300)]

        def watch() -> None:
            while not done.wait(PAUSE_SECONDS):
                session = sessions.pop() if sessions else self.asker.open()
                self.turns.append((time.monotonic(), self.asker.ask(session)))
                self.megabytes = max(self.megabytes, megabytes(self.site.web))
                self.connections.append((time.monotonic(), sqlite_connections(self.site)))

        self.turns.clear()
        with ThreadPoolExecutor(1) as pool:
            watching = pool.submit(watch)
            try:
                yield
            finally:
                done.set()
            watching.result()

    def report(self, since: float = 0, until: float = float("inf")) -> str:
        times = [seconds * 1000 for began, seconds in self.turns if since <= began <= until]
        if not times:
            return "no turn began"
        return f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms of {len(times)} turns"


def sqlite_connections(site: Deployment) -> int:
    """Each keeps the log open."""
    count = 0
    for descriptor in Path(f"/proc/{site.web.pid}/fd").iterdir():
        with contextlib.suppress(OSError):
            count += descriptor.readlink().name.endswith("-wal")
    return count


def slow_calls(site: Deployment, kind: str, count: int, seconds: float) -> None:
    arrivals: list[float] = []

    def slowly(request: Request) -> Answer:
        arrivals.append(time.monotonic())
        return Answer({}, delay=seconds) if kind == "tools" else workload.reply(request, delay=seconds)

    def converse(session: str) -> None:
        asker = Asker(site)
        assert asker.post(f"sessions/{session}/messages?wait=110", text="go")["message"]
        asker.connection.close()

    with Service() as service, Provider() as provider, ThreadPoolExecutor(count) as customers:
        states: dict[str, dict] = {"start": {"tool": "slow", "next": "done"}, "done": {"reply": "Done."}}
        agent: dict[str, object] = {"slug": "slow"}
        if kind == "models":
            provider.script = slowly
            site.use_model(provider, default_for="")
            states = {"start": {"say": "Say that it is done", "reply": "Done."}}
            agent["model"] = "scripted"
        agent["journeys"] = [{"slug": "go", "examples": ["go"], "states": states}]
        site.load({"tools": [{"name": "slow", "http": {"url": service.on("/", slowly)}}], "agents": [agent]})
        watcher = Watcher(site)
        sessions = [watcher.asker.post("sessions", agent="slow")["id"] for _ in range(count)]
        with watcher.watching():
            began = time.monotonic()
            list(customers.map(converse, sessions))
            took = time.monotonic() - began
    most = max(sum(at <= other < at + seconds for other in arrivals) for at in arrivals)
    sent, first_end = max(arrivals), min(arrivals) + seconds
    print(f"{count} conversations, {len(arrivals)} calls of {kind} that take {seconds:g} s")
    print(f"  all sent after {sent - began:.1f} s, {most} in flight at once, all answered after {took:.1f} s")
    connections = [number for _, number in watcher.connections]
    print(f"  at most {watcher.megabytes:.0f} MB; connections: at most {max(connections)}")
    print(f"  a weather turn usually: {watcher.usual * 1000:.0f} ms")
    print(f"  while they all wait: {watcher.report(sent, first_end)}")
    print(f"  from the first message to the last reply: {watcher.report()}", flush=True)


def large_bundle(words: str) -> bytes:
    states = {f"s{n}": {"reply": f"{words} {n} of this journey.", "next": f"s{n + 1}"} for n in range(1, 49)}
    states = {"start": {"next": "s1"}, **states, "s49": {"reply": "That is all."}}
    journeys = [{"slug": f"j{n}", "examples": [f"topic {n}"], "states": states} for n in range(10)]
    agents = [{"slug": f"a{n}", "journeys": journeys} for n in range(70)]
    return json.dumps({"format": 1, "agents": agents}).encode()


def bundle(site: Deployment) -> None:
    watcher = Watcher(site)
    first, second = large_bundle("This is the step number"), large_bundle("Here we are at the step")
    print(
        f"A bundle of {len(first) / 1e6:.1f} MB; a weather turn usually takes {watcher.usual * 1000:.0f} ms"
    )
    for label, path, content in (
        ("preview", "bundles?dry_run=1", first),
        ("load", "bundles", first),
        ("change", "bundles", second),
    ):
        with watcher.watching():
            began = time.monotonic()
            ok(site.api.post(path, content=content, timeout=600))
            took = time.monotonic() - began
        print(f"  {label}, {took:.1f} s: {watcher.report()}", flush=True)


def main(options: argparse.Namespace) -> None:
    allow_many_sockets()
    trials: dict[str, Callable[[Deployment], None]] = {
        "tools": lambda site: slow_calls(site, "tools", options.calls, options.seconds),
        "models": lambda site: slow_calls(site, "models", options.calls, options.seconds),
        "bundle": bundle,
    }
    settings = {"REPERTORY_EMBEDDINGS": "1", "REPERTORY_LEASE_SECONDS": "15"}
    for name in options.trials or trials:
        with (
            tempfile.TemporaryDirectory() as folder,
            Deployment(folder, checkout=options.checkout, **settings) as site,
        ):
            trials[name](site.start())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("trials", nargs="*")
    parser.add_argument("--calls", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--checkout", default=ROOT, help="measure another release")
    main(parser.parse_args())
