"""The loop: select, plan, execute, evaluate, reflect, and plan again or answer."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from core.runs.context import Step
from core.runs.models import Input
from orchestration.flow import clock, ending, steps
from orchestration.flow.turn import Turn
from orchestration.rules import guards
from orchestration.rules.plans import PlanStep, spelt_out
from orchestration.rules.progress import Node
from orchestration.rules.scenes import scene_for, split_intent


def advance(step: Step) -> None:
    turn = Turn(step)
    done = len(turn.progress.having("succeeded"))
    if not turn.progress.started:
        _begin(turn)
        _execute(turn)
    elif not step.inputs and clock.is_up(turn):
        ending.time_out(turn)
    for row in step.inputs:
        if not step.ending and (handle := HANDLERS.get(row.data["name"] if row.kind == "part" else row.kind)):
            handle(turn, row)
            _execute(turn)
    if len(turn.progress.having("succeeded")) != done:
        turn.records.tell_parent()
    clock.set_alarm(turn)
    step.state = turn.progress.model_dump(exclude_defaults=True)


def _result(row: Input) -> dict[str, Any]:
    """A part's result. One that broke has only an `error`, like one whose model failed."""
    return row.data.get("result") or row.data


def _begin(turn: Turn) -> None:
    progress, saved = turn.progress, turn.definition.steps
    progress.started = True
    turn.records.emit("task", text=progress.description, inputs=progress.inputs)
    if saved is None:
        return turn.spawn("select", description=progress.description)
    progress.tools = list(turn.tools)
    progress.scene = scene_for(*split_intent(progress.description), turn.definition.scenes)
    return _propose(turn, saved, guessed=False)


def _on_selected(turn: Turn, row: Input) -> None:
    progress, found = turn.progress, _result(row)
    if "error" in found:
        return ending.finish(turn, f"No tools could be selected: {found['error']}")
    progress.scene, progress.lessons, progress.tools = found["scene"], found["lessons"], found["shortlist"]
    turn.records.selection(found)
    return _plan(turn, found["tools"])


def _plan(turn: Turn, tools: list[str], advice: dict[str, Any] | None = None) -> None:
    progress = turn.progress
    turn.spawn(
        "plan", tools=tools, advice=advice, history=turn.history(), lessons=progress.lessons,
        guidance=turn.guidance("planning"), kept=[node.model_dump() for node in progress.having("succeeded")],
        failed_calls=[failure.call for failure in progress.failures], failed_plans=progress.failed_plans,
    )  # fmt: skip


def _on_planned(turn: Turn, row: Input) -> None:
    progress, found = turn.progress, _result(row)
    if found.get("steps"):
        progress.tools = list(dict.fromkeys(progress.tools + found["tools"]))
        return _propose(turn, found["steps"], guessed=True)
    why = (
        f"No usable plan was made: {found['error']}"
        if "error" in found
        else "The tools offer no way to do this."
    )
    return ending.conclude(turn, why) if progress.round else ending.finish(turn, why)


def _adopt(turn: Turn, written: list[dict[str, Any]], guessed: bool) -> None:
    progress, kept = turn.progress, turn.progress.having("succeeded")
    fresh = spelt_out(
        [PlanStep.model_validate(each) for each in written], progress.inputs, [n.id for n in kept]
    )
    progress.nodes = kept + [Node.of(each, guessed) for each in fresh]


def _propose(turn: Turn, written: list[dict[str, Any]], guessed: bool) -> None:
    progress = turn.progress
    progress.round, progress.halted, progress.evaluation = progress.round + 1, False, None
    _adopt(turn, written, guessed)
    turn.records.plan("proposed" if turn.options.approve_plan else "running")
    if turn.options.approve_plan:
        turn.spawn("approve", version=progress.round, steps=written)
    else:
        _set_going(turn)


def _on_edited(turn: Turn, row: Input) -> None:
    if row.data["version"] == turn.progress.round and not turn.progress.executing:
        _adopt(turn, row.data["steps"], guessed=any(node.guessed for node in turn.progress.nodes))
        turn.records.plan("proposed", edited_by=row.data["by"])


def _on_decided(turn: Turn, row: Input) -> None:
    answer = _result(row)
    approved = answer.get("decision") == "approve"
    turn.records.plan_status("running" if approved else "rejected")
    if approved:
        return _set_going(turn)
    ending.skip_pending(turn)
    return ending.finish(
        turn, f"The plan was rejected. {answer.get('text') or answer.get('error') or ''}".strip()
    )


def _set_going(turn: Turn) -> None:
    progress = turn.progress
    counts = dict(Counter(node.tool for node in progress.nodes))
    vouched_for = turn.options.approve_plan
    progress.planned_calls = (
        progress.planned_calls | counts if vouched_for else counts | progress.planned_calls
    )
    progress.executing = True


def _execute(turn: Turn) -> None:
    progress = turn.progress
    if not progress.executing:
        return
    steps.start_ready(turn)
    if any(node.active for node in progress.nodes):
        return
    progress.executing, failures = False, progress.open_failures()
    ending.skip_pending(turn)
    turn.records.plan_status("failed" if failures else "succeeded")
    wanted = failures or turn.options.enable_post_task_evaluation
    # A model is not asked to find a way round what a person has refused.
    if wanted and turn.definition.has_model and not any(failure.final for failure in failures):
        turn.spawn("evaluate", history=turn.history())
    else:
        ending.conclude(turn)


def _on_evaluated(turn: Turn, row: Input) -> None:
    progress, found = turn.progress, _result(row)
    failed = bool(progress.having("failed"))
    if "error" in found:
        turn.records.emit("notice", text=f"The results could not be evaluated: {found['error']}")
        passed = not failed
    else:
        passed = not failed and found["score"] >= turn.options.success_threshold
        progress.evaluation = found | {"passed": passed}
        turn.records.evaluation(progress.evaluation)
    guards.note_evaluation(progress, found.get("completeness", 0))
    if passed or not turn.options.enable_auto_reflection:
        return ending.conclude(turn)
    return turn.spawn(
        "reflect_on_task", history=turn.history(), evaluation=progress.evaluation, tools=progress.tools,
        guidance=turn.guidance("reflection"),
    )  # fmt: skip


def _on_reflected(turn: Turn, row: Input) -> None:
    progress, found = turn.progress, _result(row)
    if "error" in found:
        turn.records.emit("notice", text=f"The task could not be analysed: {found['error']}")
        return ending.conclude(turn)
    overruled = guards.reason_not_to_replan(progress) if found["should_replan"] else ""
    replan = found["should_replan"] and not overruled
    turn.records.reflection(found | {"overruled": overruled}, "replan" if replan else "stop")
    turn.records.lessons(found["lessons_learned"])
    if not replan:
        return ending.conclude(turn, overruled)
    progress.failed_plans.append(guards.plan_fingerprint(progress.having("failed", "skipped")))
    return _plan(turn, progress.tools, advice=found)


HANDLERS: dict[str, Callable[[Turn, Input], None]] = {
    "select": _on_selected,
    "plan": _on_planned,
    "edit": _on_edited,
    "approve": _on_decided,
    "infer": steps.on_inferred,
    "call": steps.on_called,
    "reflect_on_step": steps.on_reflected,
    "evaluate": _on_evaluated,
    "reflect_on_task": _on_reflected,
    "answer": ending.on_answered,
}
