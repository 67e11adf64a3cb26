"""The checks that a plan passes before anything runs."""

import graphlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from core.errors import Problem
from core.expressions import ExpressionError, Path, paths_in_expression, read_key
from core.jsonutil import JsonObject
from core.schema import schema_problems, suggest
from core.templating import TemplateError, paths_in_template
from core.tools.arguments import prepare_arguments
from core.tools.specs import ToolSpec
from orchestration.rules.references import is_template
from orchestration.rules.schema import PlanStep, with_quoted_names

LATER = "{{ later }}"  # stands in for an argument whose value is not known yet


def plan_problems(
    steps: Sequence[PlanStep],
    tools: Mapping[str, ToolSpec],
    inputs: Collection[str],
    limit: int,
    kept: Collection[str] = (),
) -> list[Problem]:
    """All that is wrong with some steps. `kept` names finished ones, which they may refer to."""
    if (count := len(steps) + len(kept)) > limit:
        return [Problem((), f"a plan may have at most {limit:,} steps, and this has {count:,}")]
    known = {"steps": {*kept, *(step.id for step in steps)}, "inputs": inputs}
    seen = set(kept)
    files = set()
    problems = []
    graph: dict[str, list[str]] = {}
    for index, step in enumerate(with_quoted_names(steps, inputs, kept)):
        found = list(_tool_problems(step, tools))
        if step.id in seen:
            found.append(Problem(("id",), f"the id '{step.id}' is used twice"))
        if step.file and step.file in files:
            found.append(Problem(("file",), f"two steps are saved as '{step.file}'"))
        seen.add(step.id)
        files.add(step.file)
        if not (dangling := list(_reference_problems(step, known))):
            graph[step.id] = step.needs
        problems += [problem.under(index) for problem in found + dangling]
    return problems + _cycle(graph, steps)


def argument_problems(tool: ToolSpec, args: JsonObject, only_later: bool = False) -> Iterator[Problem]:
    """A template's value is checked once it is known. With `only_later`, curly brackets are mere text."""
    for problem in schema_problems(tool.parameters, args):
        value: Any = args
        for key in problem.path:
            value = read_key(value, key)
        is_unknown = value == LATER if only_later else is_template(value)
        if not (problem.path and is_unknown):
            yield problem


def _tool_problems(step: PlanStep, tools: Mapping[str, ToolSpec]) -> Iterator[Problem]:
    if step.tool not in tools:
        yield Problem(("tool",), f"there is no tool '{step.tool}'{suggest(step.tool, tools)}")
        return
    args, _ = prepare_arguments(tools[step.tool], step.args)
    for problem in argument_problems(tools[step.tool], args | dict.fromkeys(step.infer, LATER)):
        yield Problem(("args", *problem.path), f"{step.tool}: {problem.message}")


def _reference_problems(step: PlanStep, known: Mapping[str, Collection[str]]) -> Iterator[Problem]:
    for name in step.after:
        if name not in known["steps"]:
            yield Problem(("after",), f"there is no step '{name}'{suggest(name, known['steps'])}")
    sources: dict[Path, Any] = {("args", name): value for name, value in step.args.items()}
    if step.for_each:
        sources[("for_each",)] = step.for_each
    if step.condition:
        sources[("if",)] = step.condition
    for place, source in sources.items():
        has_item = bool(step.for_each) and place != ("for_each",)
        try:
            paths = paths_in_template(source) if place[0] == "args" else paths_in_expression(source)
            messages = [_dangling(path, known, has_item) for path in paths]
        except (TemplateError, ExpressionError) as error:
            messages = [str(error)]
        yield from (Problem(place, message) for message in dict.fromkeys(messages) if message)


def _dangling(path: Path, known: Mapping[str, Collection[str]], has_item: bool) -> str:
    root = str(path[0])
    if root == "now" or (root == "item" and has_item):
        return ""
    if root in known["steps"] and root not in known:
        return f"'{root}' means nothing here; write steps.{root}"
    if root == "item":
        return "'item' is known only in the args and the 'if' of a step with 'for_each'"
    if root not in known:
        return f"'{root}' means nothing here; write steps.ID or inputs.NAME"
    if len(path) == 1:
        return "name the step, as in steps.ID" if root == "steps" else ""
    if (name := str(path[1])) in known[root]:
        return ""
    return f"there is no {root[:-1]} '{name}'{suggest(name, known[root])}"


def _cycle(graph: dict[str, list[str]], steps: Sequence[PlanStep]) -> list[Problem]:
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        circle = error.args[1]
        index = next(index for index, step in enumerate(steps) if step.id == circle[0])
        return [Problem((index,), f"the steps wait for each other in a cycle: {' → '.join(circle)}")]
    return []
