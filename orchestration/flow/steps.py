"""Executing a plan: starting each step when it can, and dealing with how it ends."""

from typing import Any

from core.jsonutil import shorten
from core.runs.models import Input
from core.templating import TemplateError
from core.tools.arguments import prepare_arguments
from core.tools.specs import TOOL_KINDS
from orchestration.flow.turn import Turn
from orchestration.rules import arguments, guards, history
from orchestration.rules.progress import Failure, Node

DECIDED_BY_A_PERSON = ("rejected", "unknown")


def start_ready(turn: Turn) -> None:
    while ready := turn.progress.ready():
        for node in ready:
            _start(turn, node)


def _start(turn: Turn, node: Node) -> None:
    node.status, node.attempt = "running", 1
    needed = [turn.progress.node(name) for name in node.needs]
    names = {"inputs": turn.progress.inputs, "steps": turn.outcomes.outputs(needed)}
    try:
        known, unknown = arguments.resolve(node, turn.tools[node.tool], names)
    except TemplateError as error:
        return _fail(turn, node, node.args, f"The arguments could not be filled in: {error}")
    if not unknown:
        return _call(turn, node, known)
    if not (turn.options.enable_dynamic_parameter_inference and turn.definition.has_model):
        why = "inference is switched off" if turn.definition.has_model else "no model is set up to infer it"
        return _fail(turn, node, known, f"No value was found for '{unknown[0]}', and {why}.")
    turn.records.step(node)
    return turn.spawn(
        "infer", node, step=node.written(), known=known, wanted=unknown, history=turn.history(needed)
    )


def on_inferred(turn: Turn, row: Input) -> None:
    node, found = turn.node_of(row.data), row.data.get("result") or row.data
    if "error" in found:
        return _fail(
            turn, node, found.get("known", {}), f"The arguments could not be inferred: {found['error']}"
        )
    arguments.learn(node, found["inferred"], turn.outcomes.outputs(map(turn.progress.node, node.needs)))
    return _call(turn, node, found["known"] | found["inferred"])


def _call(turn: Turn, node: Node, values: dict[str, Any]) -> None:
    progress, tool = turn.progress, turn.tools[node.tool]
    values, _ = prepare_arguments(tool, values)
    node.call = guards.fingerprint(node.tool, values)
    recovering = progress.round > 1 or node.attempt > 1
    if recovering and (earlier := guards.earlier_outcome(progress, node, tool)):
        node.status, node.output, node.round = "succeeded", earlier.output, earlier.round
        output = turn.outcomes.outputs([node])[node.id]
        return turn.records.step(node, arguments=values, output=output, reused=earlier.id)
    if recovering and (before := guards.earlier_failure(progress, node, tool)):
        return _fail(
            turn, node, values, f"Refused: this very call has failed before ({before.error})", like=before
        )
    confirm = (recovering and guards.may_act_twice(progress, tool)) or guards.is_doubled(progress, node, tool)
    if not tool.idempotent:
        progress.acted[tool.name] = progress.acted.get(tool.name, 0) + 1
    turn.records.step(node, arguments=values, error="")
    return turn.spawn("call", node, tool=node.tool, arguments=values, confirm=confirm)


def on_called(turn: Turn, row: Input) -> None:
    node = turn.node_of(row.data)
    if "error" in row.data:  # the part itself broke, so nobody knows what the tool did
        return _fail(turn, node, node.args, row.data["error"], final=True)
    outcome, tool = row.data["result"], turn.tools[node.tool]
    turn.records.call(node, outcome)
    if not outcome["fault"]:
        node.status, node.output, node.round = "succeeded", row.number, turn.progress.round
        return turn.records.step(node, output=outcome["result"])
    # A tool that refused did nothing, but a child run that failed may have done half of its work.
    kind = TOOL_KINDS.get(tool.kind)
    if not tool.idempotent and not (kind and kind.launch and outcome["fault"] == "failed"):
        turn.progress.acted[tool.name] -= 1
    return _fail(turn, node, outcome["arguments"], outcome["error"], outcome["fault"] in DECIDED_BY_A_PERSON)


def _fail(
    turn: Turn,
    node: Node,
    values: dict[str, Any],
    error: str,
    final: bool = False,
    like: Failure | None = None,
) -> None:
    progress, error = turn.progress, shorten(error, 1000)
    failure = Failure(
        round=progress.round, step=node.id, tool=node.tool, arguments=history.clip(values, 1000), error=error,
        call=guards.fingerprint(node.tool, values), final=final,
        signature=like.signature if like else guards.signature(node.tool, values, error),
    )  # fmt: skip
    progress.failures.append(failure)
    reflect = turn.options.enable_step_level_reflection and turn.definition.has_model and not final
    node.status = "reflecting" if reflect else "failed"
    turn.records.step(node, error=error)
    if reflect:
        turn.spawn(
            "reflect_on_step", node, step=node.written(), arguments=values, error=error, retries=node.attempt - 1,
            repeat=guards.times_seen(progress, failure) > 1, tools=progress.tools, history=turn.history(),
            failed_calls=[each.call for each in progress.failures], guidance=turn.guidance("reflection"),
        )  # fmt: skip


def on_reflected(turn: Turn, row: Input) -> None:
    node, found = turn.node_of(row.data), row.data.get("result") or row.data
    failure = turn.progress.last_failure(node)
    failure.action = found.get("action", "")
    if "reflection" in found:
        failure.reflection = found["reflection"]
        turn.records.reflection(found["reflection"], failure.action, node)
    else:
        turn.records.emit("notice", step=node.id, text=f"The failure could not be analysed: {found['error']}")
    if "call" in found:
        arguments.amend(node, found["call"]["tool"], found["before"], found["call"]["args"])
        node.status, node.attempt = "running", node.attempt + 1
        turn.progress.retries += 1
        return _call(turn, node, found["call"]["args"])
    node.status = "failed"
    turn.progress.halted |= failure.action == "replan"
    return turn.records.step(node)
