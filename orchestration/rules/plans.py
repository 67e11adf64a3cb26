"""A plan's steps, and the checks that it passes before anything runs."""

import graphlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from core.errors import Problem
from core.expressions import read_key
from core.schema import Shape, Slug, Texts, schema_problems, suggest
from core.templating import TemplateError
from core.tools.arguments import prepare_arguments
from core.tools.specs import ToolSpec
from orchestration.rules.references import awkward, is_template, references, respell


class PlanStep(Shape):
    id: Slug
    description: str = ""
    tool: str
    args: dict[str, Any] = {}
    after: Texts = []
    infer: Texts = []  # arguments that the model works out from earlier outputs when the step starts

    @property
    def needs(self) -> list[str]:
        """The steps that must have succeeded first."""
        read = (str(found[1]) for found in references(self.args) if found[0] == "steps" and found[1:])
        return list(dict.fromkeys([*self.after, *read]))


def spelt_out(steps: Sequence[PlanStep], inputs: Iterable[str], kept: Iterable[str] = ()) -> list[PlanStep]:
    """The steps, with `steps.find-order` written as Jinja needs it."""
    ids, names = awkward([*kept, *(step.id for step in steps)]), awkward(inputs)
    return [
        step.model_copy(update={"args": respell(respell(step.args, "steps", ids), "inputs", names)})
        for step in steps
    ]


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
    ids, seen, problems = {*kept, *(step.id for step in steps)}, set(kept), []
    graph: dict[str, list[str]] = {}
    for index, step in enumerate(spelt_out(steps, inputs, kept)):
        found = list(_tool_problems(step, tools))
        if step.id in seen:
            found.append(Problem(("id",), f"the id '{step.id}' is used twice"))
        seen.add(step.id)
        if not (dangling := list(_reference_problems(step, ids, inputs))):
            graph[step.id] = step.needs
        problems += [problem.under(index) for problem in found + dangling]
    return problems + _cycle(graph, steps)


def _tool_problems(step: PlanStep, tools: Mapping[str, ToolSpec]) -> Iterator[Problem]:
    if step.tool not in tools:
        yield Problem(("tool",), f"there is no tool '{step.tool}'{suggest(step.tool, tools)}")
        return
    args, _ = prepare_arguments(tools[step.tool], step.args)
    args |= dict.fromkeys(step.infer, "{{ later }}")
    for problem in schema_problems(tools[step.tool].parameters, args):
        value: Any = args
        for key in problem.path:
            value = read_key(value, key)
        if not (problem.path and is_template(value)):  # its value is checked once it is known
            yield Problem(("args", *problem.path), f"{step.tool}: {problem.message}")


def _reference_problems(step: PlanStep, ids: Collection[str], inputs: Collection[str]) -> Iterator[Problem]:
    for name in step.after:
        if name not in ids:
            yield Problem(("after",), f"there is no step '{name}'{suggest(name, ids)}")
    known = {"steps": ids, "inputs": inputs}
    for argument, value in step.args.items():
        try:
            messages = [_dangling(found, known) for found in references(value)]
        except TemplateError as error:
            messages = [str(error)]
        yield from (Problem(("args", argument), message) for message in dict.fromkeys(messages) if message)


def _dangling(reference: tuple[Any, ...], known: Mapping[str, Collection[str]]) -> str:
    root, *keys = reference
    if root not in known:
        hint = f"steps.{root}" if root in known["steps"] else "steps.ID or inputs.NAME"
        return f"'{root}' means nothing here; write {hint}"
    if not keys:
        return "name the step, as in steps.ID" if root == "steps" else ""
    if keys[0] in known[root]:
        return ""
    return f"there is no {root[:-1]} '{keys[0]}'{suggest(keys[0], known[root])}"


def _cycle(graph: dict[str, list[str]], steps: Sequence[PlanStep]) -> list[Problem]:
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        circle = error.args[1]
        index = next(index for index, step in enumerate(steps) if step.id == circle[0])
        return [Problem((index,), f"the steps wait for each other in a cycle: {' → '.join(circle)}")]
    return []
