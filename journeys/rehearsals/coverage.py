"""Which of an agent's transitions its rehearsals take, and which of its tools they call."""

from collections.abc import Iterable, Sequence
from typing import Any

from core.tools.registry import find_tools
from journeys.rehearsals.models import StoredOutcome
from journeys.rehearsals.replies import JourneyCoverage, ToolCoverage, UncoveredTransition
from journeys.rules.definition.schema import Journey, Transition

Covered = dict[str, list[tuple[str, int]]]


def by_journey(taken: Iterable[Sequence[Any]]) -> Covered:
    covered: Covered = {}
    for journey, state, index in sorted(set(map(tuple, taken))):
        covered.setdefault(journey, []).append((state, index))
    return covered


def _condition(edge: Transition) -> str:
    if edge.after:
        return f"after {edge.after}"
    return edge.if_ or edge.when


def report(journeys: Iterable[Journey], covered: Covered) -> list[JourneyCoverage]:
    """For each journey: how many transitions it has, and those that none takes."""
    found: list[JourneyCoverage] = []
    for journey in journeys:
        taken = set(covered.get(journey.slug, []))
        edges = [
            (name, index, edge)
            for name, state in journey.states.items()
            for index, edge in enumerate(state.next)
        ]
        missed: list[UncoveredTransition] = [
            {"state": name, "transition": index, "to": edge.to, "condition": _condition(edge)}
            for name, index, edge in edges
            if (name, index) not in taken
        ]
        title = journey.title or journey.slug
        found.append(
            {"journey": journey.slug, "title": title, "transitions": len(edges), "uncovered": missed}
        )
    return found


def tools(names: Iterable[str], outcomes: list[StoredOutcome]) -> list[ToolCoverage]:
    """For each tool: whether a rehearsal calls it and, if it has rules, whether one sees it refused."""
    called = {name for outcome in outcomes for name in outcome.get("called", [])}
    refused = {name for outcome in outcomes for name in outcome.get("refused", [])}
    return [
        {
            "tool": name,
            "called": name in called,
            "refused": name in refused if tool.rules.get("requires") else None,
        }
        for name, tool in sorted(find_tools(names).items())
    ]
