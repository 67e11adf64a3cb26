"""Storing tools with a run, so that it keeps them as they were when it began, whatever authors do later."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NotRequired, TypedDict

from pydantic import TypeAdapter

from core.jsonutil import JsonObject, Schema
from core.tools.specs import BUILT_IN, TOOL_KINDS, ToolSpec


class PinnedTool(TypedDict):
    """A `ToolSpec` as JSON."""

    name: str
    description: str
    parameters: Schema
    kind: str
    config: Any  # None for a tool that is written in code
    idempotent: bool
    approval: bool | str
    # Release 1.0.0 stored neither of these.
    rules: NotRequired[JsonObject]
    with_bound: NotRequired[Schema | None]


def pin(tool: ToolSpec) -> PinnedTool:
    if _is_written_in_code(tool):
        tool = replace(tool, config=None)
    return _adapter().dump_python(tool, mode="json", by_alias=True)


def pin_all(tools: Mapping[str, ToolSpec]) -> dict[str, PinnedTool]:
    return {name: pin(tool) for name, tool in tools.items()}


def unpin(pinned: Mapping[str, Any]) -> ToolSpec:
    tool = _adapter().validate_python(pinned)
    if not _is_written_in_code(tool):
        return tool
    if tool.name in BUILT_IN:
        return replace(tool, config=BUILT_IN[tool.name].config)
    # A function that this worker lacks becomes a kind that it lacks, which is an ordinary tool error.
    return replace(tool, kind="missing")


class PinnedTools(Mapping[str, ToolSpec]):
    """Reads each tool only when it is asked for: a run may have hundreds, and a step needs one."""

    def __init__(self, pinned: Mapping[str, PinnedTool]) -> None:
        self.pinned = pinned

    def __getitem__(self, name: str) -> ToolSpec:
        return unpin(self.pinned[name])

    def __contains__(self, name: object) -> bool:
        return name in self.pinned

    def __iter__(self) -> Iterator[str]:
        return iter(self.pinned)

    def __len__(self) -> int:
        return len(self.pinned)


def _is_written_in_code(tool: ToolSpec) -> bool:
    """A kind that authors cannot configure has a function as its configuration, which cannot be stored."""
    return tool.kind in TOOL_KINDS and TOOL_KINDS[tool.kind].config is None


@functools.cache
def _adapter() -> TypeAdapter[ToolSpec]:
    return TypeAdapter(ToolSpec)
