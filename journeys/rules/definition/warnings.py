"""What is probably a mistake in a journey, though it does not stop it from being published."""

from collections.abc import Collection, Iterable, Iterator

from core.schema import slug_problem
from journeys.rules.definition.confirmations import awaits_a_yes, edge_for, is_yes_or_no, writes_after
from journeys.rules.definition.findings import Finding
from journeys.rules.definition.graph import Graph, references, targets
from journeys.rules.definition.schema import Journey
from journeys.rules.language import every


def risks(graph: Graph, siblings: Iterable[Journey]) -> Iterator[Finding]:
    """The ways in which a journey could act against what its customer said, or without a value."""
    used = {name for state in graph.states for name in graph.uses(state) - {graph.states[state].ask}}
    used |= {name for state in graph.states for name in graph.tests(state) | graph.arguments_use(state)}
    if graph.writes:
        for name in graph.states:
            if message := _ignored_no(graph, name, used) or _no_way_to_decline(graph, name):
                yield Finding(("states", name), message, error=False)
            yield from _silence_for_a_yes(graph, name)
    if graph.journey.when or graph.journey.examples:  # otherwise whoever starts it gives the values
        for name in (graph.journey.fields.keys() & used) - _fields_that_get_values(graph, siblings):
            yield Finding(
                ("fields", name), f"the field '{name}' is used, but no state asks for it", error=False
            )
    yield from _misnamed_variables(graph)


def _misnamed_variables(graph: Graph) -> Iterator[Finding]:
    """Not an error, since release 1.0.0 took any name in `set`, and `variables["first name"]` reads it."""
    for name, state in graph.states.items():
        for target in state.set_:
            if target not in graph.fields and (problem := slug_problem(target)):
                message = f"{target!r} is not a variable's name: {problem}"
                yield Finding(("states", name, "set"), message, error=False)


def unrevealed(graph: Graph, mask: Collection[str]) -> Iterator[Finding]:
    """Where a tool would be sent a placeholder, though the author most likely meant its value."""
    private = {name for name, field in graph.fields.items() if field.sensitive or field.type in mask}
    if not private:
        return
    for name, state in graph.states.items():
        if state.tool not in graph.tools:
            continue
        sources = {each: {each} for each in graph.supplied(name)}
        sources |= {each: references(template) for each, template in (state.args or {}).items()}
        for parameter, read in sources.items():
            if read & private and parameter not in graph.tools[state.tool].reveal:
                advice = f"list '{parameter}' under the tool's 'reveal' to send the value"
                message = f"{state.tool} gets a placeholder for '{min(read & private)}': {advice}"
                yield Finding(("states", name), message, error=False)


def _fields_that_get_values(graph: Graph, siblings: Iterable[Journey]) -> set[str]:
    names = set()
    inner = {state.journey for state in graph.states.values()}
    for name, state in graph.states.items():
        names |= {state.ask, *state.fills, *state.set_, *graph.supplied(name)}
    return names | {field for journey in siblings if journey.slug in inner for field in journey.fields}


def _ignored_no(graph: Graph, name: str, used: set[str]) -> str:
    state = graph.states[name]
    if not is_yes_or_no(graph, name) or state.ask in used:
        return ""
    yes = edge_for(state, True)
    no = edge_for(state, False)
    if yes is not None and (no is None or state.next[yes].to != state.next[no].to):
        return ""
    if not (reached := writes_after(graph, name, False)):
        return ""
    cause = f"nothing reads '{state.ask}'" if state.ask else "yes and no lead to the same state"
    write = graph.states[min(reached)]
    return f"a no here still reaches '{write.tool or write.journey}', which changes things, since {cause}"


def _no_way_to_decline(graph: Graph, name: str) -> str:
    state = graph.states[name]
    if state.kind != "chat" or not state.waits or state.ask or edge_for(state, False) is not None:
        return ""
    if state.waits_for_time:
        return ""

    def leads_to_a_write(target: str) -> bool:
        return not graph.writes.isdisjoint(graph.reachable_at_once(target))

    asks = state.say or any(text.rstrip().endswith(("?", "？")) for text in every(state.reply))
    is_a_menu = len(state.spoken) > 1 or any(map(graph.supplied, targets(state)))
    looks_like_one = is_yes_or_no(graph, name) or (asks and not is_a_menu)
    if looks_like_one and all(map(leads_to_a_write, targets(state))):
        return "it looks like a confirmation, but has no transition for a no"
    return ""


def _silence_for_a_yes(graph: Graph, name: str) -> Iterator[Finding]:
    for index, edge in enumerate(graph.states[name].next):
        if not edge.after:
            continue
        ahead = graph.reachable_at_once(edge.to)
        if any(awaits_a_yes(graph, name, write) for write in graph.writes.intersection(ahead)):
            message = (
                "silence is not a yes, so the customer is asked again before the call that this leads to"
            )
            yield Finding(("states", name, "next", index, "after"), message, error=False)


def endless_loops(graph: Graph) -> Iterator[Finding]:
    """States on a cycle with no waiting state. It is a warning, since a condition may end the loop."""
    busy = {name: state for name, state in graph.states.items() if not (state.waits or state.journey)}
    successors = {name: {edge.to for edge in state.next} & busy.keys() for name, state in busy.items()}
    predecessors: dict[str, set[str]] = {name: set() for name in busy}
    for name, ahead in successors.items():
        for target in ahead:
            predecessors[target].add(name)
    removable = [name for name in busy if not (successors[name] and predecessors[name])]
    while removable:  # remove whatever has no way in or no way on; cycles remain
        name = removable.pop()
        for links, back_links in ((successors, predecessors), (predecessors, successors)):
            for other in links.pop(name, ()):
                if name in back_links.get(other, ()):
                    back_links[other].remove(name)
                    if not back_links[other]:
                        removable.append(other)
    for name in successors:
        yield Finding(("states", name), "it is in a loop that never waits for the customer", error=False)
