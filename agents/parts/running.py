"""An action that runs a command in the sandbox, on a copy of the run's newest files."""

import time
from dataclasses import asdict

from agents.parts.workspace import ActionError, Workspace
from agents.rules.files.fences import fenced
from agents.rules.paths import side_by_side
from agents.rules.schema import Action
from agents.rules.state import Output
from core import sandbox
from core.runs import journal
from core.runs.context import PartContext
from core.runs.models import Call
from core.templating import render

SHOWN_CHARACTERS = 3000  # of each stream, in the message's text


def run_command(workspace: Workspace, action: Action) -> Output:
    names = workspace.briefing.names()
    files = workspace.briefing.files
    job = sandbox.Job(
        command=[render(word, names) for word in action.run or ()],
        files={name: files[path] for path, name in side_by_side(files).items()},
        limits=sandbox.Limits(seconds=action.seconds),
    )
    call = journal.find(workspace.context, "run") or _run_and_record(workspace.context, job)
    if call.status == Call.Outcome.FAILED:
        raise ActionError(call.error)
    result = sandbox.Result(**call.response)
    return Output(action=action.name, text=_describe(result), details={"output": call.response})


def _run_and_record(context: PartContext, job: sandbox.Job) -> Call:
    """No intent is stored first: a command changes nothing outside, so after a crash it is simply run again."""
    request = {"command": job.command, "seconds": job.limits.seconds, "files": list(job.files)}
    call = journal.new(context, "run", kind="tool", name="sandbox", request=request)
    began = time.monotonic()
    try:
        call.response = asdict(sandbox.run(job, context.lease.check))
        call.status = Call.Outcome.SUCCEEDED
    except sandbox.SandboxError as error:
        call.status = Call.Outcome.FAILED
        call.fault = "failed"
        call.error = str(error)
    call.seconds = time.monotonic() - began
    journal.record(context, call)
    return call


def _describe(result: sandbox.Result) -> str:
    paragraphs = [f"The command ended with exit code {result.exit_code}."]
    if result.timed_out:
        paragraphs = [f"The command timed out, and was stopped with exit code {result.exit_code}."]
    for name, text in (("stdout", result.stdout.rstrip()), ("stderr", result.stderr.rstrip())):
        if len(text) > SHOWN_CHARACTERS:
            paragraphs.append(f"The end of {name}:\n{fenced(text[-SHOWN_CHARACTERS:])}")
        elif text:
            paragraphs.append(f"{name}:\n{fenced(text)}")
    return "\n\n".join(paragraphs)
