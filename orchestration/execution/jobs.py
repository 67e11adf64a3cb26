"""How a step, or an item of a loop, ends: with an outcome, or with a failure that may be reflected on."""

from typing import Any

from core.jsonutil import shorten
from orchestration.execution.writer import Writer
from orchestration.rules import arguments, guards, samples
from orchestration.rules.nodes import StepStatus
from orchestration.rules.progress import Failure, Job

ITEM_FAILURES_KEPT = 10  # for each loop, beyond those that a reflection is still working on
MAX_LOOP_CHARACTERS = 20_000_000
UNCHANGED = "<unchanged {}>"


def succeed(writer: Writer, job: Job, number: int, round: int | None = None, **details: Any) -> None:
    """`number` is that of the input with the outcome, which came in `round` if not in this one."""
    node = job.node
    output = writer.outcomes.numbered([number])[number]["result"]
    if node.loop and job.index is not None:
        node.loop.outputs[job.index] = number
        node.loop.size += samples.size_of(output, MAX_LOOP_CHARACTERS)
        return end_item(writer, job, "succeeded", **details)
    node.output = number
    node.round = round or writer.progress.round
    writer.progress.end(node, "succeeded")
    writer.records.step(node, output=output, **details)


def end_item(writer: Writer, job: Job, status: StepStatus, **details: Any) -> None:
    loop = job.node.loop
    assert loop and job.index is not None
    job.state.status = status
    loop.ended += 1
    loop.probing = False
    if status == "failed":
        loop.failed.append(job.index)
    writer.records.job(job, **details)
    if status == "failed" or job.state.attempt > 1:
        _forget_spare_failures(writer, job)
    del loop.open[job.index]


def _forget_spare_failures(writer: Writer, job: Job) -> None:
    """A thousand like failures would fill the state and every prompt. The events have them all."""
    progress = writer.progress
    assert job.node.loop
    own = [each for each in progress.failures if (each.round, each.step) == (progress.round, job.node.id)]
    if job.state.status == "failed":
        is_spare = len(job.node.loop.failed) > ITEM_FAILURES_KEPT and not progress.last_failure(job).final
    else:
        is_spare = len(own) > ITEM_FAILURES_KEPT
    if is_spare:
        spare = {id(each) for each in own if each.item == job.index}
        progress.failures = [each for each in progress.failures if id(each) not in spare]


def note_failure(writer: Writer, job: Job, values: dict[str, Any], error: str, **known: Any) -> Failure:
    """`known` has whatever fields of the failure the caller can give better."""
    tool = job.state.tool
    fields = {
        "round": writer.progress.round,
        "step": job.node.id,
        "item": job.index,
        "tool": tool,
        "arguments": samples.clip(values, 1000),
        "error": shorten(error, 1000),
        "call": guards.fingerprint(tool, values),
        "signature": guards.signature(tool, values, shorten(error, 1000)),
    }
    failure = Failure(**fields | known)
    writer.progress.failures.append(failure)
    return failure


def fail(writer: Writer, job: Job, values: dict[str, Any], error: str, **known: Any) -> None:
    progress = writer.progress
    failure = note_failure(writer, job, values, error, **known)
    may_reflect = writer.options.enable_step_level_reflection and writer.definition.has_model
    if failure.final or not may_reflect or guards.is_hopeless_in_loop(progress, failure):
        return give_up(writer, job, error=failure.error)
    job.state.status = "reflecting"
    writer.records.job(job, error=failure.error)
    writer.spawn(
        "reflect_on_step",
        job,
        step=job.node.step.changed(tool=job.state.tool).plain(),
        arguments=samples.for_the_record(values),
        held={name: UNCHANGED.format(name) for name in arguments.too_long_to_retype(job.node, values)},
        error=failure.error,
        retries=job.state.attempt - 1,
        repeat=guards.times_seen(progress, failure) > 1,
        tools=progress.tools,
        history=writer.history(),
        failed_calls=[each.call for each in progress.failures],
        guidance=writer.guidance("reflection"),
    )


def give_up(writer: Writer, job: Job, **details: Any) -> None:
    if job.index is not None:
        return end_item(writer, job, "failed", **details)
    writer.progress.end(job.node, "failed")
    writer.records.step(job.node, **details)
