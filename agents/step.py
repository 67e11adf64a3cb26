"""The step of a team's run: takes in what has happened, and plays rounds while there is news."""

from typing import Any, cast

from agents import history, turns
from agents.environment import Environment
from agents.rules import bus
from agents.rules.messages import PostedMessage
from agents.rules.result import messages_needed, result_of
from agents.rules.schema import REQUIREMENT, Role
from agents.rules.state import FORMAT, Turn
from core.runs import journal
from core.runs.context import PartContext, Step
from core.runs.models import Run

MORE_ROUNDS = "more_rounds"


def step(step: Step) -> None:
    environment = Environment(step)
    state = environment.state
    if state.format < FORMAT:
        # An older run changes format now. Its replay must change at this same step, so the change is recorded.
        state.format = step.observe("format", lambda: state.format if step.replaying else FORMAT)
    if state.just_forked:
        turns.adopt_fork(environment)
    between_rounds = not state.turns
    for each in step.inputs:
        _take_input(environment, each.kind, each.data)
    # A round begins in a step of its own, so that a fork from there keeps all of the round before.
    if between_rounds:
        _begin_round(environment)
    else:
        _end_round(environment)
    _decide_what_follows(environment)
    step.state = state.model_dump(exclude_defaults=True)


def _take_input(environment: Environment, kind: str, data: dict[str, Any]) -> None:
    state = environment.state
    state.windows |= data.get("windows", {})
    if kind == "part" and data["name"] == MORE_ROUNDS:
        if data.get("result") is True:
            state.rounds = max(state.rounds, state.asked + state.allowance)
        else:
            state.refused = state.asked
    elif kind == "part":
        turns.part_ended(environment, cast(turns.PartEnding, data))
        _end_round(environment)
    elif kind == "tool_call":
        environment.step.emit(kind, data, "agent")
    elif kind == "resume":
        state.rounds = data.get("rounds", state.rounds)
    elif kind == "retry":
        turns.retry(environment)
    elif kind == "message":
        _take_message(environment, cast(PostedMessage, data))


def _take_message(environment: Environment, message: PostedMessage) -> None:
    state = environment.state
    if message.get("request"):
        state.allowance = message.get("rounds") or state.allowance
        state.rounds = state.round + state.allowance
        state.routed = {}
        state.rejections = {}
        turns.retry(environment)
    cause_by = message.get("cause_by") or REQUIREMENT
    environment.post(message["text"], cause_by, message.get("send_to", []), message.get("by", ""))


def _begin_round(environment: Environment) -> None:
    state = environment.state
    roles = bus.ready(state, environment.team.roles)
    if state.round >= state.rounds or not roles:
        return
    state.round += 1
    state.visible = dict(state.latest)
    playing = [role.slug for role in roles]
    environment.step.emit("round_start", {"round": state.round, "rounds": state.rounds, "roles": playing})
    for role in roles:
        state.turns[role.slug] = bus.begin_turn(state, role)
        turns.start_next(environment, role, state.turns[role.slug])


def _end_round(environment: Environment) -> None:
    """Once no role is at work, publish in the team's order. Failed turns stay, to be retried."""
    state = environment.state
    step = environment.step
    if not state.turns or state.is_busy:
        return
    for slug, turn in state.turns.items():
        for output in turn.outputs[turn.published :]:
            environment.publish(environment.team.role(slug), output, turn.requirement)
        turn.published = len(turn.outputs)
    state.turns = {slug: turn for slug, turn in state.turns.items() if turn.error}
    if not state.turns:
        state.visible = {}
        spent = journal.once(step, f"{state.round}/spent", lambda: _spent(step))
        step.emit("round_end", {"round": state.round, **spent})


def _spent(step: Step) -> dict[str, float | None]:
    run = Run.objects.only("total_tokens", "priced_cost", "unpriced_tokens").get(id=step.run.id)
    return {"total_tokens": run.total_tokens, "cost": run.cost}


def _decide_what_follows(environment: Environment) -> None:
    """With no role at work, the run has failed, is done, goes on or is out of rounds."""
    state = environment.state
    step = environment.step
    if not state.messages or state.is_busy:
        return
    if state.turns:
        errors = [_failure(environment.team.role(slug), turn) for slug, turn in state.turns.items()]
        step.fail("\n".join(errors), _result(environment))
    elif not (roles := bus.ready(state, environment.team.roles)):
        step.succeed(_result(environment), unless_input=True)
    elif state.round < state.rounds:
        step.wake_in(0)
    else:
        names = ", ".join(role.label for role in roles)
        _out_of_rounds(environment, f"The rounds ran out after {state.round}, with work left for {names}.")


def _failure(role: Role, turn: Turn) -> str:
    if turn.action:
        return f"{role.label} could not finish {turn.action}: {turn.error}"
    return f"{role.label} could not choose an action: {turn.error}"


def _out_of_rounds(environment: Environment, message: str) -> None:
    state = environment.state
    step = environment.step
    if not step.run.parent_id:
        step.pause("rounds", f"{message} Give it more rounds to go on.")
    elif state.refused == state.rounds:
        step.fail(message, _result(environment))
    elif state.asked != state.rounds:
        # Nobody watches a child run, but its questions show on every run above it.
        state.asked = state.rounds
        prompt = f"{environment.team.name}: {message} Allow {state.allowance} more?"
        step.spawn(MORE_ROUNDS, f"{MORE_ROUNDS}/{state.rounds}", {"prompt": prompt})


def ask_for_rounds(context: PartContext) -> bool:
    return context.ask("question", "approval", context.payload["prompt"])["decision"] == "approve"


def _result(environment: Environment) -> dict[str, Any]:
    step = environment.step
    messages = history.messages(step.run.id, messages_needed(environment.state), step.events)
    return result_of(environment.team, environment.state, messages).model_dump(exclude_defaults=True)
