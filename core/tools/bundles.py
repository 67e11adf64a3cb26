"""The `tools` section of a bundle."""

import functools
from collections.abc import Iterator
from typing import Any, TypedDict

import pydantic
from pydantic import BaseModel, Field

from core.access.secrets import REFERENCE
from core.bundles.sections import SECTIONS, Section
from core.errors import Problem
from core.jsonutil import JsonObject, Schema, dumps
from core.schema import JsonSchema, Shape, Slug
from core.tools.models import Tool
from core.tools.registry import find_tool
from core.tools.rules import Rules, problems_in
from core.tools.specs import TOOL_KINDS


def authored_kinds() -> list[str]:
    return [name for name, kind in TOOL_KINDS.items() if kind.config is not None]


def section_of_kind(kind: str) -> Section | None:
    """Where the things are that a kind's configuration names, as `team: writers` names one of the `teams`."""
    if TOOL_KINDS[kind].config is not Slug:
        return None
    return SECTIONS.get(kind) or SECTIONS.get(f"{kind}s")


class ToolDescription(Shape):
    name: Slug
    description: str = ""
    parameters: JsonSchema = {}
    idempotent: bool | None = None
    approval: bool | str = Field(False, union_mode="left_to_right")


class ToolBase(Rules, ToolDescription):
    @property
    def kinds(self) -> list[str]:
        return [name for name in authored_kinds() if getattr(self, name) is not None]

    @pydantic.model_validator(mode="after")
    def _one_kind(self) -> "ToolBase":
        if len(self.kinds) != 1:
            raise ValueError(f"a tool needs exactly one of: {', '.join(authored_kinds())}")
        if self.parameters.get("type", "object") != "object":
            raise ValueError("'parameters' must describe an object")
        return self


class ToolSection(Section):
    name = "tools"
    key = "name"
    order = 10
    model = Tool

    @functools.cached_property
    def shape(self) -> type[BaseModel]:  # type: ignore[override]
        kinds: dict[str, Any] = {name: (TOOL_KINDS[name].config | None, None) for name in authored_kinds()}
        return pydantic.create_model("Tool", __base__=ToolBase, **kinds)

    def save(self, item: Any) -> None:
        Tool.objects.update_or_create(name=item.name, defaults=columns_of(item))

    def check(self, item: Any) -> Iterator[Problem]:
        kind = item.kinds[0]
        if problem := TOOL_KINDS[kind].problem(item.plain()[kind]):
            yield Problem((kind,), problem)
        tool = Tool(name=item.name, **columns_of(item)).spec()
        yield from problems_in(tool, lambda name: tool if name == tool.name else find_tool(name))

    def warnings(self, item: Any) -> Iterator[str]:
        http = item.plain().get("http")
        if http and http.get("method") in ("POST", "PUT", "PATCH") and not (item.parameters or item.bind):
            yield (
                f"The tool '{item.name}' sends a body, but has no parameters: "
                "only a state's or a step's own 'args' will be in it."
            )

    def needs(self, item: Any) -> Iterator[str]:
        yield from (f"tools/{lookup.tool}" for lookup in item.lookups.values())
        kind = item.kinds[0]
        if section := section_of_kind(kind):
            yield f"{section.name}/{getattr(item, kind)}"
        yield from (f"secrets/{name}" for name in REFERENCE.findall(dumps(item.plain()[kind])))

    def dump(self, row: Tool) -> dict[str, Any]:
        described = {name: getattr(row, name) for name in ToolDescription.model_fields}
        described["approval"] = row.approval or row.approval_if or False
        return {**described, **row.rules, row.kind: row.config}


class ToolColumns(TypedDict):
    """The columns of a tool's row, but for its name."""

    description: str
    parameters: Schema
    idempotent: bool | None
    approval: bool
    approval_if: str
    rules: JsonObject
    kind: str
    config: Any


def columns_of(item: Any) -> ToolColumns:
    kind = item.kinds[0]
    plain = item.plain()
    return {
        "description": item.description,
        "parameters": item.parameters,
        "idempotent": item.idempotent,
        "approval": item.approval is True,
        "approval_if": item.approval if isinstance(item.approval, str) else "",
        "rules": {key: plain[key] for key in Rules.model_fields if key in plain},
        "kind": kind,
        "config": plain[kind],
    }
