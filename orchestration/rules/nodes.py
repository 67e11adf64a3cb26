"""Where each step of the current plan stands.

The state is read and written whole at every step of a run, so it holds as little as it can. A workflow's steps
stay in its definition, a step that has not begun takes no room, and a node is built only when it is looked at.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from core.jsonutil import JsonObject
from orchestration.rules.schema import PlanStep

StepStatus = Literal[
    "pending", "running", "reflecting", "succeeded", "passed_over", "failed", "skipped", "interrupted"
]
DONE: tuple[StepStatus, ...] = ("succeeded", "passed_over")
STATIC = ("step", "needs", "guessed", "planned")
Stored = JsonObject  # a pydantic model's fields, without those that have their defaults


class Item(BaseModel):
    """An item of a loop that has begun and not ended."""

    status: StepStatus = "running"
    attempt: int = 1
    tool: str
    call: str = ""


class Loop(BaseModel):
    outputs: list[int | None]  # for each item, the number of the input that holds its outcome
    now: str  # so that the list is the same each time that it is worked out
    next: int = 0
    ended: int = 0
    open: dict[int, Item] = Field(default_factory=dict)
    failed: list[int] = Field(default_factory=list)
    size: int = 0  # of the results so far, in characters
    probing: bool = False  # the first item is mending a planner's wrong guess, which the rest wait for
    # The calls that change things, by fingerprint, and whether a model chose each.
    calls: dict[str, bool] = Field(default_factory=dict)

    @property
    def total(self) -> int:
        return len(self.outputs)


class Node(BaseModel):
    step: PlanStep
    needs: list[str]
    guessed: bool = False  # a model wrote it, perhaps without having seen the outputs that it refers to
    planned: int = 0  # the round in which a model wrote it
    status: StepStatus = "pending"
    attempt: int = 0
    call: str = ""  # the fingerprint of its latest call
    output: int | None = None  # the number of the input that holds its outcome
    round: int = 0  # in which that outcome came
    loop: Loop | None = None
    # The arguments that a retry changed, and whether each had been a reference.
    corrected: dict[str, bool] = Field(default_factory=dict)

    @classmethod
    def of(cls, step: PlanStep, guessed: bool = False, planned: int = 0) -> "Node":
        return cls(step=step, needs=step.needs, guessed=guessed, planned=planned)

    @property
    def id(self) -> str:
        return self.step.id

    @property
    def tool(self) -> str:
        return self.step.tool

    @property
    def done(self) -> bool:
        return self.status in DONE

    def stored(self) -> Stored:
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


class Graph:
    """A plan's nodes as they were before any began. A workflow's is shared between its runs: do not change it."""

    def __init__(self, nodes: Iterable[Stored]) -> None:
        self.nodes = {node["step"]["id"]: node for node in nodes}
        self.dependents: dict[str, list[str]] = defaultdict(list)
        for id, node in self.nodes.items():
            for needed in node["needs"]:
                self.dependents[needed].append(id)

    @classmethod
    def of(cls, nodes: Sequence[Node]) -> "Graph":
        return cls({key: value for key, value in node.stored().items() if key in STATIC} for node in nodes)


class Nodes:
    """A graph, and how its nodes have changed.

    Those that simply succeeded at once are stored in one text, with a line "id output call" for each. A long text
    is far quicker to read and write than as many keys.
    """

    def __init__(self, graph: Graph, changes: dict[str, Stored], succeeded: str = "") -> None:
        self.graph = graph
        self._changes = changes
        self._succeeded = succeeded
        self._built: dict[str, Node] = {}

    @classmethod
    def of(cls, nodes: Sequence[Node], graph: Graph | None = None) -> "Nodes":
        made = cls(graph or Graph.of(nodes), {})
        made._built = {node.id: node for node in nodes}
        return made

    def __getitem__(self, id: str) -> Node:
        if id not in self._built:
            self._built[id] = Node.model_validate(self.graph.nodes[id] | self._changes_of(id))
        return self._built[id]

    def _changes_of(self, id: str) -> Stored:
        if id in self._changes:
            return self._changes[id]
        start = self._succeeded.rfind(f"\n{id} ")  # from the end, where those that are still needed are
        if start < 0:
            return {}
        line = self._succeeded[start + 1 :].partition("\n")[0]
        _, output, call = line.split(" ")
        return _succeeded(int(output), call)

    def __iter__(self) -> Iterator[Node]:
        return (self[id] for id in self.graph.nodes)

    def __len__(self) -> int:
        return len(self.graph.nodes)

    def having(self, *statuses: StepStatus) -> list[Node]:
        """This looks at every node, so it is not for each step's work."""
        return [node for node in self if node.status in statuses]

    def is_done(self, id: str) -> bool:
        if id in self._built:
            return self._built[id].done
        return self._changes_of(id).get("status") in DONE

    def is_ready(self, id: str) -> bool:
        return all(map(self.is_done, self.graph.nodes[id]["needs"])) and self[id].status == "pending"

    def stored(self) -> Stored:
        """The `changes` and `succeeded` to build it from."""
        all_changes = dict(self._changes)
        succeeded = self._succeeded
        for id, node in self._built.items():
            first = self.graph.nodes[id]
            changes = {key: value for key, value in node.stored().items() if first.get(key) != value}
            if changes == self._changes_of(id):
                continue
            if changes == _succeeded(node.output, node.call):
                all_changes.pop(id, None)
                succeeded += f"\n{id} {node.output} {node.call}"
            else:
                all_changes[id] = changes
        return {"changes": all_changes, "succeeded": succeeded}


def _succeeded(output: int | None, call: str) -> Stored:
    return {"status": "succeeded", "attempt": 1, "call": call, "output": output, "round": 1}
