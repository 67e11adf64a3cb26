"""A role's turn, seen from the run's writer: each choice and each action is a part of its own."""

from typing import Any

from agents.environment import Environment
from agents.rules import bus
from agents.rules.schema import STOP, Role
from agents.rules.state import Output, Turn


def go_on(environment: Environment, role: Role, turn: Turn) -> None:
    """Start what the role does next, or end its turn."""
    move = bus.next_move(role, turn)
    turn.part = ""
    if move is not None:
        environment.report("thinking", role, mode=role.mode)
        start(environment, role, turn, move)


def start(environment: Environment, role: Role, turn: Turn, action: str) -> None:
    state, name = environment.state, "act" if action else "choose"
    turn.action, turn.error = action, ""
    turn.part = f"{state.round}/{role.slug}/{len(turn.outputs)}.{turn.attempt}/{name}"
    if action:
        using = "tool" if role.action(action).tool else "person" if role.human else "model"
        environment.report("action_start", role, action=action)
        environment.report("action_executing", role, action=action, using=using, stream=turn.part)
    payload = {
        "role": role.slug,
        "action": action,
        "round": state.round,
        "window": state.windows.get(role.model),
        "items": turn.items,
        "news": turn.news,
        "latest": state.visible,
        "done": [output.model_dump() for output in turn.outputs],
        "files": {path: [saved.version, saved.role, saved.action] for path, saved in state.files.items()},
    }
    environment.step.spawn(name, turn.part, payload)


def retry(environment: Environment) -> None:
    """Take up each failed turn at the point where it failed."""
    for slug, turn in environment.state.turns.items():
        if turn.error:
            turn.attempt += 1
            start(environment, environment.cast.role(slug), turn, turn.action)


def part_ended(environment: Environment, outcome: dict[str, Any]) -> None:
    slug, turn = next(item for item in environment.state.turns.items() if item[1].part == outcome["key"])
    role, result = environment.cast.role(slug), outcome.get("result") or {}
    if error := outcome.get("error") or result.get("error"):
        turn.part, turn.error = "", error
        environment.report("action_complete", role, action=turn.action, error=error)
    elif turn.action:
        _acted(environment, role, turn, result)
    elif result["action"] == STOP:
        turn.part = ""
        environment.report("thinking", role, mode=role.mode, choice=STOP)
    else:
        start(environment, role, turn, result["action"])


def _acted(environment: Environment, role: Role, turn: Turn, result: dict[str, Any]) -> None:
    action, output, wanted = role.action(turn.action), Output(**result["output"]), result["routes"]
    route = bus.take_route(environment.state, role, action, wanted)
    output.cause_by = route.cause_by if route else action.name
    output.send_to = (route and route.send_to) or action.send_to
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
    turn.items = result["items"]
    if turn.items:
        start(environment, role, turn, action.name)
    else:
        turn.taken += 1
        go_on(environment, role, turn)
