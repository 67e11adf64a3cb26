"""Which questions are yes-or-no questions, and which of those stand before a tool that changes things."""

import ast
import functools
from collections.abc import Callable, Iterator, Mapping

from core.expressions import ExpressionError, evaluate, names_in_expression
from journeys.rules.definition.graph import Graph
from journeys.rules.definition.schema import State, Transition
from journeys.rules.fields import leaning
from journeys.rules.language import every


def sayings_of(edge: Transition) -> list[str]:
    return [*every(edge.label), *edge.examples]


def edge_for(state: State, answer: bool) -> int | None:
    """The transition that a plain yes or no takes. If one of two is plainly the yes, the other is the no."""
    # For each transition: True if its words mean yes, False if they mean no, None if neither.
    leanings = {n: leaning(state.next[n].when, *sayings_of(state.next[n])) for n in state.spoken}
    if len(state.untimed) == 1 and not leanings and not state.ask:
        [(index, edge)] = state.untimed.items()
        if leaning("", *sayings_of(edge)):
            return index if answer else None  # a lone Yes button
    same = [n for n in leanings if leanings[n] == answer]
    neutral = [n for n in leanings if leanings[n] is None]
    if same:
        return same[0] if len(same) == 1 else None
    if state.ask or len(neutral) == len(leanings):
        return None
    if neutral:
        return neutral[0] if len(neutral) == 1 else None
    return state.default


@functools.lru_cache(maxsize=8192)
def is_yes_or_no(graph: Graph, name: str) -> bool:
    state = graph.states[name]
    if state.kind != "chat" or not state.waits:
        return False
    return graph.is_boolean(state.ask) or (not state.ask and edge_for(state, True) is not None)


@functools.lru_cache(maxsize=8192)
def guarded_by(graph: Graph, name: str) -> frozenset[str]:
    """The writes that a question's yes leads to, and its no does not. If there are any, it is a confirmation."""
    if not graph.writes or not is_yes_or_no(graph, name):
        return frozenset()
    # A no that reaches the call only by way of another confirmation has not led to it.
    after_no = writes_after(graph, name, False, stops=lambda other: _plainly_confirms(graph, other))
    return frozenset(writes_after(graph, name, True) - after_no)


def awaits_a_yes(graph: Graph, name: str, write: str) -> bool:
    """Whether a state asks consent to a write: as a confirmation, or as a question with no way to decline."""
    state = graph.states[name]
    if write in guarded_by(graph, name):
        return True
    is_a_question = any(text.rstrip().endswith(("?", "？")) for text in every(state.reply))
    if state.ask or not is_a_question:
        return False
    return all(write in graph.reachable_at_once(edge.to) for edge in state.untimed.values())


@functools.lru_cache(maxsize=1024)
def confirming_fields(graph: Graph) -> frozenset[str]:
    """Boolean fields that are confirmations. They are only ever set by answering their question."""
    return frozenset(
        state.ask for name, state in graph.states.items() if state.ask and guarded_by(graph, name)
    )


@functools.lru_cache(maxsize=8192)
def _plainly_confirms(graph: Graph, name: str) -> bool:
    return is_yes_or_no(graph, name) and bool(
        writes_after(graph, name, True) - writes_after(graph, name, False)
    )


def writes_after(
    graph: Graph, name: str, answer: bool, stops: Callable[[str], bool] = lambda other: False
) -> set[str]:
    """The writes that can be reached after this answer, without the question being asked again."""
    state = graph.states[name]
    assumed = {state.ask: answer} if state.ask else {}
    edge = edge_for(state, answer)
    taken = [] if edge is None else [edge]
    if state.ask:
        ahead = list(_possible_targets(state, assumed, spoken=taken))
    else:
        ahead = [state.next[index].to for index in taken]
    seen = {name}
    while ahead:
        other = ahead.pop()
        if other in seen or other not in graph.states:
            continue
        seen.add(other)
        if not stops(other):
            ahead += _possible_targets(graph.states[other], assumed, graph.states[other].spoken)
            # A yes may be acted on later. Silence after a no does not make the question any less of one.
            ahead += [edge.to for edge in graph.states[other].next if edge.after and answer]
    return seen & graph.writes


def _possible_targets(state: State, assumed: Mapping[str, bool], spoken: list[int]) -> Iterator[str]:
    """Where a state may lead, given the assumed fields. Of its `when` transitions, only `spoken` count."""
    for index, edge in state.untimed.items():
        if index == state.default or (index in state.spoken and index not in spoken):
            continue
        truth = _truth(edge.if_, assumed) if edge.if_ else None
        if truth is not False:
            yield edge.to
        if truth and not edge.when:
            return
    if state.default is not None:
        yield state.next[state.default].to


def _truth(expression: str, assumed: Mapping[str, bool]) -> bool | None:
    """A condition's value, if the assumed fields alone settle it."""
    try:
        if names_in_expression(expression) <= assumed.keys():
            return bool(evaluate(expression, assumed))
    except ExpressionError:
        return None
    node = ast.parse(expression.strip(), mode="eval").body
    if not isinstance(node, ast.BoolOp):
        return None
    deciding = isinstance(node.op, ast.Or)  # one true part decides an `or`, and one false part an `and`
    parts = [_truth(ast.unparse(part), assumed) for part in node.values]
    return deciding if deciding in parts else None
