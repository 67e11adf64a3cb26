"""The step of a team's run: takes in what has happened, and plays rounds while there is news."""

from typing import Any

from agents import history, turns
from agents.environment import Environment
from agents.rules import bus
from agents.rules.schema import REQUIREMENT
from agents.rules.state import Turn
from core.runs import journal
from core.runs.context import PartContext, Step
from core.runs.models import Run

MORE_ROUNDS = "more_rounds"


def step(step: Step) -> None:
    environment = Environment(step)
    between_rounds = not environment.state.turns
    for each in step.inputs:
        _take(environment, each.kind, each.data)
    # A round begins in a step of its own, so that a fork from there keeps all of the round before.
    if between_rounds:
        _begin_round(environment)
    _settle(environment)
    step.state = environment.state.model_dump(exclude_defaults=True)


def _take(environment: Environment, kind: str, data: dict[str, Any]) -> None:
    state = environment.state
    state.windows |= data.get("windows", {})
    if kind == "part" and data["name"] == MORE_ROUNDS:
        if data.get("result") is True:
            state.rounds = max(state.rounds, state.asked + state.allowance)
        else:
            state.refused = state.asked
    elif kind == "part":
        turns.part_ended(environment, data)
        _end_round(environment)
    elif kind == "tool_call":
        environment.step.emit(kind, data, "agent")
    elif kind == "resume":
        state.rounds = data.get("rounds", state.rounds)
    elif kind == "retry":
        turns.retry(environment)
    elif kind == "message":
        if data.get("request"):  # the idea, or a follow-up
            state.allowance = data.get("rounds") or state.allowance
            state.rounds, state.routed = state.round + state.allowance, {}
            turns.retry(environment)
        cause_by, send_to = data.get("cause_by") or REQUIREMENT, data.get("send_to", [])
        environment.post(data["text"], cause_by, send_to, data.get("by", ""))


def _begin_round(environment: Environment) -> None:
    state = environment.state
    if state.round >= state.rounds or not (roles := bus.ready(state, environment.cast.roles)):
        return
    state.round += 1
    state.visible = dict(state.latest)
    playing = [role.slug for role in roles]
    environment.step.emit("round_start", {"round": state.round, "rounds": state.rounds, "roles": playing})
    for role in roles:
        turn = state.turns[role.slug] = Turn(news=state.inboxes.pop(role.slug))
        turns.go_on(environment, role, turn)


def _end_round(environment: Environment) -> None:
    """Once no role is at work, publish in the team's order. Failed turns stay, to be retried."""
    state, step = environment.state, environment.step
    if any(turn.part for turn in state.turns.values()):
        return
    for slug, turn in state.turns.items():
        for output in turn.outputs[turn.published :]:
            environment.publish(environment.cast.role(slug), output)
        turn.published = len(turn.outputs)
    state.turns = {slug: turn for slug, turn in state.turns.items() if turn.error}
    if not state.turns:
        state.visible = {}
        spent = journal.once(step, f"{state.round}/spent", lambda: _spent(step))
        step.emit("round_end", {"round": state.round, **spent})


def _spent(step: Step) -> dict[str, Any]:
    run = Run.objects.only("total_tokens", "priced_cost", "unpriced_tokens").get(id=step.run.id)
    return {"total_tokens": run.total_tokens, "cost": run.cost}


def _settle(environment: Environment) -> None:
    """With no role at work, the run has failed, is done, goes on or is out of rounds."""
    state, cast, step = environment.state, environment.cast, environment.step
    if not state.messages or any(turn.part for turn in state.turns.values()):
        return
    if state.turns:
        errors = (
            f"{cast.role(slug).label} could not {f'finish {turn.action}' if turn.action else 'choose an action'}"
            f": {turn.error}"
            for slug, turn in state.turns.items()
        )
        step.fail("\n".join(errors), _result(environment))
    elif not (roles := bus.ready(state, cast.roles)):
        step.succeed(_result(environment), unless_input=True)
    elif state.round < state.rounds:
        step.wake_in(0)
    else:
        names = ", ".join(role.label for role in roles)
        _out_of_rounds(environment, f"The rounds ran out after {state.round}, with work left for {names}.")


def _out_of_rounds(environment: Environment, message: str) -> None:
    state, step = environment.state, environment.step
    if not step.run.parent_id:
        step.pause("rounds", f"{message} Give it more rounds to go on.")
    elif state.refused == state.rounds:
        step.fail(message, _result(environment))
    elif state.asked != state.rounds:
        # Nobody watches a child run, but its questions show on every run above it.
        state.asked = state.rounds
        prompt = f"{environment.cast.name}: {message} Allow {state.allowance} more?"
        step.spawn(MORE_ROUNDS, f"{MORE_ROUNDS}/{state.rounds}", {"prompt": prompt})


def ask_for_rounds(context: PartContext) -> bool:
    return context.ask("question", "approval", context.payload["prompt"])["decision"] == "approve"


def _result(environment: Environment) -> dict[str, Any]:
    state, step = environment.state, environment.step
    read = history.messages(step.run.id, state.latest.values(), step.events)
    final = read[state.latest.get(environment.cast.result or "", state.messages - 1)]
    result = {
        "text": final["text"],
        "output": final.get("output"),
        "latest": {cause: read[number]["text"] for cause, number in state.latest.items()},
        "files": list(state.files),
        "rounds": state.round,
    }
    if waiting := bus.waiting(state, environment.cast.roles):
        notes = (f"{each['name']} is still waiting for {', '.join(each['missing'])}." for each in waiting)
        result |= {"waiting": waiting, "note": " ".join(notes)}
    return result
