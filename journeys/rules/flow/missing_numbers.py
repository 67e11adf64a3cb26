"""Keeping a journey from changing things because a tool left out the number that a condition tests.

In an expression, null is neither larger nor smaller than anything. That suits a field that has not been asked for
yet. But with `result.total > 100` before a default that refunds, a failed look-up would count as a small total.
"""

from collections.abc import Iterator

from core.expressions import ExpressionError, null_operands, orders_or_computes
from journeys.rules.context import Context
from journeys.rules.definition.graph import BUILT_IN_NAMES, Graph, references, targets
from journeys.rules.state import Frame


def check(context: Context, frame: Frame, chosen: int) -> None:
    """Raise if the choice of this transition rests on a missing number, and it can lead to a change."""
    state = context.state(frame)
    edge = state.next[chosen]
    handles_the_error = frame.error and "error" in references(expressions=[edge.if_])
    if handles_the_error:
        return
    tested = [
        other.if_
        for index, other in state.untimed.items()
        if other.if_ and (index == chosen or index not in state.spoken)
        if index <= chosen or chosen == state.default
    ]
    for condition in filter(orders_or_computes, tested):
        for operand in null_operands(condition, context.names(frame)):
            if _was_to_be_known(context, frame, operand) and any(_changes_ahead(context, frame, edge.to)):
                raise ExpressionError(f"cannot work out '{condition}': {operand} is null")


def _was_to_be_known(context: Context, frame: Frame, operand: str) -> bool:
    """Whether a tool that has run, or a `set` that has been passed, should have given the value."""
    graph = context.graph(frame)
    assigned = {name for passed in frame.trail for name in graph.states[passed.state].set_}
    for reference in references(expressions=[operand]):
        root, _, key = reference.partition(".")
        if root == "results" and key:
            is_due = key in frame.results
        elif root == "variables":
            is_due = key in assigned
        elif root in graph.fields:
            is_due = root in assigned and root not in graph.questions
        elif root in BUILT_IN_NAMES or root == "now":
            is_due = root in ("result", "results") and bool(frame.results)
        else:  # an item of a list that the condition loops over
            is_due = True
        if is_due:
            return True
    return False


def _changes_ahead(context: Context, frame: Frame, target: str) -> Iterator[str]:
    """The states that change things and can be reached without this state's conditions being tested again."""
    yield from _changes_from(context.graph(frame), [target], frame.state)
    for parent in context.conversation.stack[:-1]:
        yield from _changes_from(context.graph(parent), targets(context.state(parent)), parent.state)


def _changes_from(graph: Graph, starts: list[str], barrier: str) -> Iterator[str]:
    def goes_on(name: str) -> bool:  # after a handoff, an operator decides whether to go on
        return name != barrier and not graph.states[name].handoff

    for name in graph.reachable(starts, goes_on, timers=True):
        open_tools = [graph.tools.get(tool) for tool in graph.states[name].tools]
        if name in graph.writes or any(tool and not tool.idempotent for tool in open_tools):
            yield name
