"""A journey, with what can be worked out about it before anyone walks it."""

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from core.expressions import ExpressionError, paths_in_expression
from core.templating import TemplateError, paths_in_template
from journeys.rules.definition.schema import FIELD_TYPES, Field, Journey, State, Words

T = TypeVar("T")
BUILT_IN_NAMES = ("variables", "result", "results", "error", "customer", "today")
ABOUT_RESULTS = {"result", "results", "error"}
LOOKAHEAD = 5


@dataclass(frozen=True)
class ToolFacts:
    idempotent: bool = False
    parameters: dict[str, Any] = field(default_factory=dict)
    description: str = ""
    bind: dict[str, Any] = field(default_factory=dict)
    reveal: list[str] = field(default_factory=list)

    @functools.cached_property
    def bound_references(self) -> set[str]:
        """What its `bind` reads, apart from the call's own arguments."""
        return references(self.bind) - {"args"}

    @property
    def required(self) -> list[str]:
        return list(self.parameters.get("required", []))

    def as_fields(self) -> dict[str, Field]:
        properties = {**dict.fromkeys(self.required), **self.parameters.get("properties", {})}
        return {name: _as_field(schema) for name, schema in properties.items()}


def _as_field(schema: Any) -> Field:
    if not isinstance(schema, dict):
        return Field()
    schema = next((each for each in schema.get("anyOf", []) if isinstance(each, dict)), {}) | schema
    if schema.get("type") == "array":
        own = {"many": True, "description": schema.get("description", "")}
        return _as_field(schema.get("items")).model_copy(update=own)
    kind = schema.get("format")
    if kind not in ("date", "email"):
        kind = schema.get("type")
    return Field(
        type=kind if kind in FIELD_TYPES else "string",
        description=schema.get("description", ""),
        choices=[value for value in schema.get("enum", []) if isinstance(value, str | int | float)],
        pattern=schema.get("pattern", ""),
        min=schema.get("minimum"),
        max=schema.get("maximum"),
    )


def references(templates: Any = None, expressions: Iterable[str] = ()) -> set[str]:
    """What authors' code reads: fields and other names, `results.STATE` and `variables.NAME`."""
    try:
        paths = set(paths_in_template(templates))
        for expression in filter(None, expressions):
            paths.update(paths_in_expression(expression))
    except (ExpressionError, TemplateError):  # validation reports it
        return set()
    found = set()
    for path in paths:
        length = 2 if path[0] in ("results", "variables") else 1
        found.add(".".join(map(str, path[:length])))
    return found


def roots(found: Iterable[str]) -> set[str]:
    return {reference.partition(".")[0] for reference in found}


def _remembered(method: Callable[["Graph", str], T]) -> Callable[["Graph", str], T]:
    """For what turns ask about a state again and again. Callers must not change the results.

    A `functools.cache` for each graph would refer back to it, and leave it to the garbage collector.
    """

    @functools.wraps(method)
    def recall(graph: "Graph", name: str) -> T:
        key = (method.__name__, name)
        if key not in graph.remembered:
            graph.remembered[key] = method(graph, name)
        return graph.remembered[key]

    return recall


class Graph:
    def __init__(
        self, journey: Journey, tools: Mapping[str, ToolFacts], others: Mapping[str, "Graph"] | None = None
    ) -> None:
        self.journey = journey
        self.tools = tools
        self.others = {} if others is None else others  # not `or`: a release fills its empty mapping later
        self.slug = journey.slug
        self.states = journey.states
        self.root = journey.root
        self.title = journey.title or journey.slug.replace("-", " ").replace("_", " ")
        self.remembered: dict[tuple[str, str], Any] = {}
        # A tool state without `args` takes its arguments from fields of the same names, declared or not.
        self.fields = dict(journey.fields)
        for name in self.states:
            self.fields |= {key: each for key, each in self.supplied(name).items() if key not in self.fields}
        # How each field is asked for. Reversed, so that the first state that asks for it wins.
        self.questions: dict[str, Words] = {each.ask: each.reply for each in reversed(self.states.values())}
        # Free text that an open state settles is often an id, which the customer's own words would not be.
        filled = {name for state in self.states.values() for name in state.fills if name in self.fields}
        self.left_to_open_states = {
            name for name in filled - self.questions.keys() if self.fields[name].is_free_text
        }

    @property
    def with_sub_journeys(self) -> list["Graph"]:
        """The journeys that its states run, and then itself."""
        slugs = [state.journey for state in self.states.values()]
        return [*(self.others[slug] for slug in slugs if slug in self.others), self]

    def public(self, texts: Iterable[str]) -> list[str]:
        """The examples or suggestions that may be shown, since no customer wrote them."""
        return [text for text in texts if text not in self.journey.private]

    @_remembered
    def supplied(self, name: str) -> dict[str, Field]:
        """The arguments that a state takes from fields, because it is a tool state without `args`."""
        state = self.states.get(name)
        if state and state.args is None and state.tool in self.tools:
            return self.tools[state.tool].as_fields()
        return {}

    def is_boolean(self, name: str) -> bool:
        return name in self.fields and self.fields[name].type == "boolean"

    def is_date(self, name: str, value: Any) -> bool:
        field = self.fields.get(name)
        is_plain = field and field.type == "date" and not (field.options or field.sensitive)
        return bool(is_plain and isinstance(value, str))

    def changes_things(self, name: str) -> bool:
        tool = self.states[name].tool
        return bool(tool) and not self.tools.get(tool, ToolFacts()).idempotent

    @functools.cached_property
    def writes(self) -> set[str]:
        """The states that change things, themselves or through a sub-journey."""
        return {name for name in self.states if self._acts(name, {self.slug})}

    def _acts(self, name: str, seen: set[str]) -> bool:
        inner = self.others.get(self.states[name].journey)
        if inner is None or inner.slug in seen:
            return self.changes_things(name)
        seen.add(inner.slug)
        return any(inner._acts(each, seen) for each in inner.states)

    @_remembered
    def arguments_use(self, name: str) -> set[str]:
        state = self.states[name]
        return references(state.args, [state.for_each]) | set(self.supplied(name))

    @_remembered
    def tests(self, name: str) -> set[str]:
        """What the conditions of a state's transitions read."""
        return references(expressions=[edge.if_ for edge in self.states[name].next])

    @_remembered
    def uses(self, name: str) -> set[str]:
        """The names that a state asks for, shows, passes on or tests."""
        state = self.states[name]
        shown = references([state.say, state.reply, state.set_, state.goal, state.instructions])
        if asked := self.fields.get(state.ask):
            shown |= references([asked.label, list(asked.choices)], [asked.options])
        return roots(shown | self.arguments_use(name) | self.tests(name)) | {state.ask, *state.fills}

    def reachable(
        self, starts: Iterable[str], through: Callable[[str], bool], depth: int = 10**9, timers: bool = False
    ) -> list[str]:
        """States from `starts`, the nearest first, going on only from those that `through` accepts."""
        level = [name for name in dict.fromkeys(starts) if name in self.states]
        found = dict.fromkeys(level)
        while level and depth > 1:
            depth -= 1
            ahead = (to for name in level if through(name) for to in targets(self.states[name], timers))
            level = [name for name in dict.fromkeys(ahead) if name in self.states and name not in found]
            found |= dict.fromkeys(level)
        return list(found)

    def reachable_at_once(self, start: str) -> list[str]:
        """The states that can be reached without waiting for the customer."""
        return self.reachable([start], lambda name: not self.states[name].waits)

    def forks_ahead(self, starts: Iterable[str]) -> list[str]:
        """The states that this turn may pass without waiting, and whose way on depends on what was meant."""

        def passes(name: str) -> bool:
            state = self.states[name]
            return state.kind in ("fork", "chat") and (not state.waits or bool(state.ask))

        near = self.reachable(starts, passes, LOOKAHEAD)
        return [
            name for name in near if passes(name) and not self.states[name].waits and self.states[name].spoken
        ]

    def handles_errors(self, name: str) -> bool:
        """Whether the states after a tool look at its result or error. If not, a failure would pass for success."""

        def decides(each: str) -> bool:
            return each == name or self.states[each].kind == "fork"

        for each in self.reachable([name], decides):
            if "error" in self.uses(each):
                return True
            has_when = any(edge.when for edge in self.states[each].next)
            if decides(each) and (has_when or roots(self.tests(each)) & ABOUT_RESULTS):
                return True
        return False

    def takes_several(self, field: str) -> bool:
        """Whether a field may be given several values: some tool reads it, and none that changes things does."""
        users = [
            name for name, state in self.states.items() if state.tool and field in self.arguments_use(name)
        ]
        return bool(users) and not any(
            self.changes_things(name) or self.states[name].for_each for name in users
        )


def describe(name: str, field: Field) -> str:
    return field.description or name.replace("_", " ")


def targets(state: State, timers: bool = False) -> list[str]:
    return [edge.to for edge in state.next if timers or not edge.after]
