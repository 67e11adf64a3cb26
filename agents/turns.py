"""A role's turn, seen from the step: each choice and each action is a part of its own."""

from typing import NotRequired, TypedDict

from pydantic import JsonValue

from agents.environment import Environment
from agents.rules import bus
from agents.rules.assignment import Assignment, FileVersion, Report, role_digest
from agents.rules.schema import STOP, Action, Role
from agents.rules.state import Output, Turn


class PartEnding(TypedDict):
    """The data of an input of the kind `part`."""

    key: str
    result: NotRequired[JsonValue]  # a `Report`
    error: NotRequired[str]  # instead, if the part raised one


def start_next(environment: Environment, role: Role, turn: Turn) -> None:
    """Start what the role does next, or end its turn."""
    move = bus.next_move(role, turn)
    turn.part = ""
    turn.error = ""
    if move is not None:
        environment.report("thinking", role, mode=role.mode)
        _start(environment, role, turn, move)


def _start(environment: Environment, role: Role, turn: Turn, action: str) -> None:
    state = environment.state
    part_name = "act" if action else "choose"
    turn.action = action
    turn.error = ""
    turn.part = f"{state.round}/{role.slug}/{len(turn.outputs)}.{turn.attempt}/{part_name}"
    if action:
        using = _performer(role, role.action(action))
        environment.report("action_start", role, action=action)
        environment.report("action_executing", role, action=action, using=using, stream=turn.part)
    assignment = Assignment(
        format=state.format,
        role=role.slug,
        role_digest=role_digest(role),
        action=action,
        round=state.round,
        window=state.windows.get(role.model),
        items=turn.items,
        news=turn.news,
        latest=state.visible,
        done=turn.outputs,
        files={
            path: FileVersion(saved.version, saved.role, saved.action) for path, saved in state.files.items()
        },
    )
    environment.step.spawn(part_name, turn.part, assignment.model_dump(mode="json"))


def _performer(role: Role, action: Action) -> str:
    if action.run:
        return "sandbox"
    if action.tool:
        return "tool"
    if role.human:
        return "person"
    return "model"


def retry(environment: Environment) -> None:
    """Resume each failed turn at the point where it failed."""
    for slug, turn in environment.state.turns.items():
        if turn.error:
            _start_again(environment, environment.team.role(slug), turn)


def _start_again(environment: Environment, role: Role, turn: Turn) -> None:
    turn.attempt += 1
    was_choosing = not turn.action and role.mode == "react"
    if was_choosing or role.has_action(turn.action):
        _start(environment, role, turn, turn.action)
    else:  # a fork has taken the action away
        turn.items = []
        start_next(environment, role, turn)


def adopt_fork(environment: Environment) -> None:
    """A fork may have an edited team, so it drops the turns of roles that are gone, and retries those that failed."""
    state = environment.state
    state.just_forked = False
    state.turns = {slug: turn for slug, turn in state.turns.items() if environment.team.has_role(slug)}
    retry(environment)


def part_ended(environment: Environment, ending: PartEnding) -> None:
    report = Report.model_validate(ending.get("result") or {"error": ending.get("error", "")})
    for slug, turn in environment.state.turns.items():
        if turn.part == ending["key"]:
            _take_report(environment, environment.team.role(slug), turn, report)


def _take_report(environment: Environment, role: Role, turn: Turn, report: Report) -> None:
    if report.outdated:
        _start_again(environment, role, turn)
    elif report.error:
        turn.part = ""
        turn.error = report.error
        environment.report("action_complete", role, action=turn.action, error=report.error)
    elif report.output:
        _complete(environment, role, turn, report.output, report.routes)
        turn.items = report.items
        if turn.items:
            _start(environment, role, turn, turn.action)
        else:
            turn.taken += 1
            start_next(environment, role, turn)
    elif report.action == STOP:
        turn.part = ""
        environment.report("thinking", role, mode=role.mode, choice=STOP)
    else:
        _start(environment, role, turn, report.action)


def _complete(environment: Environment, role: Role, turn: Turn, output: Output, wanted: list[str]) -> None:
    action = role.action(turn.action)
    output.cause_by = action.name
    output.send_to = action.send_to
    if route := bus.take_route(environment.state, role, action, wanted):
        output.cause_by = route.cause_by
        output.send_to = route.send_to or action.send_to
    if wanted and output.cause_by != wanted[0]:
        output.details["overruled"] = wanted[0]
    turn.outputs.append(output)
    # The text is here too because the message waits for the round's end, which may be days away.
    environment.report(
        "action_complete",
        role,
        action=action.name,
        cause_by=output.cause_by,
        text=output.text,
        **output.details,
    )
