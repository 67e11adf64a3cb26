"""What a run keeps of the tools, scenes and settings, as they were when it began."""

import functools
from collections.abc import Mapping
from typing import Any, Literal, NotRequired, TypedDict, cast

from core.jsonutil import JsonObject
from core.runs import models
from core.tools.pinning import PinnedTool, PinnedTools
from orchestration.rules.nodes import Graph, Node
from orchestration.rules.options import Options
from orchestration.rules.progress import Progress
from orchestration.rules.scenes import PinnedScene
from orchestration.rules.schema import PlanStep, WrittenStep, with_quoted_names

FORMAT = 2  # release 1.0.0 wrote none
Topic = Literal["planning", "reflection"]


class DefinitionContent(TypedDict):
    """As it is stored."""

    format: NotRequired[int]
    settings: JsonObject  # `Options`
    context_tokens: int | None  # None: there is no model
    max_steps: int
    scenes: list[PinnedScene]
    tools: dict[str, PinnedTool]
    steps: NotRequired[list[WrittenStep]]  # a workflow's


class Definition:
    def __init__(self, stored: Mapping[str, Any]) -> None:
        content = cast(DefinitionContent, stored)
        self.format = content.get("format", 1)
        self.tools = PinnedTools(content["tools"])
        self.steps = content.get("steps")
        self.scenes = content["scenes"]
        self.context_tokens = content["context_tokens"]
        self.max_steps = content["max_steps"]
        self.options = Options.model_validate(content["settings"])
        self._graphs: dict[tuple[str, ...], Graph] = {}

    @property
    def has_model(self) -> bool:
        return self.context_tokens is not None

    def guidance(self, scene: str, about: Topic) -> str:
        return next((each[about] for each in self.scenes if each["slug"] == scene), "")

    def graph(self, inputs: tuple[str, ...]) -> Graph:
        """A workflow's steps. How they are spelt depends on the names of its inputs."""
        if inputs not in self._graphs:
            steps = [PlanStep.model_validate(step) for step in self.steps or ()]
            self._graphs[inputs] = Graph.of([Node.of(step) for step in with_quoted_names(steps, inputs)])
        return self._graphs[inputs]


@functools.lru_cache(maxsize=128)
def _stored(digest: str) -> Definition:
    return Definition(models.Definition.load(digest))


def definition_of(run: models.Run) -> Definition:
    assert run.definition_id
    return _stored(run.definition_id)


def progress_of(run: models.Run) -> Progress:
    return Progress.load(run.state, definition_of(run).graph)
