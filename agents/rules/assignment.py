"""What the step gives a part to do, and what the part reports back."""

from typing import Any, NamedTuple

from pydantic import BaseModel

from agents.rules.schema import Role
from agents.rules.state import Output
from core.jsonutil import digest


class FileVersion(NamedTuple):
    version: int
    role: str
    action: str


class Assignment(BaseModel):
    format: int = 1
    role: str
    role_digest: str = ""
    action: str  # empty if the model is to choose one
    round: int
    window: int | None
    items: list[Any]
    news: list[int]
    latest: dict[str, int]
    done: list[Output]  # earlier in this turn
    files: dict[str, FileVersion]


class Report(BaseModel):
    output: Output | None = None
    routes: list[str] = []  # those that the output may take, the best first
    items: list[Any] = []  # what is left of a `for_each`
    action: str = ""  # the model's choice
    error: str = ""
    outdated: bool = False  # a fork has changed the role, so nothing was done


def role_digest(role: Role) -> str:
    return digest(role.plain())[:16]
