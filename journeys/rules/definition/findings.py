"""Something that is wrong with a journey or an agent, or probably a mistake."""

from dataclasses import dataclass

from core.errors import Path, Problem


@dataclass(frozen=True)
class Finding:
    path: Path  # inside the journey or agent, such as ("states", "ask_city", "next", 0, "to")
    message: str
    error: bool = True

    @property
    def state(self) -> str | None:
        if len(self.path) > 1 and self.path[0] == "states":
            return str(self.path[1])
        return None

    @property
    def problem(self) -> Problem:
        return Problem(self.path, self.message)
