"""How fast workflows run, and what a crash in mid-call does, beside LangGraph.

python -m benchmarks.plans [--fleet] [--peer PYTHON_WITH_LANGGRAPH]

Both call the same HTTP service and store every step in a database. Our time runs from before the POST
to the last event on the run's socket; LangGraph's is its `invoke`, in its own process.
"""

import argparse
import contextlib
import json
import statistics
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from tests.support.deployments import Deployment
from tests.support.programs import Postgres, Redis
from tests.support.scripted import Answer, Service
from tests.support.waiting import eventually

ROUNDS = 5
REPEATS = 3


def chain(name, length, seconds):
    return [(f"{name}{n}", seconds, [f"{name}{n - 1}"] if n else []) for n in range(length)]


# Each step is its id, how long its tool takes, and the steps it comes after.
SHAPES = {
    "20 independent steps of 1 s": [(f"s{n}", 1, []) for n in range(20)],
    "A 1 s step beside a chain of five of 0.2 s": chain("slow", 1, 1) + chain("quick", 5, 0.2),
    "A chain of 50 instant steps": chain("s", 50, 0),
}


def load(site, address, shape):
    steps = [
        {"id": id, "tool": "work", "args": {"seconds": seconds}, "after": after}
        for id, seconds, after in shape
    ]
    tool = {"name": "work", "http": {"method": "POST", "url": address}}
    site.load({"tools": [tool], "workflows": [{"slug": "timed", "steps": steps}]})


def timed(site):
    began = time.perf_counter()
    with site.socket(f"/ws/runs/{site.post('tasks', workflow='timed')['id']}") as socket:
        for frame in map(json.loads, socket):
            if frame.get("kind") == "status" and frame["data"]["status"] in ("succeeded", "failed"):
                assert frame["data"]["status"] == "succeeded", frame
                return time.perf_counter() - began
    raise AssertionError("The socket closed early.")


def peer_command(python, database, address, shape, mode):
    return [
        python,
        Path(__file__).with_name("plans_langgraph.py"),
        database,
        address,
        json.dumps(shape),
        str(mode),
    ]


def speed(site, service, python, folder):
    address = service.on("/work", lambda request: Answer({}, delay=request.body["seconds"]))
    print(
        f"| Median (worst) of {ROUNDS * REPEATS}, seconds | Repertory | LangGraph | Ratio |\n| --- | --- | --- | --- |"
    )
    for number, (label, shape) in enumerate(SHAPES.items()):
        load(site, address, shape)
        timed(site)  # warms up
        rows = [[], []] if python else [[]]
        for round in range(ROUNDS):  # they take turns, so that both meet the same spells of the machine
            rows[0] += [timed(site) for _ in range(REPEATS)]
            if python:
                command = peer_command(python, f"{folder}/peer{number}-{round}", address, shape, REPEATS + 1)
                rows[1] += json.loads(subprocess.check_output(command))[1:]
        cells = [f"{statistics.median(row):.3f} ({max(row):.3f})" for row in rows]
        ratio = "- | -"
        if python:
            ratio = f"{statistics.median(rows[0]) / statistics.median(rows[1]):.2f}"
        print(f"| {label} | {' | '.join(cells)} | {ratio} |", flush=True)


def crash(site, service, python, folder):
    """Each is killed while its one call is with the service, and then goes on from its database."""
    released = threading.Event()
    shape = chain("charge", 1, 0)
    load(site, service.on("/ours", Answer({}, hold=released)), shape)
    run_id = site.post("tasks", workflow="timed")["id"]
    eventually(lambda: service.calls("/ours"))
    site.kill()
    if python:
        command = peer_command(
            python, f"{folder}/crash", service.on("/theirs", Answer({}, hold=released)), shape, 1
        )
        with subprocess.Popen(command) as process:
            eventually(lambda: service.calls("/theirs"))
            process.kill()
    released.set()
    status = site.start().wait(run_id, "waiting", "succeeded")["status"]
    print(
        f"\nAfter kill -9 in mid-call, Repertory made the call {len(service.calls('/ours'))} time(s), and is {status}."
    )
    if python:
        subprocess.run([*command[:-1], "resume"], check=True)
        print(f"LangGraph made it {len(service.calls('/theirs'))} time(s).")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--fleet", action="store_true", help="PostgreSQL, Redis and a worker process")
    parser.add_argument("--peer", help="a Python with langgraph and langgraph-checkpoint-sqlite")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        service = stack.enter_context(Service())
        servers = [
            stack.enter_context(contextlib.closing(each())) for each in (Postgres, Redis) if options.fleet
        ]
        site = stack.enter_context(Deployment(folder, *servers)).start()
        speed(site, service, options.peer, folder)
        crash(site, service, options.peer, folder)


if __name__ == "__main__":
    main()
