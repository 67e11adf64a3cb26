"""The cost of a durable step that does nothing, beside LangGraph and DBOS on the same PostgreSQL.

python -m benchmarks.step [--steps N] [--rounds N]      (needs the `peers` extra)

Each contender counts to N in one run, committing after every step, in a process of its own.
"""

import argparse
import functools
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import closing
from importlib.metadata import version
from typing import Any, TypedDict

from tests.support.deployments import environment
from tests.support.programs import Postgres, Redis

Counter = Callable[[int], int]


def repertory(emit: bool = False) -> Counter:
    import django

    django.setup()
    from config import database
    from config.celery import start_embedded_worker
    from core.runs import control, kinds
    from core.runs.models import Run

    def step(step: Any) -> None:
        step.state["n"] += 1
        if emit:
            step.emit("message", {"n": step.state["n"]})
        step.wake_in(0) if step.state["n"] < step.state["goal"] else step.succeed(step.state["n"])

    def count(goal: int) -> int:
        run = control.start(kinds.Launch("count", state={"n": 0, "goal": goal}))
        while not (result := Run.objects.values_list("result", flat=True).get(id=run.id)):
            time.sleep(0.02)
        return result

    kinds.register(kinds.Kind("count", "Count", step))
    database.prepare(migrate=True)
    start_embedded_worker()  # with REDIS_URL set, it takes its tasks from Redis
    return count


def langgraph() -> Counter:
    import psycopg
    from langgraph.checkpoint.postgres import PostgresSaver
    from langgraph.graph import END, START, StateGraph

    class State(TypedDict):
        n: int
        goal: int

    saver = PostgresSaver(psycopg.connect(os.environ["DATABASE_URL"], autocommit=True, prepare_threshold=0))
    saver.setup()
    builder = StateGraph(State).add_node("add", lambda state: {"n": state["n"] + 1}).add_edge(START, "add")
    builder.add_conditional_edges("add", lambda state: "add" if state["n"] < state["goal"] else END)
    graph = builder.compile(checkpointer=saver)

    def count(goal: int) -> int:
        options = {"configurable": {"thread_id": str(uuid.uuid4())}, "recursion_limit": goal + 10}
        return graph.invoke({"n": 0, "goal": goal}, options, durability="sync")["n"]

    return count


def dbos() -> Counter:
    from dbos import DBOS

    address = os.environ["DATABASE_URL"].replace("postgres://", "postgresql://")
    DBOS(config={"name": "count", "system_database_url": address, "log_level": "ERROR"})

    @DBOS.step()
    def add(n: int) -> int:
        return n + 1

    @DBOS.workflow()
    def count(goal: int) -> int:
        n = 0
        while n < goal:
            n = add(n)
        return n

    DBOS.launch()
    return count


CONTENDERS: dict[str, Callable[[], Counter]] = {
    "Repertory": repertory,
    "Repertory, an event a step": functools.partial(repertory, emit=True),
    "LangGraph": langgraph,
    "DBOS": dbos,
}


def measure(name: str, steps: int) -> None:
    count = CONTENDERS[name]()
    count(50)
    began, used = time.perf_counter(), time.process_time()
    assert count(steps) == steps
    print(
        (time.perf_counter() - began) * 1000 / steps, (time.process_time() - used) * 1000 / steps, flush=True
    )
    os._exit(0)


def compare(steps: int, rounds: int) -> None:
    taken: dict[str, list[list[float]]] = {name: [] for name in CONTENDERS}
    with (
        closing(Postgres(durable=True)) as postgres,
        closing(Redis()) as redis,
        tempfile.TemporaryDirectory() as data,
    ):
        databases = {name: postgres.url(postgres.create()) for name in CONTENDERS}
        for name in list(CONTENDERS) * rounds:
            env = environment(
                data, DATABASE_URL=databases[name], REDIS_URL=redis.url, REPERTORY_LEASE_SECONDS="15"
            )
            command = [sys.executable, "-m", "benchmarks.step", "--steps", str(steps), "--only", name]
            output = subprocess.check_output(command, env=env | {"DJANGO_SETTINGS_MODULE": "config.settings"})
            taken[name].append([float(figure) for figure in output.split()[-2:]])
    print(
        f"LangGraph {version('langgraph')}, DBOS {version('dbos')}; median of {rounds} runs of {steps} steps"
    )
    medians = {
        name: [statistics.median(column) for column in zip(*runs, strict=True)]
        for name, runs in taken.items()
    }
    for name, (wall, cpu) in medians.items():
        ratios = f"{wall / medians['LangGraph'][0]:.2f} of LangGraph, {wall / medians['DBOS'][0]:.2f} of DBOS"
        print(f"{name:<28}{wall:6.2f} ms a step ({cpu:.2f} ms CPU)   {ratios}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=CONTENDERS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    measure(options.only, options.steps) if options.only else compare(options.steps, options.rounds)
