"""The `tools` section of a bundle."""

import functools
from collections.abc import Iterator
from typing import Any

import pydantic
from pydantic import BaseModel

from core.bundles.sections import Section
from core.errors import Problem
from core.schema import JsonSchema, Shape, Slug
from core.tools.models import Tool
from core.tools.specs import TOOL_KINDS


def authored_kinds() -> list[str]:
    return [name for name, kind in TOOL_KINDS.items() if kind.config is not None]


class ToolBase(Shape):
    name: Slug
    description: str = ""
    parameters: JsonSchema = {}
    idempotent: bool | None = None
    approval: bool = False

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
    name, key, order, model = "tools", "name", 10, Tool

    @functools.cached_property
    def shape(self) -> type[BaseModel]:  # type: ignore[override]
        kinds: dict[str, Any] = {name: (TOOL_KINDS[name].config | None, None) for name in authored_kinds()}
        return pydantic.create_model("Tool", __base__=ToolBase, **kinds)

    def save(self, item: Any) -> None:
        kind, plain = item.kinds[0], item.plain()
        values = item.model_dump(include={"description", "parameters", "idempotent", "approval"})
        Tool.objects.update_or_create(
            name=item.name, defaults={**values, "kind": kind, "config": plain[kind]}
        )

    def check(self, item: Any) -> Iterator[Problem]:
        kind = item.kinds[0]
        if problem := TOOL_KINDS[kind].problem(item.plain()[kind]):
            yield Problem((kind,), problem)

    def dump(self, row: Tool) -> dict[str, Any]:
        values = {name: getattr(row, name) for name in ToolBase.model_fields}
        return {**values, row.kind: row.config}
