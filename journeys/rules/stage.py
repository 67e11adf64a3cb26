"""What stands between a rehearsed conversation and the real world."""

from typing import Any

from pydantic import BaseModel

HELD_BACK = "was not called, because it may change things"


class Stub(BaseModel):
    """The answer to one call."""

    name: str
    args: dict[str, Any] = {}
    result: Any = None
    error: str = ""
    variables: dict[str, Any] = {}


class Stage(BaseModel):
    model: bool = True
    today: str = ""
    stubs: list[Stub] = []
    real_tools: list[str] = []  # those that may be called although they change things
    tools: dict[str, dict[str, Any]] = {}  # definitions that stand in for the stored ones

    def answer(self, name: str, arguments: dict[str, Any], use_up: bool = True) -> Stub | None:
        """Use up the tool's first stub for these arguments, or else its first."""
        own = [stub for stub in self.stubs if stub.name == name]
        fitting = [
            stub for stub in own if all(arguments.get(key) == value for key, value in stub.args.items())
        ]
        stub = next(iter(fitting or own if use_up else fitting), None)
        if stub and use_up:
            self.stubs.remove(stub)
        return stub
