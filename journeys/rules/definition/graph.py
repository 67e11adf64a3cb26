"""A journey, with what can be worked out about it before anyone walks it."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from core.expressions import ExpressionError, names_in_expression
from core.templating import TemplateError, names_in_template
from journeys.rules.definition.schema import Field, Journey, State, Transition

BUILT_IN_NAMES = ("variables", "result", "results", "error", "customer", "today")
ABOUT_RESULTS = {"result", "results", "error"}
LOOKAHEAD = 5


@dataclass(frozen=True)
class ToolFacts:
    idempotent: bool = False
    parameters: dict[str, Any] = field(default_factory=dict)

    @property
    def required(self) -> list[str]:
        return list(self.parameters.get("required", []))

    def as_fields(self) -> dict[str, Field]:
        properties = {**dict.fromkeys(self.required), **self.parameters.get("properties", {})}
        return {
            name: _as_field(schema if isinstance(schema, dict) else {}) for name, schema in properties.items()
        }


def _as_field(schema: dict[str, Any]) -> Field:
    schema = {**next((each for each in schema.get("anyOf", []) if isinstance(each, dict)), {}), **schema}
    kind = schema.get("format") if schema.get("format") in ("date", "email") else schema.get("type")
    return Field(
        type=kind if kind in ("integer", "number", "boolean", "date", "email") else "string",
        description=schema.get("description", ""),
        choices=[value for value in schema.get("enum", []) if isinstance(value, str | int | float)],
        pattern=schema.get("pattern", ""),
        min=schema.get("minimum"),
        max=schema.get("maximum"),
    )


def names_tested(edges: Iterable[Transition]) -> set[str]:
    names: set[str] = set()
    for edge in edges:
        with contextlib.suppress(ExpressionError):
            names |= names_in_expression(edge.if_) if edge.if_ else set()
    return names


def names_shown(*templates: Any) -> set[str]:
    try:
        return names_in_template(list(templates))
    except TemplateError:
        return set()


class Graph:
    def __init__(
        self, journey: Journey, tools: Mapping[str, ToolFacts], others: Mapping[str, "Graph"] | None = None
    ) -> None:
        self.journey, self.tools, self.others = journey, tools, {} if others is None else others
        self.slug, self.states, self.root = journey.slug, journey.states, journey.root
        self.title = journey.title or journey.slug.replace("-", " ").replace("_", " ")
        # A tool state without `args` takes its arguments from fields of the same names, declared or not.
        self.fields = dict(journey.fields)
        for name in self.states:
            self.fields |= {key: each for key, each in self.supplied(name).items() if key not in self.fields}

    def supplied(self, name: str) -> dict[str, Field]:
        """The arguments that a state takes from fields, because it is a tool state without `args`."""
        state = self.states.get(name)
        return (
            self.tools[state.tool].as_fields()
            if state and state.args is None and state.tool in self.tools
            else {}
        )

    def changes_things(self, state: State) -> bool:
        return bool(state.tool) and not self.tools.get(state.tool, ToolFacts()).idempotent

    def arguments_use(self, name: str) -> set[str]:
        return names_shown(self.states[name].args) | set(self.supplied(name))

    def uses(self, name: str) -> set[str]:
        """The names that a state asks for, shows, passes on or tests."""
        state = self.states[name]
        shown = names_shown(state.say, state.reply, state.set_)
        return shown | self.arguments_use(name) | names_tested(state.next) | {state.ask}

    def reachable(
        self, starts: Iterable[str], through: Callable[[str], bool], depth: int = 10**9
    ) -> list[str]:
        """States from `starts`, the nearest first, going on only from those that `through` accepts."""
        level = [name for name in dict.fromkeys(starts) if name in self.states]
        found = dict.fromkeys(level)
        while level and (depth := depth - 1) > 0:
            ahead = (edge.to for name in level if through(name) for edge in self.states[name].next)
            level = [name for name in dict.fromkeys(ahead) if name in self.states and name not in found]
            found |= dict.fromkeys(level)
        return list(found)

    def change_ahead(self, start: str, known: Mapping[str, Any], inside: tuple[str, ...] = ()) -> str:
        """The first tool that changes things and could be reached from `start` with no more said, if any."""

        def passes(name: str) -> bool:
            state = self.states[name]
            return not state.waits or (known.get(state.ask) is not None and state.ask not in state.forget)

        for name in self.reachable([start], passes):
            state, inner = self.states[name], self.others.get(self.states[name].journey)
            if self.changes_things(state):
                return state.tool
            may_enter = inner and inner.slug not in inside and len(inside) < 3
            if inner and may_enter and (tool := inner.change_ahead(inner.root, known, (*inside, self.slug))):
                return tool
        return ""

    def forks_ahead(self, starts: Iterable[str]) -> list[str]:
        """The states that this turn may pass without waiting, and whose way on depends on what was meant."""

        def passes(name: str) -> bool:
            state = self.states[name]
            return state.kind in ("fork", "chat") and (not state.waits or bool(state.ask))

        near = [(name, self.states[name]) for name in self.reachable(starts, passes, LOOKAHEAD)]
        return [name for name, state in near if passes(name) and not state.waits and state.spoken]

    def through_forks(self, name: str) -> list[str]:
        """A state and those that follow it directly or across forks."""
        return self.reachable([name], lambda each: each == name or self.states[each].kind == "fork")

    def handles_errors(self, name: str) -> bool:
        """Whether the author gave a tool's failure any thought. If not, going on would announce success."""
        for each in self.through_forks(name):
            state = self.states[each]
            decides = each == name or state.kind == "fork"
            if decides and (
                names_tested(state.next) & ABOUT_RESULTS or any(edge.when for edge in state.next)
            ):
                return True
            if "error" in self.uses(each):
                return True
        return False

    @functools.cached_property
    def confirmations(self) -> set[str]:
        """Boolean fields that stand between the customer and a tool that changes things."""
        found = set()
        for name, state in self.states.items():
            if state.ask in self.fields and self.fields[state.ask].type == "boolean":
                deciding = [
                    each
                    for each in self.through_forks(name)
                    if each == name or self.states[each].kind == "fork"
                ]
                tested = any(state.ask in names_tested(self.states[each].next) for each in deciding)
                if tested and any(self.change_ahead(edge.to, {}) for edge in state.next):
                    found.add(state.ask)
        return found

    def takes_several(self, name: str) -> bool:
        """Whether a field may be given several values: some tool reads it, and none that changes things does."""
        users = [
            state for key, state in self.states.items() if state.tool and name in self.arguments_use(key)
        ]
        return bool(users) and not any(map(self.changes_things, users))
