"""Turning what a model or an editor wrote into the steps that are still to run."""

import itertools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from core.errors import Invalid, Problem
from core.jsonutil import dumps
from core.schema import parse, suggest
from core.tools.arguments import prepare_arguments
from core.tools.specs import ToolSpec
from orchestration.rules import guards
from orchestration.rules.nodes import Node
from orchestration.rules.references import is_template, texts_in, with_steps_prefix
from orchestration.rules.schema import Draft, PlanStep, with_quoted_names
from orchestration.rules.validation import plan_problems

UNKNOWN = "?"  # what a planner writes for an argument that depends on an output it cannot foresee
KEYS = [field.alias or name for name, field in PlanStep.model_fields.items()]
SYNONYMS = {
    "arguments": "args",
    "parameters": "args",
    "dependencies": "after",
    "depends_on": "after",
    "foreach": "for_each",
    "forEach": "for_each",
    # Dropping one of these would run a step that was meant to depend on something.
    "condition": "if",
    "when": "if",
}


@dataclass
class DraftContext:
    """What a draft is judged against."""

    tools: Mapping[str, ToolSpec]
    inputs: Collection[str]
    limit: int
    kept: Sequence[Node] = ()
    failed_calls: Collection[str] = ()
    failed_plans: Collection[str] = ()
    may_infer: bool = True
    may_be_done: bool = False  # it follows a plan that succeeded, so nothing may be left to do


def read_draft(data: Any, context: DraftContext) -> list[PlanStep]:
    """A model's plan, checked. Raises a ValueError that tells it what to mend."""
    raw = data.get("steps") if isinstance(data, dict) else data
    if not isinstance(raw, list):
        raise ValueError('the answer must be {"steps": [...]}')
    try:
        steps = parse(Draft, {"steps": [_tidied(step, index) for index, step in enumerate(raw)]}).steps
    except Invalid as invalid:
        raise ValueError(invalid.message) from None
    ids = [node.id for node in context.kept] + [step.id for step in steps]
    steps = [step.changed(args=with_steps_prefix(step.args, ids)) for step in steps]
    steps = _with_inference(new_steps(steps, context), context)
    _order_by_variables(steps, context)
    if problems := [*problems_of(steps, context), *_model_problems(steps, context)]:
        raise ValueError("; ".join(_worded(problem, steps) for problem in problems[:5]))
    if raw and not steps and not context.may_be_done:
        raise ValueError("those steps are already done; plan the work that is left")
    if steps and guards.plan_fingerprint(steps) in context.failed_plans:
        raise ValueError("this very plan has failed already; try another way")
    return steps


def problems_of(steps: Sequence[PlanStep], context: DraftContext) -> list[Problem]:
    kept = [node.id for node in context.kept]
    return plan_problems(steps, context.tools, context.inputs, context.limit, kept)


def new_steps(steps: Sequence[PlanStep], context: DraftContext) -> list[PlanStep]:
    """Leave out steps that restate finished ones, and rename those that only share an id with one."""
    kept = {node.id: node for node in context.kept}
    steps = [
        step
        for step in with_quoted_names(steps, context.inputs, kept)
        if not _restates(step, kept.get(step.id))
    ]
    taken = {*kept, *(step.id for step in steps)}
    renamed = {step.id: _free_id(step.id, taken) for step in steps if step.id in kept}
    result = []
    for step in steps:
        # A step that names its own id can only mean the old one.
        others = {old: new for old, new in renamed.items() if old != step.id}
        after = [others.get(name, name) for name in step.after]
        result.append(step.respelt("steps", others).changed(id=renamed.get(step.id, step.id), after=after))
    return result


def _restates(step: PlanStep, node: Node | None) -> bool:
    if node is None or step.tool != node.tool:
        return False
    if step.for_each != node.step.for_each or step.condition != node.step.condition:
        return False
    written = {name: value for name, value in step.args.items() if name not in node.step.infer}
    return written == node.step.args or guards.fingerprint(step.tool, step.args) == node.call


def _free_id(id: str, taken: set[str]) -> str:
    return next(name for number in itertools.count(2) if (name := f"{id[:90]}_{number}") not in taken)


def _tidied(step: Any, index: int) -> Any:
    if not isinstance(step, dict):
        return step
    named = {SYNONYMS.get(key, key): value for key, value in step.items() if value is not None}
    return {"id": f"s{index + 1}"} | {key: named[key] for key in KEYS if key in named}


def _with_inference(steps: list[PlanStep], context: DraftContext) -> list[PlanStep]:
    earlier = [node.id for node in context.kept]
    for step in steps:
        step.infer = [*step.infer, *(name for name, value in step.args.items() if value == UNKNOWN)]
        step.args = {name: value for name, value in step.args.items() if name not in step.infer}
        if step.infer and not step.after:  # it did not say where the value comes from
            step.after = list(earlier)
        earlier.append(step.id)
    return steps


def _order_by_variables(steps: list[PlanStep], context: DraftContext) -> None:
    """A tool whose rules read a variable waits for the earlier steps that set it, which a planner cannot see."""
    setters: list[tuple[str, str]] = []
    for step in steps:
        if tool := context.tools.get(step.tool):
            rules = dumps([tool.rules, tool.approval])
            needed = [id for variable, id in setters if "variables" in rules and variable in rules]
            step.after = list(dict.fromkeys([*step.after, *needed]))
            setters += [(variable, step.id) for variable in tool.rules.get("sets", ())]


def _model_problems(steps: Sequence[PlanStep], context: DraftContext) -> list[Problem]:
    """Mistakes that an author may make on purpose, but a model may not."""
    problems = []
    new_work = {step.id for step in steps if not any(_restates(step, node) for node in context.kept)}
    for index, step in enumerate(steps):
        if not (tool := context.tools.get(step.tool)):
            continue
        messages = unknown_arguments(tool, [*step.args, *step.infer])
        if step.infer and not context.may_infer:
            messages.append(f"'{step.infer[0]}' needs a value")
        if step.for_each and not (step.infer or any("item" in text for text in texts_in(step.args))):
            messages.append("with for_each, an argument must use {{ item }}; otherwise leave for_each out")
        call = guards.fingerprint(step.tool, prepare_arguments(tool, step.args)[0])
        prepared_for = tool.idempotent and new_work.intersection(step.after)  # as in "sign in first"
        if call in context.failed_calls and not (step.infer or is_template(step.args) or prepared_for):
            message = "this very call has failed already; change its tool or its arguments"
            if tool.idempotent:
                message += ', or name in "after" a new step that removes the cause'
            messages.append(message)
        problems += [Problem((index,), message) for message in messages]
    return problems


def unknown_arguments(tool: ToolSpec, names: Collection[str]) -> list[str]:
    known = tool.parameters.get("properties")
    names = [name for name in names if name not in tool.rules.get("bind", ())]
    if not known or "additionalProperties" in tool.parameters:  # then the schema itself decides
        return []
    return [
        f"{tool.name} has no argument '{name}'{suggest(name, known)}" for name in names if name not in known
    ]


def _worded(problem: Problem, steps: Sequence[PlanStep]) -> str:
    if not problem.path:
        return problem.message
    return f"step {steps[int(problem.path[0])].id}: {Problem(problem.path[1:], problem.message)}"
