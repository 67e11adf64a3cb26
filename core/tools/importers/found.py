from dataclasses import dataclass, field
from typing import Any


@dataclass
class Found:
    """Tools as a bundle would give them, why any others were left out, and what may keep some from working."""

    tools: list[dict[str, Any]] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    warnings: dict[str, str] = field(default_factory=dict)  # by each tool's name; empty if there is none

    def add(self, name: str, warning: str = "", **tool: Any) -> None:
        """Add a tool under a name that is valid, and that no other has."""
        words = "".join(c if c.isalnum() or c in "-_" else " " for c in name).split()
        base = name = "_".join(words)[:64] or "tool"
        number = 1
        while name in self.warnings:
            number += 1
            name = f"{base}_{number}"
        self.tools.append({"name": name, **tool})
        self.warnings[name] = warning

    def skip(self, name: str, reason: str) -> None:
        self.skipped.append({"name": name, "reason": reason})
