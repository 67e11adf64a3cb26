"""What is wrong with a journey or an agent. Errors block publishing; warnings do not."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import regex

from core.errors import Path
from core.expressions import ExpressionError, names_in_expression
from core.schema import suggest
from core.templating import TemplateError, names_in_template
from journeys.rules.definition import warnings
from journeys.rules.definition.findings import Finding
from journeys.rules.definition.graph import BUILT_IN_NAMES, Graph, ToolFacts
from journeys.rules.definition.schema import END, Agent, Field, Guideline, Journey, State
from journeys.rules.fields import bound, coerce
from journeys.rules.language import PHRASES

BOUNDS = {"date": "a date such as 2030-01-31, or today", "time": 'a time in quotes, such as "19:30"'}


def unknown(path: Path, what: str, name: str, known: Collection[str]) -> Iterator[Finding]:
    if name and name not in known:
        yield Finding(path, f"there is no {what} '{name}'{suggest(name, known)}")


def check_code(
    path: Path, source: Any, known: Collection[str] | None, expression: bool = False
) -> Iterator[Finding]:
    """A template or an expression must parse, and read only names that exist."""
    if not source:
        return
    try:
        names = names_in_expression(source) if expression else names_in_template(source)
    except (ExpressionError, TemplateError) as error:
        yield Finding(path, str(error))
        return
    if known is not None:
        for name in sorted(names):
            yield from unknown(path, "field", name, known)


def check_journey(
    journey: Journey,
    tools: Mapping[str, ToolFacts],
    others: Collection[str],
    max_states: int,
    siblings: Iterable[Journey] = (),
    mask: Collection[str] = (),
) -> list[Finding]:
    """`others` are the slugs of the journeys that this one may call, and `siblings` those journeys."""
    if not journey.states:
        return [Finding(("states",), "a journey needs at least one state")]
    if len(journey.states) > max_states:
        return [Finding(("states",), f"a journey may have at most {max_states:,} states")]
    graph = Graph(journey, tools)
    found = [each for name, field in journey.fields.items() for each in _check_field(graph, name, field)]
    for name, state in journey.states.items():
        found += _check_kind(graph, name, state, others)
        found += _check_names(graph, name, state)
        found += _check_timers(name, state)
    reached = graph.reachable([journey.root], lambda name: True, timers=True)
    for name in journey.states:
        if name not in reached:
            found.append(Finding(("states", name), "nothing leads to this state", error=False))
    found += warnings.endless_loops(graph)
    found += warnings.risks(graph, siblings)
    found += warnings.unrevealed(graph, mask)
    if not (journey.when or journey.examples):
        message = "with no condition or example, only another journey can start it"
        found.append(Finding(("when",), message, error=False))
    return found


def _check_field(graph: Graph, name: str, field: Field) -> Iterator[Finding]:
    known = {*graph.fields, *BUILT_IN_NAMES, "now"}
    yield from check_code(("fields", name, "options"), field.options, known, expression=True)
    yield from check_code(("fields", name, "value"), field.value, {*known, "item"}, expression=True)
    yield from check_code(("fields", name, "label"), field.label, {*known, "item"})
    yield from check_code(("fields", name, "choices"), list(field.choices), known)
    if field.options and field.choices:
        yield Finding(("fields", name), "a field cannot have both 'options' and 'choices'")
    lists_values = field.choices or field.options or field.suggestions
    if field.sensitive and (lists_values or field.many or field.type == "boolean"):
        yield Finding(
            ("fields", name, "sensitive"),
            "a sensitive field takes one typed value: no list, yes or no, choices, options or suggestions",
        )
    if (field.value or field.label) and not field.options:
        yield Finding(("fields", name), "'value' and 'label' need 'options'")
    if name in BUILT_IN_NAMES or not name.isidentifier():
        yield Finding(
            ("fields", name),
            f"'{name}' cannot be a field's name: use letters, digits and '_', and none of {', '.join(BUILT_IN_NAMES)}",
        )
    try:
        regex.compile(field.pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        yield Finding(("fields", name, "pattern"), f"this is not a regular expression: {error}")
    for key in ("min", "max"):
        if getattr(field, key) is not None and bound(field, getattr(field, key)) is None:
            wanted = BOUNDS.get(field.type, "a number")
            yield Finding(("fields", name, key), f"'{key}' must be {wanted}")
    for key in ("choices", "suggestions"):
        for value in getattr(field, key):
            if not field.has_templated_choices and coerce(field.single, value) is None:
                yield Finding(("fields", name, key), f"'{value}' is not a value of the type {field.type}")


def _check_kind(graph: Graph, name: str, state: State, others: Collection[str]) -> Iterator[Finding]:
    here = ("states", name)
    if name == END:
        yield Finding(here, f"'{END}' is reserved: lead to it, but do not define it")
    given = [key for key in ("ask", "tool", "journey", "handoff") if getattr(state, key)]
    if len(given) > 1:
        yield Finding(here, f"a state cannot have both '{given[0]}' and '{given[1]}'")
    open_keys = [key for key in ("goal", "tools", "fills") if getattr(state, key)]
    if given and open_keys:
        yield Finding(here, f"a state cannot have both '{given[0]}' and '{open_keys[0]}'")
    if (state.instructions or state.max_steps) and not open_keys:
        yield Finding(here, "'instructions' and 'max_steps' need a 'goal'")
    for listed in state.tools:
        yield from unknown((*here, "tools"), "tool", listed, graph.tools)
    for field in state.fills:
        yield from unknown((*here, "fills"), "field", field, graph.fields)
    for key in ("args", "for_each"):
        if getattr(state, key) and not (state.tool or state.journey):
            yield Finding((*here, key), f"'{key}' needs a 'tool' or a 'journey'")
    yield from unknown((*here, "tool"), "tool", state.tool, graph.tools)
    yield from unknown((*here, "journey"), "journey", state.journey, others)
    if state.args is not None and (tool := graph.tools.get(state.tool)):
        for missing in [each for each in tool.required if each not in state.args]:
            yield Finding((*here, "args"), f"{state.tool} needs the argument '{missing}'", error=False)
    for index, edge in enumerate(state.next):
        if edge.to != END:
            yield from unknown((*here, "next", index, "to"), "state", edge.to, graph.states)


def _check_timers(name: str, state: State) -> Iterator[Finding]:
    is_overtaken = False
    timers = [(index, edge) for index, edge in enumerate(state.next) if edge.after]
    for index, edge in sorted(timers, key=lambda timer: timer[1].seconds):
        here = ("states", name, "next", index, "after")
        if state.kind not in ("chat", "open") or not state.waits:
            yield Finding(
                here, "'after' needs a state that waits for the customer; lead to one, and put it there"
            )
        if key := next((key for key in ("when", "label", "examples") if getattr(edge, key)), ""):
            yield Finding(here, f"a transition cannot have both 'after' and '{key}'; make it two")
        if is_overtaken:
            yield Finding(
                here, "this timer never fires, since another of the state's fires first", error=False
            )
        is_overtaken |= not edge.if_


def _check_names(graph: Graph, name: str, state: State) -> Iterator[Finding]:
    here = ("states", name)
    known = {*graph.fields, *BUILT_IN_NAMES, "now"}
    yield from check_code((*here, "for_each"), state.for_each, known, expression=True)
    yield from check_code((*here, "args"), state.args, {*known, "item"} if state.for_each else known)
    yield from unknown((*here, "ask"), "field", state.ask, graph.fields)
    for field in state.forget:
        yield from unknown((*here, "forget"), "field", field, graph.fields)
    templates = {
        "say": state.say,
        "reply": state.reply,
        "goal": state.goal,
        "instructions": state.instructions,
        "set": state.set_,
    }
    for key, source in templates.items():
        yield from check_code((*here, key), source, known)
    for index, edge in enumerate(state.next):
        yield from check_code((*here, "next", index, "if"), edge.if_, known, expression=True)
        yield from check_code((*here, "next", index, "label"), edge.label, known)


def check_agent(agent: Agent, tools: Mapping[str, ToolFacts], max_states: int) -> Iterator[Finding]:
    journeys = {journey.slug: journey for journey in agent.journeys if journey.published}
    for index, journey in enumerate(agent.journeys):
        if not journey.published:
            continue
        for found in check_journey(journey, tools, journeys, max_states, mask=agent.mask):
            yield Finding(("journeys", index, *found.path), found.message, found.error)
    yield from _repeated("journeys", [journey.slug for journey in agent.journeys])
    yield from _repeated("guidelines", [guideline.slug for guideline in agent.guidelines])
    yield from _repeated("variables", [variable.name for variable in agent.variables])
    slugs = {guideline.slug for guideline in agent.guidelines}
    every = {journey.slug: journey for journey in agent.journeys}
    for index, guideline in enumerate(agent.guidelines):
        for found in check_guideline(guideline, every, slugs, tools):
            yield Finding(("guidelines", index, *found.path), found.message)
    for index, variable in enumerate(agent.variables):
        yield from unknown(("variables", index, "tool"), "tool", variable.tool, tools)
        yield from check_code(("variables", index, "args"), variable.args, (*BUILT_IN_NAMES, "now"))
        if variable.tool in tools and not tools[variable.tool].idempotent:
            yield Finding(
                ("variables", index, "tool"), "a tool that keeps a variable fresh must be idempotent"
            )
    for index, tool in enumerate(agent.tools):
        yield from unknown(("tools", index), "tool", tool, tools)
    for key in ("greeting", "fallback", "phrases"):
        yield from check_code((key,), getattr(agent, key), None)
    for name in agent.phrases:
        yield from unknown(("phrases", name), "phrase", name, PHRASES)


def check_guideline(
    guideline: Guideline, journeys: Mapping[str, Journey], slugs: Collection[str], tools: Collection[str]
) -> Iterator[Finding]:
    acts = guideline.action or guideline.reply or guideline.tools
    may_affect_others = guideline.entails or guideline.outranks or guideline.slug
    if not (acts or may_affect_others):
        yield Finding(("action",), "a guideline needs an 'action' or a 'reply'")
    yield from unknown(("journey",), "journey", guideline.journey, journeys)
    if guideline.states and not guideline.journey:
        yield Finding(("states",), "'states' needs a 'journey'")
    if journey := journeys.get(guideline.journey):
        for state in guideline.states:
            yield from unknown(("states",), "state", state, journey.states)
    for key in ("outranks", "depends_on", "entails"):
        for slug in getattr(guideline, key):
            yield from unknown((key,), "guideline", slug, slugs)
    for tool in guideline.tools:
        yield from unknown(("tools",), "tool", tool, tools)
    yield from check_code(("if",), guideline.if_, None, expression=True)
    yield from check_code(("reply",), guideline.reply, None)
    yield from check_code(("action",), guideline.action, None)


def _repeated(key: str, names: Iterable[str]) -> Iterator[Finding]:
    seen: Counter[str] = Counter()
    for index, name in enumerate(names):
        seen[name] += 1
        if name and seen[name] > 1:
            yield Finding((key, index), f"'{name}' appears twice")
