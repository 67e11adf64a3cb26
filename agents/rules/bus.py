"""The rules of the loop: who hears a message, who is ready, and what a role does next.

A join is a role with `wait_for: all`. A remark is a person's message to particular roles.
"""

from collections.abc import Iterable
from typing import NamedTuple

from agents.rules.schema import REQUIREMENT, Action, Role, Route
from agents.rules.state import FORMAT, State, Turn

CHOOSE = ""


class Envelope(NamedTuple):
    """How a message is addressed. One from outside the team has no sender."""

    sender: str | None
    cause_by: str
    send_to: tuple[str, ...] = ()


def hears(role: Role, envelope: Envelope) -> bool:
    if role.slug == envelope.sender:
        return False
    return not role.watch or envelope.cause_by in role.watch or role.answers_to(envelope.send_to)


def deliver(state: State, roles: list[Role], envelope: Envelope, requirement: int = 0) -> int:
    """Give a message the next number, and put it in the inbox of each role that hears it.

    `requirement` is the number of the one that the message stems from.
    """
    number = state.messages
    state.messages += 1
    state.latest[envelope.cause_by] = number
    for role in roles:
        if not hears(role, envelope):
            continue
        if not _is_join(role):
            state.requirements[role.slug] = max(requirement, state.requirements.get(role.slug, 0))
        elif envelope.cause_by in role.watch and not _count_for_join(
            state, role, envelope.cause_by, requirement
        ):
            continue
        state.inboxes.setdefault(role.slug, []).append(number)
        state.briefs.setdefault(role.slug, {})[envelope.cause_by] = number
    return number


def _is_join(role: Role) -> bool:
    return role.wait_for == "all" and bool(role.watch)


def _count_for_join(state: State, role: Role, cause_by: str, requirement: int) -> bool:
    """Count a cause as heard, unless it answers an older requirement. Work on a newer one starts the count anew."""
    current = state.requirements.get(role.slug, 0)
    if requirement < current:
        return False
    if requirement > current:
        state.requirements[role.slug] = requirement
        state.heard.pop(role.slug, None)
        state.inboxes.pop(role.slug, None)
    if cause_by in missing(state, role):
        state.heard.setdefault(role.slug, []).append(cause_by)
    if cause_by in state.expected.get(role.slug, ()):
        state.expected[role.slug].remove(cause_by)
    return True


def post(state: State, roles: list[Role], envelope: Envelope) -> int:
    """Deliver a message from outside the team."""
    if state.format < FORMAT:
        return deliver(state, roles, envelope)
    if envelope.cause_by == REQUIREMENT and not envelope.send_to:
        state.requirement = state.messages
        state.remarks = {}
        state.expected = {}
        return deliver(state, roles, envelope, state.requirement)

    number = deliver(state, roles, envelope, state.requirement)
    for role in roles:
        if hears(role, envelope):
            if envelope.send_to:
                state.remarks.setdefault(role.slug, []).append(number)
        elif _is_join(role):
            # The message may set one of the join's branches to work, or several of different lengths.
            state.expected[role.slug] = list(role.watch)
    return number


def missing(state: State, role: Role) -> list[str]:
    """The causes that a role must still hear before anything can wake it."""
    if not _is_join(role):
        return []
    return [cause for cause in role.watch if cause not in state.heard.get(role.slug, ())]


def ready(state: State, roles: list[Role]) -> list[Role]:
    """The roles with news. A join that expects more goes only when no other role has work."""
    woken = [role for role in roles if state.inboxes.get(role.slug) and not missing(state, role)]
    return [role for role in woken if not state.expected.get(role.slug)] or woken[:1]


def begin_turn(state: State, role: Role) -> Turn:
    """Empty a role's inbox. Remarks add to its brief and stay in it, so they never stand in its place."""
    news = state.inboxes.pop(role.slug)
    state.expected.pop(role.slug, None)
    state.rejections.pop(role.slug, None)
    remarks = state.remarks.get(role.slug, [])
    if set(news) <= set(remarks):
        brief = [number for number in state.briefs[role.slug].values() if number not in remarks]
        news = brief or [state.requirement]
    return Turn(news=sorted({*news, *remarks}), requirement=state.requirements.get(role.slug, 0))


def next_move(role: Role, turn: Turn) -> str | None:
    """The name of the action to take, CHOOSE to have the model pick one, or None when the turn is over."""
    if role.mode == "react":
        if turn.taken < role.max_steps:
            return CHOOSE
    elif turn.taken < len(role.repertoire):
        return role.repertoire[turn.taken].name
    return None


def take_route(state: State, role: Role, action: Action, wanted: Iterable[str]) -> Route | None:
    """The first of the wanted routes that is under its limit."""
    routes = {route.cause_by: route for route in action.routes}
    for route in (routes[cause] for cause in wanted):
        if route.limit is None:
            return route
        key = f"{role.slug}/{action.name}/{route.cause_by}"
        if state.routed.get(key, 0) < route.limit:
            state.routed[key] = state.routed.get(key, 0) + 1
            return route
    return None


def is_rejection(role: Role, action: Action, cause_by: str) -> bool:
    """Whether a person rejected the work, or it took a route that its author calls a rejection."""
    if role.human and action.judged:
        return cause_by == action.routes[1].cause_by
    return cause_by != action.name and cause_by.casefold().startswith("reject")
