"""The stubs and settings that keep a rehearsal or a simulation from changing anything real."""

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
    turn: int = 0  # a look-up's: how many turns come before the one that it is given in

    def fits(self, name: str, arguments: dict[str, Any]) -> bool:
        return name == self.name and all(arguments.get(key) == value for key, value in self.args.items())


class RehearsalSetup(BaseModel):
    model: bool = True
    today: str = ""
    stubs: list[Stub] = []
    lookups: list[Stub] = []  # what the world looks like to calls that change nothing, whoever makes them
    real_tools: list[str] = []  # those that may be called although they change things
    tools: dict[str, dict[str, Any]] = {}  # definitions that stand in for the stored ones

    def answer(self, name: str, arguments: dict[str, Any], turn: int, by_rule: bool) -> Stub | None:
        """A call uses up the first stub for its arguments, or else the tool's first. A rule only reads them."""
        fitting = [stub for stub in self.stubs if stub.fits(name, arguments)]
        if (by_rule or not fitting) and (found := self._look_up(name, arguments, turn)):
            return found
        if by_rule:
            return next(iter(fitting), None)
        stub = next(iter(fitting or [stub for stub in self.stubs if stub.name == name]), None)
        if stub:
            self.stubs.remove(stub)
        return stub

    def _look_up(self, name: str, arguments: dict[str, Any], turn: int) -> Stub | None:
        """The answer that was given last up to this turn, or else the first. Several in one turn are used in order."""
        fitting = [stub for stub in self.lookups if stub.fits(name, arguments)]
        if not fitting:
            return None
        latest = max((stub.turn for stub in fitting if stub.turn <= turn), default=fitting[0].turn)
        answers = [stub for stub in fitting if stub.turn == latest]
        if latest < turn:
            return answers[-1]
        if latest == turn and len(answers) > 1:
            self.lookups.remove(answers[0])
        return answers[0]
