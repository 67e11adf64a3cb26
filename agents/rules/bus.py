"""The rules of the loop: who hears a message, who is ready, and what a role does next."""

from collections.abc import Iterable
from typing import Any

from agents.rules.schema import Action, Role, Route
from agents.rules.state import State, Turn

CHOOSE = ""


def hears(role: Role, sender: str | None, cause_by: str, send_to: Iterable[str]) -> bool:
    return role.slug != sender and (not role.watch or cause_by in role.watch or role.answers_to(send_to))


def deliver(state: State, roles: list[Role], sender: str | None, cause_by: str, send_to: list[str]) -> int:
    """Give a message the next number, and put it in the inbox of each role that hears it."""
    number = state.latest[cause_by] = state.messages
    state.messages += 1
    for role in roles:
        if hears(role, sender, cause_by, send_to):
            state.inboxes.setdefault(role.slug, []).append(number)
            if cause_by in missing(state, role):
                state.heard.setdefault(role.slug, []).append(cause_by)
    return number


def missing(state: State, role: Role) -> list[str]:
    """The causes that a role must still hear before anything can wake it."""
    if role.wait_for != "all":
        return []
    return [cause for cause in role.watch if cause not in state.heard.get(role.slug, ())]


def ready(state: State, roles: list[Role]) -> list[Role]:
    return [role for role in roles if state.inboxes.get(role.slug) and not missing(state, role)]


def waiting(state: State, roles: list[Role]) -> list[dict[str, Any]]:
    return [
        {"role": role.slug, "name": role.label, "missing": causes}
        for role in roles
        if (causes := missing(state, role))
    ]


def next_move(role: Role, turn: Turn) -> str | None:
    """The name of the action to take, CHOOSE to have the model pick one, or None when the turn is over."""
    done = turn.taken
    if role.mode == "react":
        return CHOOSE if done < role.max_steps else None
    return role.repertoire[done].name if done < len(role.repertoire) else None


def take_route(state: State, role: Role, action: Action, wanted: list[str]) -> Route | None:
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
