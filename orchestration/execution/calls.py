"""Making a job's call: filling in its arguments, applying the guards, and dealing with what comes back."""

from typing import Any

from core.jsonutil import dumps
from core.runs.models import Input
from core.templating import TemplateError, paths_in_template
from core.tools.arguments import mend_arguments
from core.tools.specs import TOOL_KINDS, ToolSpec
from orchestration.execution import jobs
from orchestration.execution.writer import Writer, result_of
from orchestration.parts.results import StepReflected
from orchestration.rules import arguments, guards, samples
from orchestration.rules.history import Outcome
from orchestration.rules.nodes import Item
from orchestration.rules.progress import Job
from orchestration.rules.scope import Scope

DECIDED_BY_A_PERSON = ("rejected", "unknown")
NOT_FILLED = "The arguments could not be filled in: {}"


def begin(writer: Writer, job: Job) -> None:
    node = job.node
    scope = writer.scope(job)
    try:
        resolved = arguments.resolve(node, writer.tools[node.tool], scope)
    except TemplateError as error:
        return jobs.fail(writer, job, node.step.args, NOT_FILLED.format(error))
    if resolved.mended and not job.index:
        arguments.learn(node, resolved.mended, scope)
    if not resolved.unknown:
        return _call(writer, job, resolved.known)
    if not (writer.options.enable_dynamic_parameter_inference and writer.definition.has_model):
        return jobs.fail(writer, job, resolved.known, _cannot_infer(writer, job, resolved.unknown[0], scope))
    if node.loop and job.index == 0:
        node.loop.probing = resolved.unknown != node.step.infer
    writer.records.job(job)
    writer.spawn(
        "infer",
        job,
        step=node.step.plain(),
        known=samples.for_the_record(resolved.known),
        wanted=resolved.unknown,
        history=writer.history(writer.progress.nodes[id] for id in node.needs),
        item=[samples.sample(scope.names["item"], 4000)] if node.loop else [],
    )


def _cannot_infer(writer: Writer, job: Job, name: str, scope: Scope) -> str:
    why = "inference is switched off" if writer.definition.has_model else "no model is set up to infer it"
    cause = scope.missing(paths_in_template(job.node.step.args.get(name)))
    return f"No value was found for '{name}', and {why}. {cause}".strip()


def on_inferred(writer: Writer, row: Input) -> None:
    job = writer.job_of(row)
    node = job.node
    found = result_of(row)
    tool = writer.tools[node.tool]
    known = arguments.resolve(node, tool, writer.scope(job)).known
    if "error" in found:
        return jobs.fail(writer, job, known, f"The arguments could not be inferred: {found['error']}")
    values = dict(found["inferred"])
    # A value that the model saw only a sample of comes back as a reference to it.
    references = {name: values.pop(name) for name in found.get("references", ())}
    # The items after the first follow what was learnt from it.
    if not job.index:
        arguments.learn(node, values, writer.scope(job))
    if node.loop:
        node.loop.probing = False
    scope = writer.scope(job, also_reading=references)
    try:
        values |= {name: arguments.fill(tool, name, value, scope) for name, value in references.items()}
    except TemplateError as error:
        return jobs.fail(writer, job, known | values | references, NOT_FILLED.format(error))
    if references and job.index is None:
        infer = [name for name in node.step.infer if name not in references]
        node.step = node.step.changed(args=node.step.args | references, infer=infer, after=node.needs)
    _call(writer, job, known | values)


def _call(writer: Writer, job: Job, values: dict[str, Any]) -> None:
    progress = writer.progress
    tool = writer.tools[job.state.tool]
    values = mend_arguments(tool, values)
    shown = samples.for_the_record(values)
    job.state.call = guards.fingerprint(tool.name, values)
    recovering = progress.round > 1 or job.state.attempt > 1
    if recovering and _reuse(writer, job, tool, shown):
        return None
    if recovering and (before := guards.earlier_failure(progress, job, tool)):
        error = f"Refused: this very call has failed before ({before.error})"
        return jobs.fail(writer, job, values, error, signature=before.signature)
    is_doubled = guards.is_doubled(progress, job, tool)
    confirm = is_doubled or (recovering and guards.may_act_twice(progress, tool))
    if not tool.idempotent:
        progress.acted[tool.name] = progress.acted.get(tool.name, 0) + 1
    node = job.node
    by_model = node.guessed or bool(node.step.infer) or job.state.attempt > 1
    payload = {"tool": tool.name, "arguments": values, "confirm": confirm, "by_model": by_model}
    if job.index is None:
        writer.records.step(node, arguments=shown, error="")
    else:
        payload["call"] = job.state.call
    writer.spawn("call", job, **payload)


def _reuse(writer: Writer, job: Job, tool: ToolSpec, shown: dict[str, Any]) -> bool:
    """Give the job the outcome of an earlier plan's very same call, if there was one."""
    if numbers := writer.progress.finished_items.get(job.state.call):
        # Two like items of a loop were two calls, so each outcome serves one of them.
        number = numbers[0] if job.index is None else numbers.pop(0)
        jobs.succeed(writer, job, number, arguments=shown, reused=job.node.id)
        return True
    if (earlier := guards.earlier_outcome(writer.progress, job, tool)) and earlier.output is not None:
        jobs.succeed(writer, job, earlier.output, earlier.round, arguments=shown, reused=earlier.id)
        return True
    return False


def on_called(writer: Writer, row: Input) -> None:
    job = writer.job_of(row)
    if "error" in row.data:  # the part itself broke, so nobody knows what the tool did
        return jobs.fail(writer, job, job.node.step.args, row.data["error"], final=True)
    outcome: Outcome = row.data["result"]
    tool = writer.tools[job.state.tool]
    writer.records.call(job, outcome)
    if not outcome["fault"]:
        return jobs.succeed(writer, job, row.number)
    if not (tool.idempotent or _may_have_acted(tool, outcome["fault"])):
        writer.progress.acted[tool.name] -= 1
    sent = arguments.without_bound(tool, outcome["arguments"])
    is_final = outcome["fault"] in DECIDED_BY_A_PERSON
    jobs.fail(writer, job, sent, outcome["error"] or "", call=job.state.call, final=is_final)


def _may_have_acted(tool: ToolSpec, fault: str) -> bool:
    """A tool that failed did nothing. But a child run may have done half, and a rule may withhold a result."""
    if fault == "refused":
        return bool(tool.rules.get("sets")) or "result" in dumps(tool.rules.get("requires"))
    kind = TOOL_KINDS.get(tool.kind)
    return bool(kind and kind.launch) and fault == "failed"


def on_reflected(writer: Writer, row: Input) -> None:
    job = writer.job_of(row)
    found = result_of(row)
    failure = writer.progress.last_failure(job)
    failure.action = found.get("action", "")
    if "reflection" in found:
        failure.reflection = found["reflection"]
        writer.records.reflection(found["reflection"], failure.action, job)
    else:
        writer.records.emit(
            "notice", step=job.node.id, text=f"The failure could not be analysed: {found['error']}"
        )
    if "call" in found:
        return _retry(writer, job, found)
    if failure.action == "replan" and job.index is None:
        writer.progress.halted = True
    jobs.give_up(writer, job)


def _retry(writer: Writer, job: Job, found: StepReflected) -> None:
    tool = writer.tools[found["call"]["tool"]]
    values = found["call"]["args"]
    held: dict[str, str] = found.get("held", {})  # an argument, and the old one that it takes its value from
    templates = {name: job.node.step.args[old] for name, old in held.items()}
    scope = writer.scope(job)
    if isinstance(job.state, Item):
        job.state.tool = tool.name
    else:
        arguments.amend(job.node, tool.name, found["before"], values, held.items())
    job.state.status = "running"
    job.state.attempt += 1
    writer.progress.retries += 1
    try:
        values = values | {name: arguments.fill(tool, name, each, scope) for name, each in templates.items()}
    except TemplateError as error:
        return jobs.fail(writer, job, values | templates, NOT_FILLED.format(error))
    _call(writer, job, values)
