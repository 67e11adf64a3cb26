"""What an importer found in its source."""

import re
from dataclasses import dataclass, field
from typing import NotRequired, TypedDict

from core.jsonutil import JsonObject, Schema

MAX_NAME = 64


class FoundTool(TypedDict):
    """A tool as a bundle would give it. It has either `http` or `mcp`."""

    name: str
    description: str
    parameters: Schema
    idempotent: NotRequired[bool | None]
    http: NotRequired[JsonObject]
    mcp: NotRequired[JsonObject]


@dataclass
class Found:
    """The tools, why any others were left out, and what may keep some from working."""

    tools: list[FoundTool] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    warnings: dict[str, str] = field(default_factory=dict)  # by each tool's name; empty if there is none

    def add(self, tool: FoundTool, warning: str = "") -> None:
        """Add a tool under a name that is valid, and that no other has."""
        base = "_".join(re.findall(r"[\w-]+", tool["name"]))[:MAX_NAME] or "tool"
        name = base
        number = 1
        while name in self.warnings:
            number += 1
            name = f"{base}_{number}"
        self.tools.append({**tool, "name": name})
        self.warnings[name] = warning

    def skip(self, name: str, reason: str) -> None:
        self.skipped.append({"name": name, "reason": reason})
