"""What a run keeps of the tools, scenes and settings, as they were when it began."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

from core.tools.specs import BUILT_IN, ToolSpec
from orchestration.rules.options import Options

IN_CODE = ("python", "model")  # kinds of tool whose configuration is a function


def freeze(tool: ToolSpec) -> dict[str, Any]:
    return asdict(replace(tool, config=None) if tool.kind in IN_CODE else tool)


class Tools(Mapping[str, ToolSpec]):
    def __init__(self, frozen: Mapping[str, Any]) -> None:
        self.frozen = frozen

    def __getitem__(self, name: str) -> ToolSpec:
        tool = ToolSpec(**self.frozen[name])
        if tool.kind not in IN_CODE:
            return tool
        # A function that this worker lacks becomes a kind that it lacks, which is an ordinary tool error.
        return (
            replace(tool, config=BUILT_IN[name].config) if name in BUILT_IN else replace(tool, kind="missing")
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self.frozen)

    def __len__(self) -> int:
        return len(self.frozen)


class Definition:
    def __init__(self, content: Mapping[str, Any]) -> None:
        self.content = content
        self.tools = Tools(content["tools"])
        self.steps: list[dict[str, Any]] | None = content.get("steps")  # a workflow's
        self.scenes: list[dict[str, Any]] = content["scenes"]
        self.context_tokens: int | None = content["context_tokens"]  # None: there is no model
        self.max_steps: int = content["max_steps"]

    @functools.cached_property
    def options(self) -> Options:
        return Options.model_validate(self.content["settings"])

    @property
    def has_model(self) -> bool:
        return self.context_tokens is not None

    def guidance(self, scene: str, about: str) -> str:
        return next((each[about] for each in self.scenes if each["slug"] == scene), "")
