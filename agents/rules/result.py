"""A run's result, with what its reader should know about how it ended."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from agents.rules import bus
from agents.rules.files import pages
from agents.rules.messages import REJECTED, Message
from agents.rules.schema import TeamDefinition
from agents.rules.state import FORMAT, Saved, State


class Problem(BaseModel):
    path: str
    message: str


class WaitingRole(BaseModel):
    role: str
    name: str
    missing: list[str]


class Rejection(BaseModel):
    role: str
    name: str
    cause_by: str
    text: str


class Result(BaseModel):
    text: str
    output: Any
    latest: dict[str, str]
    files: list[str]
    rounds: int
    problems: list[Problem] | None = None
    waiting: list[WaitingRole] = []
    rejections: list[Rejection] = []
    note: str = ""


def messages_needed(state: State) -> set[int]:
    return {*state.latest.values(), *state.rejections.values()}


def result_of(team: TeamDefinition, state: State, messages: Mapping[int, Message]) -> Result:
    final = messages[state.latest.get(team.result or "", state.messages - 1)]
    result = Result(
        text=final["text"],
        output=final.get("output"),
        latest={cause: messages[number]["text"] for cause, number in state.latest.items()},
        files=list(state.files),
        rounds=state.round,
    )
    for role in team.roles:
        if missing := bus.missing(state, role):
            result.waiting.append(WaitingRole(role=role.slug, name=role.label, missing=missing))
    if state.format >= FORMAT:
        result.problems = list(_problems(state.files))
        result.rejections = [
            Rejection.model_validate(messages[number]) for number in state.rejections.values()
        ]
    result.note = " ".join(_notes(result, state))
    return result


def _problems(files: Mapping[str, Saved]) -> Iterator[Problem]:
    for path, saved in files.items():
        if saved.problem:
            yield Problem(path=path, message=saved.problem)
        for loaded in saved.loads:
            if not pages.find(path, loaded, files):
                yield Problem(path=path, message=f"it loads {loaded}, which was never written")


def _notes(result: Result, state: State) -> Iterator[str]:
    for rejection in result.rejections:
        comment = ""
        if rejection.text != REJECTED:
            comment = f" The comment: {rejection.text}"
        yield f"The run ended on a rejection by {rejection.name}: no role hears {rejection.cause_by}.{comment}"
    for action, exit_code in state.exit_codes.items():
        if exit_code:
            yield f"{action} ended with exit code {exit_code} the last time that it ran."
    for role in result.waiting:
        yield f"{role.name} is still waiting for {', '.join(role.missing)}."
