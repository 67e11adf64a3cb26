"""Working out a step's arguments when it starts, and keeping what was learnt for a saved workflow."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from core.expressions import Path
from core.expressions.keys import write_path
from core.jsonutil import JsonObject, Schema
from core.schema import schema_problems
from core.templating import LONE, TemplateError, paths_in_template, render_checked, render_value
from core.tools.arguments import prepare_arguments
from core.tools.specs import ToolSpec
from orchestration.rules.files import File, takes_file
from orchestration.rules.nodes import Node
from orchestration.rules.references import is_template, literal, places_of, reference_to
from orchestration.rules.samples import size_of
from orchestration.rules.scope import Scope

# A model could only retype a sample of an argument that is longer than this.
LONG_REFERENCE = 1000
LONG_LITERAL = 4000
PYTHON_INPUTS = ("run_python", "inputs")
ARITHMETIC = ("calculate", "expression")
NEGATIVE_BASE = re.compile(r"-[\d.]+\s*(\*\*|\^)")
TEMPLATE_BASE = re.compile(r"(\{\{[^{}]*\}\})(?=\s*(\*\*|\^))")


@dataclass
class Resolved:
    known: JsonObject
    unknown: list[str]  # left to inference
    mended: JsonObject  # those of the known ones that a wrong guess led close to


def resolve(node: Node, tool: ToolSpec, scope: Scope) -> Resolved:
    """Raises `TemplateError`. A planner refers to outputs that it has not seen, so a wrong guess is left open."""
    args = without_bound(tool, node.step.args)
    guesses = [name for name, value in args.items() if node.guessed and is_template(value)]
    unknown = [*node.step.infer, *(name for name in guesses if _leads_nowhere(args[name], scope))]
    known = {name: fill(tool, name, value, scope) for name, value in args.items() if name not in unknown}
    mended = {}
    for name in guesses:
        if name in known and not _fits(tool, name, known[name]):
            inner = _unwrapped(name, known.pop(name))
            if inner is not None and _fits(tool, name, inner):
                mended[name] = inner
            else:
                unknown.append(name)
    return Resolved(known | mended, unknown, mended)


def without_bound(tool: ToolSpec, arguments: JsonObject) -> JsonObject:
    """The gate fills those, and no model is shown them."""
    return {name: value for name, value in arguments.items() if name not in tool.rules.get("bind", ())}


def fill(tool: ToolSpec, name: str, value: Any, scope: Scope) -> Any:
    """One argument. A missing key may leave an optional one out, but never makes a blank in a text."""
    schema = _property(tool.parameters, name)
    is_required = name in tool.parameters.get("required", ())
    try:
        if (tool.name, name) == PYTHON_INPUTS:  # the code needs each of its variables
            return render_checked(value, scope.names, scope.nullable)
        filled = _filled(value, schema, is_required, scope)
        if (tool.name, name) == ARITHMETIC and isinstance(value, str) and NEGATIVE_BASE.search(str(filled)):
            # With -3 for x, "{{ x }} ** 2" would be -9.
            return _filled(TEMPLATE_BASE.sub(r"(\1)", value), schema, is_required, scope)
        return filled
    except TemplateError as error:
        raise TemplateError(f"{name}: {str(error).removeprefix('cannot fill in the template: ')}") from None


def _filled(value: Any, schema: Mapping[str, Any], is_required: bool, scope: Scope) -> Any:
    if isinstance(value, dict):
        required = schema.get("required", ())
        return {
            key: _filled(item, _property(schema, key), key in required, scope) for key, item in value.items()
        }
    if isinstance(value, list):
        return [_filled(item, _or_any(schema.get("items")), is_required, scope) for item in value]
    if isinstance(value, str) and LONE.fullmatch(value) and not is_required:
        found = render_value(value, scope.names)
    else:
        found = render_checked(value, scope.names, scope.nullable)
    if not isinstance(found, File):
        return found
    if takes_file(schema):
        return {"name": found.name, "text": str(found)}
    return str(found)


def _property(schema: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    return _or_any(schema.get("properties", {}).get(name))


def _or_any(schema: Any) -> Schema:
    """A schema may also be `true`, or left out."""
    return schema if isinstance(schema, dict) else {}


def _leads_nowhere(value: Any, scope: Scope) -> bool:
    def is_absent(path: Path) -> bool:
        if path[:2] in scope.nullable:
            return False
        if path[0] == "inputs" and path[1:] and isinstance(scope.names["inputs"].get(path[1]), File):
            return False  # the planner was shown a file's keys, so it did not guess
        return bool(scope.missing([path])) or scope.read(path) is None

    return any(map(is_absent, paths_in_template(value)))


def _fits(tool: ToolSpec, name: str, value: Any) -> bool:
    mended, _ = prepare_arguments(tool, {name: value})
    return not any(problem.path for problem in schema_problems(tool.parameters, mended))


def _unwrapped(name: str, value: Any) -> Any:
    """The one part of a whole output that can have been meant."""
    if not isinstance(value, dict):
        return None
    if len(value) == 1:
        return next(iter(value.values()))
    return value.get(name)


def plain_reference(value: Any) -> Path | None:
    """The path in a value that is nothing but `{{ a.b }}`."""
    if not (isinstance(value, str) and (lone := LONE.fullmatch(value))):
        return None
    try:
        paths = paths_in_template(value)
    except TemplateError:
        return None
    if len(paths) == 1 and write_path(paths[0]) == lone[1].strip().replace("'", '"'):
        return paths[0]
    return None


def learn(node: Node, found: Mapping[str, Any], scope: Scope) -> None:
    """Mend wrong guesses: point each at the one field that holds the value found, or mark it as inferred."""
    args = dict(node.step.args)
    infer = list(node.step.infer)
    for name in [name for name in found if name in args]:
        is_lone = isinstance(args[name], str) and LONE.fullmatch(args[name])
        roots = {
            _root(path) for path in paths_in_template(args[name]) if is_lone and path[0] in ("steps", "item")
        }
        places = [place for root in roots for place in places_of(found[name], scope.read(root), root)]
        if len(roots) == len(places) == 1:
            args[name] = reference_to(places[0])
        else:
            del args[name]
            infer.append(name)
    node.step = node.step.changed(args=args, infer=infer, after=node.needs)


def _root(path: Path) -> Path:
    return path[:1] if path[0] == "item" else path[:2]


def too_long_to_retype(node: Node, values: Mapping[str, Any]) -> list[str]:
    """The arguments that a correction must leave as they are. Code is the model's own, however long."""
    names = []
    for name, value in values.items():
        is_reference = is_template(node.step.args.get(name))
        limit = LONG_REFERENCE if is_reference else LONG_LITERAL
        is_python_data = is_reference and (node.tool, name) == PYTHON_INPUTS
        if name in node.step.args and name != "code" and (is_python_data or size_of(value, limit) > limit):
            names.append(name)
    return names


def amend(
    node: Node,
    tool: str,
    before: Mapping[str, Any],
    after: Mapping[str, Any],
    held: Iterable[tuple[str, str]],
) -> None:
    """Give a step a corrected call. `held` pairs an argument with the old one whose template it takes over."""
    old = node.step
    kept = {name: name for name, value in after.items() if name in before and before[name] == value}
    kept.update(held)
    infer = [name for name in old.infer if kept.get(name) == name]
    args = {}
    for name, value in after.items():
        if kept.get(name) in old.args:
            args[name] = old.args[kept[name]]
        elif name not in infer:
            args[name] = literal(value)
            was_reference = name in old.infer or is_template(old.args.get(name))
            # Under another tool the name may differ, so any reference that was dropped counts.
            if name not in before:
                was_reference = any(is_template(old.args.get(each)) for each in before if each not in kept)
            node.corrected[name] = was_reference or node.corrected.get(name, False)
    node.step = old.changed(tool=tool, args=args, infer=infer, after=node.needs)
