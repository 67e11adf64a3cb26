"""A run's state: its plan, and what has been tried. Outputs stay in the run's inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field, JsonValue, PrivateAttr

from core.jsonutil import JsonObject
from orchestration.rules.nodes import Graph, Item, Node, Nodes, StepStatus, Stored
from orchestration.rules.schema import PlanStep
from orchestration.rules.verdicts import Judgement


class Failure(BaseModel):
    round: int
    step: str
    item: int | None = None  # its place in a loop, from 0
    tool: str
    arguments: Any  # shortened, for prompts
    error: str
    call: str
    signature: str  # the same for failures of one tool that differ only in the values that they quote
    reflection: dict[str, JsonValue] | None = None
    action: str = ""  # the one taken
    final: bool = False  # a person decided it


@dataclass
class Job:
    """What is called, retried and reflected on by itself: a step, or one item of a loop."""

    node: Node
    index: int | None = None

    @property
    def state(self) -> Node | Item:
        if self.node.loop and self.index is not None:
            return self.node.loop.open[self.index]
        return self.node

    @property
    def name(self) -> str:
        return self.node.id if self.index is None else f"{self.node.id}[{self.index}]"


class Progress(BaseModel):
    description: str
    inputs: JsonObject = Field(default_factory=dict)  # a workflow's inputs, or a free task's context
    # The inputs that are files, of which `inputs` has only samples.
    files: list[str] = Field(default_factory=list)
    started: bool = False
    scene: str = ""
    lessons: list[str] = Field(default_factory=list)
    tools: list[str] = Field(default_factory=list)  # those that recovery may use

    round: int = 0  # also the version of the current plan
    stages: int = 0  # how many plans followed one that had gone as far as the planner could see
    is_stage: bool = False  # the current plan is one of those
    more: bool = False  # the planner wants to go on after the current plan
    plan: list[Stored] | None = None  # None while the workflow's own steps are followed
    changes: dict[str, Any] = Field(default_factory=dict)  # these two are for `Nodes`
    succeeded: str = ""
    ready: list[str] = Field(default_factory=list)
    active: int = 0
    done: int = 0
    loops: list[str] = Field(default_factory=list)  # those that are under way
    executing: bool = False
    halted: bool = False  # a replan was asked for, so no more steps start

    failures: list[Failure] = Field(default_factory=list)
    retries: int = 0
    failed_plans: list[str] = Field(default_factory=list)  # fingerprints
    # The outcomes of earlier plans' loops, by each call's fingerprint.
    finished_items: dict[str, list[int]] = Field(default_factory=dict)
    planned_calls: dict[str, int] = Field(default_factory=dict)  # for each tool: how many calls were meant
    newly_planned: list[str] = Field(default_factory=list)  # the tools whose loops in this plan add to that
    # For each tool: how many calls may have changed something.
    acted: dict[str, int] = Field(default_factory=dict)

    evaluation: Judgement | None = None  # of this round
    answer: str | None = None  # of this round, if it said that the goal was not achieved
    best_completeness: int = -1
    rounds_without_gain: int = 0
    shortfall: str = ""  # why the task stops short

    looks: int = 0  # how often the time limit has been checked
    waited: float = 0  # for people, in seconds

    _nodes: Nodes = PrivateAttr(default_factory=lambda: Nodes(Graph([]), {}))

    @classmethod
    def load(cls, state: Stored, workflow_graph: Callable[[tuple[str, ...]], Graph]) -> "Progress":
        """`workflow_graph` is given the names of the inputs."""
        progress = cls.model_validate(state)
        if "nodes" in state:
            progress.adopt([read_node(stored) for stored in state["nodes"]])
        elif progress.plan is not None:
            progress._nodes = Nodes(Graph(progress.plan), progress.changes, progress.succeeded)
        elif progress.round:
            progress._nodes = Nodes(
                workflow_graph(tuple(progress.inputs)), progress.changes, progress.succeeded
            )
        return progress

    def stored(self) -> Stored:
        return self.model_dump(exclude_defaults=True, exclude={"changes", "succeeded"}) | self.nodes.stored()

    @property
    def nodes(self) -> Nodes:
        return self._nodes

    @property
    def replans(self) -> int:
        return max(0, self.round - 1 - self.stages)

    def adopt(self, nodes: Sequence[Node], workflow_graph: Graph | None = None) -> None:
        """Make these the plan. Given a workflow's graph, its own steps are followed instead."""
        self._nodes = Nodes.of(nodes, workflow_graph)
        self.plan = None if workflow_graph else list(self.nodes.graph.nodes.values())
        self.ready = [id for id in self.nodes.graph.nodes if self.nodes.is_ready(id)]
        self.active = len(self.nodes.having("running", "reflecting"))
        self.done = sum(node.done for node in nodes)
        self.loops = [node.id for node in self.nodes.having("running") if node.loop]

    def take_ready(self) -> list[Node]:
        """The steps that can start, which then count as active."""
        if self.halted:
            return []
        nodes = [self.nodes[id] for id in self.ready]
        self.ready = []
        self.active += len(nodes)
        for node in nodes:
            node.status = "running"
        return nodes

    def end(self, node: Node, status: StepStatus) -> None:
        node.status = status
        self.active -= 1
        if node.done:
            self.done += 1
            self.ready += filter(self.nodes.is_ready, self.nodes.graph.dependents.get(node.id, ()))

    def last_failure(self, job: Job) -> Failure:
        return next(
            each for each in reversed(self.failures) if (each.step, each.item) == (job.node.id, job.index)
        )

    def open_failures(self) -> list[Failure]:
        """Those that the current plan did not get over."""
        return [self.last_failure(Job(node)) for node in self.nodes.having("failed")]


def read_node(stored: Stored) -> Node:
    """Release 1.0.0 kept every step whole in the state, in one flat record with its progress."""
    if "step" in stored:
        return Node.model_validate(stored)
    step = {key: value for key, value in stored.items() if key in PlanStep.model_fields}
    return Node.model_validate({"needs": [], **stored, "step": step})
