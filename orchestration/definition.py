"""What a run keeps of the tools, scenes and settings, as they were when it began."""

import functools
from collections.abc import Mapping
from typing import Any

from core.runs import models
from core.tools.pinning import PinnedTools
from orchestration.rules.nodes import Graph, Node
from orchestration.rules.options import Options
from orchestration.rules.progress import Progress
from orchestration.rules.schema import PlanStep, spelt_out

FORMAT = 2  # release 1.0.0 wrote none


class Definition:
    def __init__(self, content: Mapping[str, Any]) -> None:
        self.format: int = content.get("format", 1)
        self.tools = PinnedTools(content["tools"])
        self.steps: list[dict[str, Any]] | None = content.get("steps")  # a workflow's
        self.scenes: list[dict[str, Any]] = content["scenes"]
        self.context_tokens: int | None = content["context_tokens"]  # None: there is no model
        self.max_steps: int = content["max_steps"]
        self.options = Options.model_validate(content["settings"])
        self._graphs: dict[tuple[str, ...], Graph] = {}

    @property
    def has_model(self) -> bool:
        return self.context_tokens is not None

    def guidance(self, scene: str, about: str) -> str:
        return next((each[about] for each in self.scenes if each["slug"] == scene), "")

    def graph(self, inputs: tuple[str, ...]) -> Graph:
        """A workflow's steps. How they are spelt depends on the names of its inputs."""
        if inputs not in self._graphs:
            steps = [PlanStep.model_validate(step) for step in self.steps or ()]
            self._graphs[inputs] = Graph.of([Node.of(step) for step in spelt_out(steps, inputs)])
        return self._graphs[inputs]


@functools.lru_cache(maxsize=128)
def _stored(digest: str) -> Definition:
    return Definition(models.Definition.load(digest))


def definition_of(run: models.Run) -> Definition:
    assert run.definition_id
    return _stored(run.definition_id)


def progress_of(run: models.Run) -> Progress:
    return Progress.load(run.state, definition_of(run).graph)
