"""Ending a run. Its status comes from what the tools did; a model can only make it worse."""

from typing import Any

from django.urls import reverse

from core.jsonutil import shorten
from orchestration.execution.writer import Writer
from orchestration.rules.nodes import Node
from orchestration.rules.progress import Job, Progress

NOT_ACHIEVED = "Every step ran, but the results do not achieve the task."
FAILURES_NAMED = 3


def skip_pending(writer: Writer) -> None:
    for node in writer.progress.nodes.having("pending"):
        node.status = "skipped"
        writer.records.step(node)


def conclude(writer: Writer, why: str = "") -> None:
    """End, with an answer in words if a person asked in words."""
    progress = writer.progress
    if progress.answer is not None:
        return finish(writer, f"{NOT_ACHIEVED} {why}".strip(), progress.answer)
    progress.shortfall = " ".join(filter(None, [*_shortfalls(writer), why]))
    if writer.definition.steps is not None or not progress.done:
        return finish(writer, progress.shortfall)
    writer.spawn("answer", history=writer.history(), shortfall=progress.shortfall)


def _shortfalls(writer: Writer) -> list[str]:
    failures = writer.progress.open_failures()
    evaluation = writer.progress.evaluation
    found = [
        f"Step '{each.step}' ({each.tool}) failed: {_sentence(each.error)}"
        for each in failures[:FAILURES_NAMED]
    ]
    if len(failures) > FAILURES_NAMED:
        found.append(f"{len(failures) - FAILURES_NAMED} more steps failed.")
    if evaluation and not evaluation["passed"] and not failures:
        threshold = writer.options.success_threshold
        if evaluation["score"] < threshold:
            found.append(f"The results scored {evaluation['score']}; {threshold} is needed.")
        else:
            found.append(f"The results are only {evaluation['completeness']}% complete.")
    return found


def _sentence(text: str) -> str:
    return text if text.endswith((".", "。", "?", "!")) else f"{text}."


def time_out(writer: Writer) -> None:
    progress = writer.progress
    error = f"The task ran out of time: task_timeout_secs is {writer.options.task_timeout_secs:g}."
    for node in progress.nodes.having("running", "reflecting"):
        if node.status == "running" and not writer.tools[node.tool].idempotent:
            error += f" Step '{node.id}' ({node.tool}) was under way, and may have taken effect."
        progress.end(node, "interrupted" if node.status == "running" else "failed")
        writer.records.step(node)
    skip_pending(writer)
    progress.executing = False
    finish(writer, " ".join([error, *_shortfalls(writer)]))


def finish(writer: Writer, error: str, answer: str = "") -> None:
    progress = writer.progress
    paragraphs = [answer.strip()]
    if error:
        paragraphs.append(f"Not achieved. {error}")
    elif not answer:
        paragraphs.append(_all_done(progress))
    text = "\n\n".join(filter(None, paragraphs))
    writer.step.emit("message", {"text": text}, "agent")
    result: dict[str, Any] = {
        "answer": text,
        "steps": writer.outcomes.outputs(progress.nodes),
        "not_achieved": [_not_achieved(progress, node) for node in progress.nodes if not node.done],
        "rounds": progress.round,
    }
    if saved := [node for node in progress.nodes.having("succeeded") if node.step.file]:
        result["files"] = [_file(writer, node) for node in saved]
    if error:
        writer.step.fail(error, result)
    else:
        writer.step.succeed(result)


def _all_done(progress: Progress) -> str:
    count = len(progress.nodes)
    if passed_over := len(progress.nodes.having("passed_over")):
        return f"Done. Steps that succeeded: {count - passed_over}. Passed over: {passed_over}."
    return f"All {count} steps succeeded." if count > 1 else "The step succeeded."


def _not_achieved(progress: Progress, node: Node) -> dict[str, str]:
    error = shorten(progress.last_failure(Job(node)).error, 300) if node.status == "failed" else ""
    return {"step": node.id, "description": node.step.description, "status": node.status, "error": error}


def _file(writer: Writer, node: Node) -> dict[str, str]:
    url = reverse("task-download", args=[writer.step.run.id], query={"step": node.id})
    return {"name": node.step.file, "step": node.id, "url": url}
