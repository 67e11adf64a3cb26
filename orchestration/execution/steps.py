"""Starting each step when it can."""

from core.expressions import ExpressionError, paths_in_expression
from orchestration.execution import calls, jobs, loops
from orchestration.execution.writer import Writer
from orchestration.rules import scope
from orchestration.rules.nodes import Node
from orchestration.rules.progress import Job


def start_ready(writer: Writer) -> None:
    """A step may end at once, which can make others ready."""
    progress = writer.progress
    while True:
        for node in progress.take_ready():
            _start(writer, node)
        for id in list(progress.loops):
            loops.advance(writer, progress.nodes[id])
        if progress.halted or not progress.ready:
            return


def _start(writer: Writer, node: Node) -> None:
    node.attempt = 1
    job = Job(node)
    try:
        if node.step.condition and not node.step.filters_items and not scope.holds(node, writer.scope(job)):
            return _pass_over(writer, node)
    except ExpressionError as error:
        return _fail_unmade(writer, job, f"Its 'if' could not be worked out: {error}")
    if not node.step.for_each:
        return calls.begin(writer, job)
    try:
        loops.begin(writer, node)
    except ExpressionError as error:
        _fail_unmade(writer, job, f"Its 'for_each' gave no list: {error}")


def _pass_over(writer: Writer, node: Node) -> None:
    node.round = writer.progress.round
    writer.progress.end(node, "passed_over")
    writer.records.step(node)
    # Testing for a key is allowed, but whoever misspelt one should be able to see it.
    if missing := writer.scope(Job(node)).missing(paths_in_expression(node.step.condition)):
        writer.records.emit(
            "notice", step=node.id, text=f"Step '{node.id}' was passed over. Note that {missing}"
        )


def _fail_unmade(writer: Writer, job: Job, error: str) -> None:
    """There is no call to correct, so only a new plan could help."""
    failure = jobs.note_failure(writer, job, job.node.step.args, error, call="")
    jobs.give_up(writer, job, error=failure.error)
