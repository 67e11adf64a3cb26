"""LangGraph's side of `benchmarks.teams`, which runs it with another Python. Prints a JSON list."""

import contextlib
import json
import operator
import random
import sqlite3
import string
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypedDict

from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from openai import OpenAI


class Default(TypedDict):
    messages: Annotated[list, operator.add]


class Delta(TypedDict):
    messages: Annotated[list, DeltaChannel(lambda state, writes: [*state, *(m for w in writes for m in w)])]


@contextlib.contextmanager
def saver() -> Iterator[SqliteSaver]:
    with tempfile.TemporaryDirectory() as folder, SqliteSaver.from_conn_string(f"{folder}/db") as checkpoints:
        checkpoints.setup()
        yield checkpoints


def packed_size(connection: sqlite3.Connection) -> int:
    with tempfile.TemporaryDirectory() as folder:
        connection.execute("VACUUM INTO ?", [f"{folder}/copy"])
        return Path(folder, "copy").stat().st_size


def stored(shape: Any, length: int) -> int:
    graph = StateGraph(shape)
    graph.add_node("say", lambda state: {"messages": ["".join(random.choices(string.ascii_letters, k=500))]})
    graph.add_edge(START, "say")
    graph.add_conditional_edges("say", lambda state: "say" if len(state["messages"]) < length else END)
    with saver() as checkpoints:
        before = packed_size(checkpoints.conn)
        graph.compile(checkpoints).invoke(
            {"messages": []}, {"thread_id": "run", "recursion_limit": length + 5}
        )
        return packed_size(checkpoints.conn) - before


def rounds(url: str, roles: int, repeats: int) -> list[float]:
    client, graph, seconds = OpenAI(base_url=url, api_key="none"), StateGraph(Default), []

    def act(state: Any) -> dict[str, Any]:
        messages: Any = [{"role": "user", "content": state["messages"][0]}]
        chunks = client.chat.completions.create(model="scripted", messages=messages, stream=True)
        return {"messages": ["".join(each.delta.content or "" for chunk in chunks for each in chunk.choices)]}

    for number in range(roles):
        graph.add_node(f"role{number}", act).add_edge(START, f"role{number}")
    with saver() as checkpoints:
        compiled = graph.compile(checkpoints)
        for number in range(repeats + 1):
            began = time.perf_counter()
            compiled.invoke(
                {"messages": ["an idea"]}, {"thread_id": str(number), "max_concurrency": roles + 4}
            )
            seconds.append(time.perf_counter() - began)
    return seconds[1:]


if __name__ == "__main__":
    what, *arguments = sys.argv[1:]
    if what == "round":
        print(json.dumps(rounds(arguments[0], *map(int, arguments[1:]))))
    else:
        print(
            json.dumps([stored(Delta if what == "delta" else Default, int(length)) for length in arguments])
        )
