"""When a person says that a call with an unknown outcome worked, later steps may need its result."""

from typing import Any

from core.errors import Refusal
from core.expressions import Path
from core.expressions.keys import write_path
from core.runs.models import Part, Question, Run
from orchestration.definition import progress_of
from orchestration.execution.writer import job_in
from orchestration.rules.scope import Scope
from orchestration.runs import KINDS


def warn(question: Question) -> None:
    if paths := _paths_read(question):
        listed = ", ".join(write_path(("result", *path[2:])) for path in paths[:10])
        question.prompt += f" If it worked, give its result as JSON: later steps need {listed}."
        question.save(update_fields=["prompt"])


def check(question: Question, reply: dict[str, Any]) -> None:
    if reply["decision"] != "succeeded" or not (paths := _paths_read(question)):
        return
    result = reply["result"]
    if result in (None, "", {}):
        raise Refusal("Later steps need this call's result. Give it as JSON, or say that the call failed.")
    scope = Scope({"result": result}, frozenset())
    if missing := scope.missing(("result", *path[2:]) for path in paths):
        raise Refusal(f"Later steps need more of this call's result: {missing}. Give null for what it lacks.")


def _paths_read(question: Question) -> list[Path]:
    """What later steps read of the output of the step that asks. Only the step itself, if its keys are unsure."""
    if question.kind != Question.Kind.UNKNOWN_OUTCOME or not question.part:
        return []
    run = Run.objects.get(id=question.run_id)
    key = Part.objects.filter(id=question.part, name="call").values_list("key", flat=True).first()
    if run.kind not in KINDS or not key:
        return []
    progress = progress_of(run)
    job = job_in(key, progress)
    whole = ("steps", job.node.id)
    paths: list[Path] = []
    for id in progress.nodes.graph.dependents.get(job.node.id, ()):
        later = progress.nodes[id]
        read = [path for path in later.step.paths if path[:2] == whole]
        # A planner only guessed at the keys, and an item's result is one of a list.
        if later.step.infer or (read and (later.guessed or job.index is not None)):
            paths.append(whole)
        else:
            paths += read
    return list(dict.fromkeys(paths))
