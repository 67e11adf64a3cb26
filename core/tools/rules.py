"""The rules that an author puts on a tool, and what is wrong with them. The gate enforces them."""

from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from core.errors import Path, Problem
from core.expressions import ExpressionError, names_in_expression, paths_in_expression
from core.jsonutil import JsonObject
from core.schema import Shape, Texts, Title, slug_problem, suggest
from core.templating import TemplateError, names_in_template, paths_in_template
from core.tools.specs import ToolSpec

GIVEN_NAMES = ("args", "variables", "customer", "today", "now")


def _as_expression(value: Any) -> Any:
    """YAML reads a bare `true` as a boolean."""
    return str(value).lower() if isinstance(value, bool) else value


def _one_or_more(value: Any) -> Any:
    return [value] if isinstance(value, dict) else value


Expression = Annotated[str, BeforeValidator(_as_expression)]


class Lookup(Shape):
    """A call to an idempotent tool, whose result the rules can read."""

    tool: Title
    args: JsonObject = {}
    for_each: str = ""
    if_: Expression = Field("", alias="if")

    @property
    def filters_items(self) -> bool:
        return bool(self.if_) and "item" in names_in_expression(self.if_)


class Requirement(Shape):
    if_: Expression = Field(alias="if", min_length=1)
    otherwise: str = ""

    @property
    def reads_result(self) -> bool:
        return "result" in names_in_expression(self.if_)


class Rules(Shape):
    bind: JsonObject = {}
    lookups: dict[str, Lookup] = {}
    requires: Annotated[list[Requirement], BeforeValidator(_one_or_more)] = []
    confirm: bool | str | dict[str, str] | None = None
    sets: JsonObject = {}
    reveal: Texts = []  # the parameters in which a placeholder becomes its private value again


NO_RULES = Rules()


def rules_of(tool: ToolSpec) -> Rules:
    return Rules.model_validate(tool.rules) if tool.rules else NO_RULES


def problems_in(tool: ToolSpec, find: Callable[[str], ToolSpec | None]) -> Iterator[Problem]:
    """What would stop every call: a name that leads nowhere, code that does not parse, a cycle of look-ups."""
    rules = rules_of(tool)
    parameters = tool.all_parameters.get("properties", {})
    known = set(GIVEN_NAMES)

    def check(path: Path, source: Any, *more: str, expression: bool = False) -> Iterator[Problem]:
        for message in _code_problems(source, {*known, *more}, parameters, expression):
            yield Problem(path, message)

    for name, template in rules.bind.items():
        if parameters and name not in parameters:
            yield Problem(("bind", name), f"{tool.name} has no parameter '{name}'{suggest(name, parameters)}")
        yield from check(("bind", name), template)
    for index, name in enumerate(rules.reveal):
        if parameters and name not in parameters:
            yield Problem(
                ("reveal", index), f"{tool.name} has no parameter '{name}'{suggest(name, parameters)}"
            )
    for name, lookup in rules.lookups.items():
        here = ("lookups", name)
        if name in (*GIVEN_NAMES, "result", "item") or not name.isidentifier():
            yield Problem(here, f"'{name}' cannot be a look-up's name: choose another plain word")
        if problem := _lookup_problem(tool.name, lookup, find):
            yield Problem((*here, "tool"), problem)
        item = ["item"] if lookup.for_each else []
        yield from check((*here, "for_each"), lookup.for_each, expression=True)
        yield from check((*here, "if"), lookup.if_, *item, expression=True)
        yield from check((*here, "args"), lookup.args, *item)
        known.add(name)
    for index, requirement in enumerate(rules.requires):
        yield from check(("requires", index, "if"), requirement.if_, "result", expression=True)
        yield from check(("requires", index, "otherwise"), requirement.otherwise, "result")
    yield from check(("confirm",), rules.confirm)
    for name in rules.sets:
        if problem := slug_problem(name):
            yield Problem(("sets", name), f"{name!r} is not a variable's name: {problem}")
    yield from check(("sets",), rules.sets, "result")
    if isinstance(tool.approval, str):
        yield from check(("approval",), tool.approval, expression=True)


def _code_problems(
    source: Any, known: set[str], parameters: Mapping[str, Any], expression: bool
) -> Iterator[str]:
    if not source:
        return
    try:
        if expression:
            names = names_in_expression(source)
            paths = list(paths_in_expression(source))
        else:
            names = names_in_template(source)
            paths = list(paths_in_template(source))
    except (ExpressionError, TemplateError) as error:
        yield str(error)
        return
    for name in sorted(names - known):
        yield f"there is nothing named '{name}' here{suggest(name, known)}"
    for key in sorted({str(path[1]) for path in paths if path[0] == "args" and len(path) > 1}):
        if key not in parameters:
            yield f"'args.{key}' is not among the tool's parameters{suggest(key, parameters)}"


def _lookup_problem(owner: str, lookup: Lookup, find: Callable[[str], ToolSpec | None]) -> str:
    tool = find(lookup.tool)
    if tool is None:
        return f"there is no tool '{lookup.tool}'"
    if cycle := _cycle_through(owner, [lookup.tool], find, set()):
        return f"the look-ups form a cycle: {' → '.join([owner, *cycle])}"
    if not tool.idempotent:
        return f"a look-up must be idempotent, and '{lookup.tool}' is not"
    return ""


def _cycle_through(
    owner: str, way: list[str], find: Callable[[str], ToolSpec | None], seen: set[str]
) -> list[str]:
    """The look-ups that lead on from the last of `way` to `owner`, if any do."""
    if way[-1] == owner:
        return way
    tool = find(way[-1])
    if tool is None or tool.name in seen:
        return []
    seen.add(tool.name)
    for lookup in rules_of(tool).lookups.values():
        if found := _cycle_through(owner, [*way, lookup.tool], find, seen):
            return found
    return []
