"""Refusals: errors that the caller can mend. Each has an HTTP status and a stable code."""

import os
import ssl
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

Path = tuple[str | int, ...]


class Refusal(Exception):
    status = 400
    code = "invalid"

    def __init__(self, message: str, details: Any = None) -> None:
        super().__init__(message)
        self.message = str(message)
        self.details = details


class Forbidden(Refusal):
    status = 403
    code = "forbidden"


class NotFound(Refusal):
    status = 404
    code = "not_found"


class Conflict(Refusal):
    status = 409
    code = "conflict"


class TooLarge(Refusal):
    status = 413
    code = "too_large"


class TooMany(Refusal):
    status = 429
    code = "rate_limited"


@dataclass(frozen=True)
class Problem:
    """One thing wrong with a document, and where."""

    path: Path
    message: str
    line: int | None = None

    @property
    def where(self) -> str:
        """The path as text, such as `tools[2].name`."""
        steps = [f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.path]
        return "".join(steps).lstrip(".")

    def under(self, *prefix: str | int) -> "Problem":
        return Problem((*prefix, *self.path), self.message, self.line)

    def __str__(self) -> str:
        line = f"line {self.line}" if self.line else ""
        return ": ".join(filter(None, [line, self.where, self.message]))


class Invalid(Refusal):
    """A document with one or more problems."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        message = "; ".join(map(str, self.problems[:3]))
        if len(self.problems) > 3:
            message += f" (and {len(self.problems) - 3} more)"
        details = [{"path": each.where, "line": each.line, "message": each.message} for each in self.problems]
        super().__init__(message, details)


def network_cause(error: OSError) -> str:
    """Why there is no connection, in the system's words and without its error numbers."""
    if isinstance(error, ssl.SSLError):  # its numbers are not the system's
        return str(error)
    if error.errno and error.errno > 0:
        return os.strerror(error.errno)
    if str(error).startswith("Multiple exceptions"):  # a name's addresses each failed in their own way
        return "None of its addresses took the connection"
    return error.strerror or str(error) or type(error).__name__


def envelope(refusal: Refusal) -> dict[str, Any]:
    return {"error": {"code": refusal.code, "message": refusal.message, "details": refusal.details}}
