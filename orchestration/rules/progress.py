"""A run's state: where each step stands, and what has been tried. Outputs stay in the run's inputs."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from orchestration.rules.plans import PlanStep

StepStatus = Literal["pending", "running", "reflecting", "succeeded", "failed", "skipped", "interrupted"]


class Node(BaseModel):
    """A step of the current plan. Defaults are made by factories: copying them is slow in a long plan."""

    id: str
    description: str = ""
    tool: str
    args: dict[str, Any] = Field(default_factory=dict)
    after: list[str] = Field(default_factory=list)
    infer: list[str] = Field(default_factory=list)
    needs: list[str] = Field(default_factory=list)
    status: StepStatus = "pending"
    attempt: int = 0
    guessed: bool = False  # a model wrote it, without having seen the outputs that it refers to
    call: str = ""  # the fingerprint of its latest call
    output: int | None = None  # the number of the input that holds its outcome
    round: int = 0  # in which that outcome came

    @classmethod
    def of(cls, step: PlanStep, guessed: bool) -> "Node":
        return cls(**step.model_dump(), needs=step.needs, guessed=guessed)

    @property
    def active(self) -> bool:
        return self.status in ("running", "reflecting")

    def written(self) -> dict[str, Any]:
        """As a workflow would have it."""
        return self.model_dump(include=set(PlanStep.model_fields), exclude_defaults=True)


class Failure(BaseModel):
    round: int
    step: str
    tool: str
    arguments: Any  # shortened, for prompts
    error: str
    call: str
    signature: str  # the same for failures of one tool that differ only in the values that they quote
    reflection: dict[str, Any] | None = None
    action: str = ""  # the one taken
    final: bool = False  # a person decided it


class Progress(BaseModel):
    description: str
    inputs: dict[str, Any] = {}  # a workflow's inputs, or a free task's context
    started: bool = False
    scene: str = ""
    lessons: list[str] = []
    tools: list[str] = []  # those that recovery may use

    round: int = 0  # also the version of the current plan
    nodes: list[Node] = []
    executing: bool = False
    halted: bool = False  # a replan was asked for, so no more steps start
    failures: list[Failure] = []
    retries: int = 0
    failed_plans: list[str] = []  # fingerprints
    planned_calls: dict[str, int] = {}  # for each tool: how many steps the first plan to use it had
    acted: dict[str, int] = {}  # for each tool that is not idempotent: the calls that may have had an effect

    evaluation: dict[str, Any] | None = None  # of this round
    best_completeness: int = -1
    rounds_without_gain: int = 0
    shortfall: str = ""  # why the task stops short

    looks: int = 0  # at the clock
    waited: float = 0  # for people, in seconds

    def node(self, id: str) -> Node:
        return next(node for node in self.nodes if node.id == id)

    def having(self, *statuses: StepStatus) -> list[Node]:
        return [node for node in self.nodes if node.status in statuses]

    def ready(self) -> list[Node]:
        done = {node.id for node in self.having("succeeded")}
        return [] if self.halted else [node for node in self.having("pending") if done.issuperset(node.needs)]

    def last_failure(self, node: Node) -> Failure:
        return next(failure for failure in reversed(self.failures) if failure.step == node.id)

    def open_failures(self) -> list[Failure]:
        """Those that the current plan did not get over."""
        return [self.last_failure(node) for node in self.having("failed")]
