"""Ending a run. Its status comes from what the tools did; a model can only make it worse."""

from core.jsonutil import shorten
from core.runs.models import Input
from orchestration.flow.turn import Turn
from orchestration.rules.progress import Node, Progress


def skip_pending(turn: Turn) -> None:
    for node in turn.progress.having("pending"):
        node.status = "skipped"
        turn.records.step(node)


def conclude(turn: Turn, why: str = "") -> None:
    """End, with an answer in words if a person asked in words."""
    progress = turn.progress
    progress.shortfall = " ".join(filter(None, [*_shortfalls(turn), why]))
    if turn.definition.steps is not None or not progress.having("succeeded"):
        return finish(turn, progress.shortfall)
    return turn.spawn("answer", history=turn.history(), shortfall=progress.shortfall)


def _shortfalls(turn: Turn) -> list[str]:
    failures, evaluation = turn.progress.open_failures(), turn.progress.evaluation
    found = [f"Step '{each.step}' ({each.tool}) failed: {_sentence(each.error)}" for each in failures[:3]]
    if len(failures) > 3:
        found.append(f"{len(failures) - 3} more steps failed.")
    if evaluation and not evaluation["passed"] and not failures:
        found.append(f"The results scored {evaluation['score']}; {turn.options.success_threshold} is needed.")
    return found


def _sentence(text: str) -> str:
    return text if text.endswith((".", "。", "?", "!")) else f"{text}."


def on_answered(turn: Turn, row: Input) -> None:
    found, error = row.data.get("result") or row.data, turn.progress.shortfall
    if "error" in found:
        turn.records.emit("notice", text=f"No answer could be written: {found['error']}")
    elif not (error or found["achieved"]):
        error = "Every step ran, but the results do not achieve the task."
    finish(turn, error, found.get("answer", ""))


def time_out(turn: Turn) -> None:
    progress = turn.progress
    error = f"The task ran out of time: task_timeout_secs is {turn.options.task_timeout_secs:g}."
    for node in progress.having("running", "reflecting"):
        if node.status == "running" and not turn.tools[node.tool].idempotent:
            error += f" Step '{node.id}' ({node.tool}) was under way, and may have taken effect."
        node.status = "interrupted" if node.status == "running" else "failed"
        turn.records.step(node)
    skip_pending(turn)
    progress.executing = False
    finish(turn, " ".join([error, *_shortfalls(turn)]))


def finish(turn: Turn, error: str, answer: str = "") -> None:
    progress = turn.progress
    missing = [_not_achieved(progress, node) for node in progress.nodes if node.status != "succeeded"]
    summary = f"Not achieved. {error}" if error else "" if answer else _all_done(progress)
    text = "\n\n".join(filter(None, [answer.strip(), summary]))
    turn.step.emit("message", {"text": text}, "agent")
    result = {
        "answer": text,
        "steps": turn.outcomes.outputs(progress.nodes),
        "not_achieved": missing,
        "rounds": progress.round,
    }
    turn.step.fail(error, result) if error else turn.step.succeed(result)


def _all_done(progress: Progress) -> str:
    return f"All {len(progress.nodes)} steps succeeded." if len(progress.nodes) > 1 else "The step succeeded."


def _not_achieved(progress: Progress, node: Node) -> dict[str, str]:
    error = shorten(progress.last_failure(node).error, 300) if node.status == "failed" else ""
    return {"step": node.id, "description": node.description, "status": node.status, "error": error}
