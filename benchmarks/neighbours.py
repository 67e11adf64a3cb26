"""What other people's heavy work does to a weather turn, on the embedded server with default settings.

python -m benchmarks.neighbours [tools] [models] [bundle] [--calls N] [--seconds N] [--checkout PATH]

tools, models: that many conversations each send a message at once, and wait for a call of at least that many seconds.
bundle: 70 agents with 10 journeys of 50 states each are previewed, loaded, and loaded again with every state changed.
"""

import argparse
import contextlib
import json
import multiprocessing
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path

from benchmarks.processes import megabytes
from benchmarks.weather import Asker
from config.cli import allow_many_sockets
from tests.support import workload
from tests.support.deployments import ROOT, Deployment
from tests.support.scripted import Answer, Provider, Request, Service
from tests.support.sites import ok

PAUSE_SECONDS = 0.2
GAUGE_SECONDS = 0.5
LONGEST_CALL_SECONDS = 28  # a tool call may take 30


def ask_until_stopped(port: int, key: str, stop: Connection) -> None:
    """In a process of its own, or the benchmark's thousands of threads would be timed with the server."""
    asker = Asker(port, key)
    sessions = [asker.open() for _ in range(100)]
    turns = []
    stop.send("ready")
    while not stop.poll(PAUSE_SECONDS):
        session = sessions.pop() if sessions else asker.open()
        turns.append((time.monotonic(), asker.ask(session)))
    stop.send(turns)


class Watcher:
    """Asks about the weather again and again, and reads the server's memory and connections."""

    def __init__(self, site: Deployment) -> None:
        self.site = site
        self.turns: list[tuple[float, float]] = []  # when each began, and its seconds
        self.megabytes = 0.0
        self.connections = 0
        with self.watching():
            time.sleep(25 * PAUSE_SECONDS)
        self.usual = statistics.median(seconds for _, seconds in self.turns[5:])

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        done = threading.Event()

        def gauge() -> None:
            while not done.wait(GAUGE_SECONDS):
                self.megabytes = max(self.megabytes, megabytes(self.site.web))
                self.connections = max(self.connections, sqlite_connections(self.site))

        ours, theirs = multiprocessing.Pipe()
        arguments = (self.site.port, self.site.key, theirs)
        multiprocessing.get_context("spawn").Process(target=ask_until_stopped, args=arguments).start()
        theirs.close()
        ours.recv()
        with ThreadPoolExecutor(1) as pool:
            gauging = pool.submit(gauge)
            try:
                yield
            finally:
                done.set()
                ours.send("stop")
            gauging.result()
        self.turns = ours.recv()

    def report(self, since: float = 0, until: float = float("inf")) -> str:
        times = [seconds * 1000 for began, seconds in self.turns if since <= began <= until]
        if not times:
            return "no turn began"
        median = statistics.median(times)
        ratio = median / (self.usual * 1000)
        p95 = sorted(times)[len(times) * 95 // 100]
        return (
            f"median {median:.0f} ms ({ratio:.1f} times the usual), p95 {p95:.0f} ms, "
            f"worst {max(times):.0f} ms of {len(times)} turns"
        )


def sqlite_connections(site: Deployment) -> int:
    """Each keeps the log open."""
    count = 0
    for descriptor in Path(f"/proc/{site.web.pid}/fd").iterdir():
        with contextlib.suppress(OSError):
            count += descriptor.readlink().name.endswith("-wal")
    return count


class SlowCalls:
    """Answers each call once it has waited its seconds, and all have been in flight together for half as long."""

    def __init__(self, kind: str, count: int, seconds: float) -> None:
        self.kind = kind
        self.count = count
        self.seconds = seconds
        self.arrivals: list[float] = []
        self.answers: list[float] = []
        self.all_arrived = threading.Event()

    def answer(self, request: Request) -> Answer:
        arrived = time.monotonic()
        self.arrivals.append(arrived)
        if len(self.arrivals) >= self.count:
            self.all_arrived.set()
        self.all_arrived.wait(LONGEST_CALL_SECONDS)
        due = max(arrived + self.seconds, self.arrivals[-1] + self.seconds / 2)
        time.sleep(max(0, min(due, arrived + LONGEST_CALL_SECONDS) - time.monotonic()))
        self.answers.append(time.monotonic())
        return Answer({}) if self.kind == "tools" else workload.reply(request)

    def in_flight(self, moment: float) -> int:
        return sum(at <= moment for at in self.arrivals) - sum(at <= moment for at in self.answers)


def load_slow_agent(site: Deployment, calls: SlowCalls, service: Service, provider: Provider) -> None:
    states: dict[str, dict] = {"start": {"tool": "slow", "next": "done"}, "done": {"reply": "Done."}}
    agent: dict[str, object] = {"slug": "slow"}
    if calls.kind == "models":
        provider.script = calls.answer
        site.use_model(provider, default_for="")
        states = {"start": {"say": "Say that it is done", "reply": "Done."}}
        agent["models"] = {"writing": "scripted"}
    agent["journeys"] = [{"slug": "go", "examples": ["go"], "states": states}]
    tool = {"name": "slow", "http": {"url": service.on("/", calls.answer)}}
    site.load({"tools": [tool], "agents": [agent]})


def slow_calls(site: Deployment, calls: SlowCalls) -> None:
    def converse(session: str) -> bool:
        """Whether the reply came within the request."""
        asker = Asker(site.port, site.key)
        with contextlib.closing(asker.connection):
            return "message" in asker.post(f"sessions/{session}/messages?wait=110", text="go")

    with Service() as service, Provider() as provider, ThreadPoolExecutor(calls.count) as customers:
        load_slow_agent(site, calls, service, provider)
        watcher = Watcher(site)
        sessions = [site.post("sessions", agent="slow")["id"] for _ in range(calls.count)]
        with watcher.watching():
            began = time.monotonic()
            answered = sum(customers.map(converse, sessions))
            took = time.monotonic() - began
    last_sent = max(calls.arrivals)
    first_answer = min(calls.answers)
    most = max(map(calls.in_flight, calls.arrivals))
    print(
        f"{calls.count} conversations, {len(calls.arrivals)} calls of {calls.kind} of {calls.seconds:g} s or more"
    )
    print(f"  all sent after {last_sent - began:.1f} s; {most} in flight at once")
    print(f"  {answered} answered after {took:.1f} s")
    print(f"  at most {watcher.megabytes:.0f} MB and {watcher.connections} database connections")
    print(f"  a weather turn usually: {watcher.usual * 1000:.0f} ms")
    print(f"  while they all wait: {watcher.report(last_sent, first_answer)}")
    print(f"  from the first message to the last reply: {watcher.report()}", flush=True)


def large_bundle(words: str) -> bytes:
    states = {f"s{n}": {"reply": f"{words} {n} of this journey.", "next": f"s{n + 1}"} for n in range(1, 49)}
    states = {"start": {"next": "s1"}, **states, "s49": {"reply": "That is all."}}
    journeys = [{"slug": f"j{n}", "examples": [f"topic {n}"], "states": states} for n in range(10)]
    agents = [{"slug": f"a{n}", "journeys": journeys} for n in range(70)]
    return json.dumps({"format": 1, "agents": agents}).encode()


def bundle(site: Deployment) -> None:
    watcher = Watcher(site)
    first = large_bundle("This is the step number")
    second = large_bundle("Here we are at the step")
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
            time.sleep(3)  # whatever the server has to clear up afterwards counts too
        print(f"  {label}, {took:.1f} s: {watcher.report()}", flush=True)


def main(options: argparse.Namespace) -> None:
    allow_many_sockets()
    trials: dict[str, Callable[[Deployment], None]] = {
        "tools": lambda site: slow_calls(site, SlowCalls("tools", options.calls, options.seconds)),
        "models": lambda site: slow_calls(site, SlowCalls("models", options.calls, options.seconds)),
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
