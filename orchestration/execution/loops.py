"""Repeating a step over a list, a few items at a time."""

from typing import Any

from core.expressions import ExpressionError
from core.jsonutil import dumps, shorten
from orchestration.execution import calls, jobs
from orchestration.execution.writer import Writer
from orchestration.rules import scope
from orchestration.rules.nodes import Item, Loop, Node
from orchestration.rules.progress import Job


def begin(writer: Writer, node: Node) -> None:
    """Raises `ExpressionError` if there is no list."""
    progress = writer.progress
    total = len(_items(writer, node))
    node.loop = Loop(outputs=[None] * total, now=writer.now())
    progress.loops.append(node.id)
    if node.tool in progress.newly_planned:
        progress.planned_calls[node.tool] += total - 1
    writer.records.step(node, items_total=total)


def _items(writer: Writer, node: Node) -> list[Any]:
    names = writer.scope(Job(node))
    try:
        return scope.items_of(node, names)
    except ExpressionError:
        if not (node.guessed and (found := scope.only_list(node, names))):
            raise
    node.step = node.step.changed(for_each=found)
    return scope.items_of(node, names)


def advance(writer: Writer, node: Node) -> None:
    loop = node.loop
    assert loop
    while len(loop.open) < node.step.concurrency and not loop.probing and _may_go_on(writer, loop):
        job = Job(node, loop.next)
        loop.open[loop.next] = Item(tool=node.tool)
        loop.next += 1
        _begin_item(writer, job)
    if not (loop.open or _may_go_on(writer, loop)):
        _end(writer, node, loop)


def _may_go_on(writer: Writer, loop: Loop) -> bool:
    return loop.next < loop.total and loop.size <= jobs.MAX_LOOP_CHARACTERS and not writer.progress.halted


def _begin_item(writer: Writer, job: Job) -> None:
    try:
        is_wanted = not job.node.step.filters_items or scope.holds(job.node, writer.scope(job))
    except ExpressionError as error:
        failure = jobs.note_failure(writer, job, {}, f"Its 'if' could not be worked out: {error}")
        return jobs.give_up(writer, job, error=failure.error)
    if is_wanted:
        calls.begin(writer, job)
    else:
        jobs.end_item(writer, job, "passed_over")


def _end(writer: Writer, node: Node, loop: Loop) -> None:
    progress = writer.progress
    progress.loops.remove(node.id)
    loop.calls = {}
    if loop.failed:
        return _fail(writer, node, loop)
    if loop.size > jobs.MAX_LOOP_CHARACTERS:
        error = f"After {loop.ended:,} items the results passed the limit of {jobs.MAX_LOOP_CHARACTERS:,} characters."
        jobs.note_failure(writer, Job(node), node.step.args, error)
        return jobs.give_up(writer, Job(node), error=error)
    if loop.ended < loop.total:  # another step asked for a new plan
        progress.end(node, "interrupted")
        return writer.records.step(node)
    node.round = progress.round
    progress.end(node, "succeeded")
    writer.records.step(node, output=writer.outcomes.outputs([node])[node.id])


def _fail(writer: Writer, node: Node, loop: Loop) -> None:
    """The step's own failure sums up those of its items."""
    progress = writer.progress
    latest = {
        each.item: each for each in progress.failures if (each.round, each.step) == (progress.round, node.id)
    }
    failures = [latest[index] for index in sorted(loop.failed) if index in latest]
    first = failures[0]
    finished = sum(number is not None for number in loop.outputs)
    error = (
        f"{len(loop.failed):,} of {loop.total:,} items failed, and {finished:,} are done. "
        f"Item {(first.item or 0) + 1} {shorten(dumps(first.arguments), 150)}: {first.error}"
    )
    actions = {failure.action for failure in failures} - {""}
    failure = jobs.note_failure(
        writer,
        Job(node),
        node.step.args,
        error,
        signature=first.signature,
        final=any(each.final for each in failures),
        action="stop" if actions == {"stop"} else "",
    )
    progress.halted |= "replan" in actions
    jobs.give_up(writer, Job(node), error=failure.error)


def remember_finished_items(writer: Writer) -> None:
    """Before a new plan: no item is called again, except to look up afresh what a loop that succeeded found."""
    finished = writer.progress.finished_items
    for node in writer.progress.nodes:
        if node.loop and not (node.done and writer.tools[node.tool].idempotent):
            for number, outcome in writer.outcomes.numbered(node.loop.outputs).items():
                if "call" in outcome and number not in finished.setdefault(outcome["call"], []):
                    finished[outcome["call"]].append(number)
