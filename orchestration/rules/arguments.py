"""Working out a step's arguments when it starts, and keeping what was learnt for a saved workflow."""

from collections.abc import Iterator, Mapping
from typing import Any

from core.jsonutil import dumps
from core.schema import schema_problems
from core.templating import LONE, render_value
from core.tools.arguments import prepare_arguments
from core.tools.specs import ToolSpec
from orchestration.rules.progress import Node
from orchestration.rules.references import is_template, leads_nowhere, literal, references


def resolve(node: Node, tool: ToolSpec, names: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The arguments that code can fill in, and the names of those it cannot. Raises `TemplateError`.

    A planner refers to outputs that it has not seen, so where it guessed wrong the value is left open.
    """
    guesses = [name for name, value in node.args.items() if node.guessed and is_template(value)]
    unknown = [*node.infer, *(name for name in guesses if leads_nowhere(node.args[name], names))]
    values = render_value({name: value for name, value in node.args.items() if name not in unknown}, names)
    for name in guesses:
        if name in values and not _fits(tool, name, values[name]):
            inner = _unwrapped(name, values.pop(name))
            if inner is not None and _fits(tool, name, inner):
                values[name] = inner
                learn(node, {name: inner}, names["steps"])
            else:
                unknown.append(name)
    return values, unknown


def _fits(tool: ToolSpec, name: str, value: Any) -> bool:
    mended, _ = prepare_arguments(tool, {name: value})
    return not any(problem.path for problem in schema_problems(tool.parameters, mended))


def _unwrapped(name: str, value: Any) -> Any:
    """The one part of a whole output that can have been meant."""
    if not isinstance(value, dict):
        return None
    return next(iter(value.values())) if len(value) == 1 else value.get(name)


def learn(node: Node, found: Mapping[str, Any], outputs: Mapping[str, Any]) -> None:
    """Mend wrong guesses: point each at the one field that holds the value found, or mark it as inferred."""
    node.after = node.needs
    for name in [name for name in found if name in node.args]:
        guess = node.args[name]
        lone = isinstance(guess, str) and LONE.fullmatch(guess)
        steps = {str(each[1]) for each in references(guess) if lone and each[0] == "steps"}
        paths = list(_paths_to(found[name], {id: outputs[id] for id in steps}, "steps"))
        if len(steps) == len(paths) == 1:
            node.args[name] = f"{{{{ {paths[0]} }}}}"
        else:
            del node.args[name]
            node.infer.append(name)


def _paths_to(wanted: Any, value: Any, path: str) -> Iterator[str]:
    """Lists are not searched: picking an item is a judgement, which the next run must make anew."""
    if value == wanted:
        yield path
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _paths_to(
                wanted, item, f"{path}.{key}" if key.isidentifier() else f"{path}[{dumps(key)}]"
            )


def amend(node: Node, tool: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
    """Give a step a corrected call. Arguments that were right keep their references."""
    same = {name for name, value in after.items() if name in before and before[name] == value}
    node.infer = [name for name in node.infer if name in same]
    node.args = {
        name: node.args[name] if name in same and name in node.args else literal(value)
        for name, value in after.items()
        if name not in node.infer
    }
    node.tool, node.after = tool, node.needs
