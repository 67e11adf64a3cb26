from dataclasses import dataclass, field
from typing import Any


@dataclass
class Found:
    """Tools as a bundle would give them, and why any others were left out."""

    tools: list[dict[str, Any]] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)

    def add(self, name: str, **tool: Any) -> None:
        """Add a tool under a name that is valid, and that no other has."""
        words = "".join(c if c.isalnum() or c in "-_" else " " for c in name).split()
        base = name = "_".join(words)[:64] or "tool"
        taken, number = {each["name"] for each in self.tools}, 1
        while name in taken:
            number += 1
            name = f"{base}_{number}"
        self.tools.append({"name": name, **tool})

    def skip(self, name: str, reason: str) -> None:
        self.skipped.append({"name": name, "reason": reason})
