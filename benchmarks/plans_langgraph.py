"""LangGraph's side of `benchmarks.plans`, which runs it with another Python: a node for each step."""

import functools
import json
import operator
import sys
import time
import urllib.request
from typing import Annotated, TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class State(TypedDict):
    steps: Annotated[dict, operator.or_]


def work(address, id, seconds, state):
    with DIRECT.open(address, json.dumps({"seconds": seconds}).encode()) as reply:
        return {"steps": {id: json.load(reply)}}


def main(database, address, shape, mode):
    graph = StateGraph(State)
    for id, seconds, after in json.loads(shape):
        graph.add_node(id, functools.partial(work, address, id, seconds))
        graph.add_edge(after or START, id)
    with SqliteSaver.from_conn_string(database) as checkpoints:
        compiled, times = graph.compile(checkpoints), []
        for number, start in enumerate([None] if mode == "resume" else [{"steps": {}}] * int(mode)):
            began, config = (
                time.perf_counter(),
                {"thread_id": number, "recursion_limit": 1000, "max_concurrency": 32},
            )
            compiled.invoke(start, config, durability="sync")
            times.append(time.perf_counter() - began)
    if mode != "resume":
        print(json.dumps(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
