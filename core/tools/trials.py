"""An author's trial of a tool. It is a run, so that a call that is really sent is journaled like any other."""

import functools
from dataclasses import asdict, replace
from typing import Any, Literal

from django.utils import timezone
from pydantic import BaseModel

from core.jsonutil import JsonObject, dumps
from core.runs import journal
from core.runs.context import Step
from core.runs.kinds import Launch
from core.tools import http
from core.tools.calls import Staging, call_tool, look_up_for_a_rule
from core.tools.gate import Caller, Consent, Gate, Stopped
from core.tools.outcomes import Outcome
from core.tools.pinning import pin, unpin
from core.tools.registry import find_tool
from core.tools.specs import ToolError, ToolSpec

KIND = "tool_trial"
# These change things even where they are safe to repeat.
WRITING_METHODS = ("PUT", "PATCH", "DELETE")


class Trial(BaseModel):
    arguments: JsonObject
    variables: JsonObject
    customer: str
    send: bool  # even if it changes things
    may_approve: bool  # the author is an operator too


class RuleReport(BaseModel):
    rule: str
    passed: bool | None  # None if it was not reached
    message: str = ""


class Report(BaseModel):
    ending: Literal["stopped", "held", "unapproved", "failed", "withheld", "done"] = "stopped"
    error: str = ""
    verdicts: list[RuleReport] = []
    lookups: JsonObject = {}
    question: str = ""
    needs_approval: bool = False
    request: str = ""
    reply: Any = None
    variables: JsonObject = {}


def launch(tool: ToolSpec, trial: Trial) -> Launch:
    return Launch(KIND, tool.name, f"Trial · {tool.name}", dict(pin(tool)), trial.model_dump())


def changes_things(tool: ToolSpec) -> bool:
    return not tool.idempotent or (tool.kind == "http" and tool.config.get("method") in WRITING_METHODS)


def step(step: Step) -> None:
    trial = Trial(**step.state)
    caller = Caller(variables=trial.variables, customer=trial.customer, has_customer=True)
    now = journal.once(step, "now", lambda: timezone.localtime().isoformat())
    gate = Gate(unpin(step.definition), caller, now)
    report = Report()
    try:
        _pass_through(step, trial, gate, report)
    except (Stopped, ToolError) as error:
        report.error = str(error)
    judged = {verdict.rule for verdict in gate.verdicts}
    report.verdicts = [RuleReport(**asdict(verdict)) for verdict in gate.verdicts]
    report.verdicts += [
        RuleReport(rule=each.if_, passed=None) for each in gate.rules.requires if each.if_ not in judged
    ]
    report.lookups = gate.lookups
    step.succeed(report.model_dump())


def _pass_through(step: Step, trial: Trial, gate: Gate, report: Report) -> None:
    """Fill in the report as far as the call gets."""
    tool = gate.tool
    look_up = functools.partial(look_up_for_a_rule, step, gate.caller, _staging(tool, trial))
    proposal = gate.before(trial.arguments, lambda key, *call: look_up(f"look-up/{key}", *call))
    bare = replace(tool.unbound(), approval=False)
    report.question = proposal.question
    report.needs_approval = gate.needs_approval()
    report.request = _request(bare, proposal.arguments)
    if report.needs_approval and not trial.may_approve:
        report.ending = "unapproved"
        return
    if (report.needs_approval or changes_things(tool)) and not trial.send:
        report.ending = "held"
        return
    outcome = call_tool(
        step, "call", bare, proposal.arguments, retries=0, caller=gate.caller, consent=Consent(shown=True)
    )
    report.reply = outcome.result
    if not outcome.ok:
        report.ending = "failed"
        report.error = outcome.error or ""
        return
    report.ending = "withheld"  # unless the rules that read the result let it through
    changed = outcome.customer_variables | outcome.variables
    report.variables = changed | gate.after(outcome.result, changed)
    report.ending = "done"


def _request(tool: ToolSpec, arguments: JsonObject) -> str:
    if tool.kind == "http":
        return http.request_text(tool, arguments)
    return f"{tool.name}({dumps(arguments)})"


def _staging(tried: ToolSpec, trial: Trial) -> Staging:
    """No operator is called to a trial, and no look-up changes anything unasked."""

    def find(name: str) -> ToolSpec | None:
        tool = find_tool(name)
        return replace(tool, approval=False) if tool else None

    def stand_in(name: str, arguments: JsonObject, is_lookup: bool) -> Outcome | None:
        tool = find_tool(name)
        if tool and tool.approval and not trial.may_approve:
            return Outcome(name, arguments).failed("rejected", f"{name} may need an operator's approval.")
        if tool and changes_things(tool) and not trial.send:
            return Outcome(name, arguments).failed("rejected", f"{name} was not called: it changes things.")
        return None

    return Staging(find, stand_in, within=(tried.name,))
