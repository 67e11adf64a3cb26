"""The loop: select, plan, execute, evaluate, reflect, and plan again or answer."""

from collections.abc import Callable

from core.runs.context import Step
from core.runs.models import Input
from orchestration.execution import calls, clock, ending, loops, steps
from orchestration.execution.writer import Writer, result_of
from orchestration.parts.results import TaskReflected
from orchestration.rules import guards
from orchestration.rules.nodes import DONE, Node
from orchestration.rules.scenes import scene_for, split_intent
from orchestration.rules.schema import PlanStep, WrittenStep, with_quoted_names
from orchestration.rules.verdicts import Judgement


def advance(step: Step) -> None:
    writer = Writer(step)
    done = writer.progress.done
    if not writer.progress.started:
        _begin(writer)
        _execute(writer)
    elif not step.inputs and clock.is_up(writer):
        ending.time_out(writer)
    for row in step.inputs:
        name = row.data["name"] if row.kind == "part" else row.kind
        handle = HANDLERS.get(name)
        if handle and not step.ending:
            handle(writer, row)
            _execute(writer)
    if writer.progress.done != done:
        writer.records.tell_parent()
    clock.set_alarm(writer)
    step.state = writer.progress.stored()


def _begin(writer: Writer) -> None:
    progress = writer.progress
    definition = writer.definition
    progress.started = True
    writer.records.emit("task", text=progress.description, inputs=progress.inputs)
    if definition.steps is None:
        return writer.spawn("select", description=progress.description, has_files=bool(progress.files))
    progress.tools = list(writer.tools)
    progress.scene = scene_for(*split_intent(progress.description), definition.scenes)
    progress.adopt([], definition.graph(tuple(progress.inputs)))
    _propose(writer, definition.steps)


def _on_selected(writer: Writer, row: Input) -> None:
    progress = writer.progress
    found = result_of(row)
    if "error" in found:
        return ending.finish(writer, f"No tools could be selected: {found['error']}")
    progress.scene = found["scene"]
    progress.lessons = found["lessons"]
    progress.tools = found["shortlist"]
    writer.records.selection(found)
    _plan(writer, found["tools"])


def _plan(writer: Writer, tools: list[str], advice: TaskReflected | None = None) -> None:
    progress = writer.progress
    progress.is_stage = progress.round > 0 and advice is None
    writer.spawn(
        "plan",
        tools=tools,
        advice=advice,
        is_stage=progress.is_stage,
        history=writer.history(),
        lessons=progress.lessons,
        guidance=writer.guidance("planning"),
        kept=[node.stored() for node in progress.nodes.having(*DONE)],
        failed_calls=[failure.call for failure in progress.failures],
        failed_plans=progress.failed_plans,
    )


def _on_planned(writer: Writer, row: Input) -> None:
    progress = writer.progress
    found = result_of(row)
    progress.more = found.get("more", False)
    if found.get("steps"):
        progress.tools = list(dict.fromkeys(progress.tools + found["tools"]))
        progress.stages += progress.is_stage
        loops.remember_finished_items(writer)
        _adopt(writer, found["steps"], progress.round + 1, guessed=True)
        return _propose(writer, found["steps"])
    if "error" in found:
        why = f"No usable plan was made: {found['error']}"
    elif progress.is_stage:
        return _judge(writer)  # what it saw left nothing to do
    else:
        why = "The tools offer no way to do this."
    if progress.round:
        ending.conclude(writer, why)
    else:
        ending.finish(writer, why)


def _adopt(writer: Writer, written: list[WrittenStep], round: int, guessed: bool) -> None:
    progress = writer.progress
    kept = progress.nodes.having(*DONE)
    fresh = [PlanStep.model_validate(each) for each in written]
    fresh = with_quoted_names(fresh, progress.inputs, [node.id for node in kept])
    progress.adopt(kept + [Node.of(step, guessed, round) for step in fresh])


def _propose(writer: Writer, written: list[WrittenStep]) -> None:
    progress = writer.progress
    progress.round += 1
    progress.halted = False
    progress.evaluation = None
    progress.answer = None
    if writer.options.approve_plan:
        writer.records.plan("proposed")
        writer.spawn("approve", version=progress.round, steps=written)
    else:
        writer.records.plan("running")
        _set_going(writer)


def _on_edited(writer: Writer, row: Input) -> None:
    progress = writer.progress
    if row.data["version"] == progress.round and not progress.executing:
        _adopt(
            writer, row.data["steps"], progress.round, guessed=any(node.guessed for node in progress.nodes)
        )
        writer.records.plan("proposed", edited_by=row.data["by"])


def _on_decided(writer: Writer, row: Input) -> None:
    answer = result_of(row)
    if answer.get("decision") == "approve":
        writer.records.plan_status("running")
        return _set_going(writer)
    writer.records.plan_status("rejected")
    ending.skip_pending(writer)
    comment = answer.get("text") or answer.get("error") or ""
    ending.finish(writer, f"The plan was rejected. {comment}".strip())


def _set_going(writer: Writer) -> None:
    guards.note_planned_calls(writer.progress, vouched_for=writer.options.approve_plan)
    writer.progress.executing = True


def _execute(writer: Writer) -> None:
    progress = writer.progress
    if not progress.executing:
        return None
    steps.start_ready(writer)
    if progress.active:
        return None
    progress.executing = False
    failures = progress.open_failures()
    ending.skip_pending(writer)
    writer.records.plan_status("failed" if failures else "succeeded")
    if not failures and guards.may_plan_further(progress):
        return _plan(writer, progress.tools)
    _judge(writer)


def _judge(writer: Writer) -> None:
    failures = writer.progress.open_failures()
    wanted = failures or writer.options.enable_post_task_evaluation
    # A model is not asked to find a way round what a person has refused.
    if wanted and writer.definition.has_model and not any(failure.final for failure in failures):
        writer.spawn("evaluate", history=writer.history())
    else:
        ending.conclude(writer)


def _on_evaluated(writer: Writer, row: Input) -> None:
    progress = writer.progress
    found = result_of(row)
    passed = not progress.nodes.having("failed")
    if "error" in found:
        writer.records.emit("notice", text=f"The results could not be evaluated: {found['error']}")
    else:
        passed &= guards.passes(found["score"], found["completeness"], writer.options.success_threshold)
        judgement: Judgement = found | {"passed": passed}
        progress.evaluation = judgement
        writer.records.evaluation(judgement)
    guards.note_evaluation(progress, found.get("completeness", 0))
    if passed or not writer.options.enable_auto_reflection:
        return ending.conclude(writer)
    _reflect(writer)


def _reflect(writer: Writer) -> None:
    progress = writer.progress
    writer.spawn(
        "reflect_on_task",
        history=writer.history(),
        evaluation=progress.evaluation,
        answer=progress.answer,
        tools=progress.tools,
        guidance=writer.guidance("reflection"),
    )


def _on_reflected(writer: Writer, row: Input) -> None:
    progress = writer.progress
    found = result_of(row)
    if "error" in found:
        writer.records.emit("notice", text=f"The task could not be analysed: {found['error']}")
        return ending.conclude(writer)
    overruled = guards.reason_not_to_replan(progress) if found["should_replan"] else ""
    replan = found["should_replan"] and not overruled
    writer.records.reflection(found | {"overruled": overruled}, "replan" if replan else "stop")
    writer.records.lessons(found["lessons_learned"])
    if not replan:
        return ending.conclude(writer, overruled)
    unfinished = progress.nodes.having("failed", "skipped", "interrupted")
    progress.failed_plans.append(guards.plan_fingerprint(node.step for node in unfinished))
    _plan(writer, progress.tools, advice=found)


def _on_answered(writer: Writer, row: Input) -> None:
    progress = writer.progress
    found = result_of(row)
    if "error" in found:
        writer.records.emit("notice", text=f"No answer could be written: {found['error']}")
        return ending.finish(writer, progress.shortfall)
    if progress.shortfall or found["achieved"]:
        return ending.finish(writer, progress.shortfall, found["answer"])
    progress.answer = found["answer"]
    # A run of release 1.0.0 ended here, and its replay must too.
    if not writer.options.enable_auto_reflection or writer.definition.format == 1:
        return ending.conclude(writer)
    if not progress.evaluation:
        guards.note_evaluation(progress, completeness=0)
    _reflect(writer)


HANDLERS: dict[str, Callable[[Writer, Input], None]] = {
    "select": _on_selected,
    "plan": _on_planned,
    "edit": _on_edited,
    "approve": _on_decided,
    "infer": calls.on_inferred,
    "call": calls.on_called,
    "reflect_on_step": calls.on_reflected,
    "evaluate": _on_evaluated,
    "reflect_on_task": _on_reflected,
    "answer": _on_answered,
}
