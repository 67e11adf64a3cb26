"""Who hears whom in a team, and what is amiss with that, worked out without running it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from agents.rules.bus import hears
from agents.rules.schema import REMARK, REQUIREMENT, Cast, Role
from core.schema import suggest


class Signal(NamedTuple):
    """A message that may be sent. The idea has no sender."""

    sender: str | None
    cause_by: str
    send_to: tuple[str, ...] = ()


def signals(roles: list[Role]) -> list[Signal]:
    found = [Signal(None, REQUIREMENT)]
    for role in roles:
        for action in role.repertoire:
            addressed = {route.cause_by: route.send_to for route in action.routes}
            found += [
                Signal(role.slug, cause, tuple(addressed.get(cause) or action.send_to))
                for cause in action.causes
            ]
    return found


def diagram(cast: Cast) -> dict[str, Any]:
    """The roles, and a link for each pair in which one hears the other. The idea's `from` is null."""
    links: dict[tuple[str | None, str], list[str]] = {}
    for signal in signals(cast.roles):
        for role in cast.roles:
            if hears(role, *signal):
                links.setdefault((signal.sender, role.slug), []).append(signal.cause_by)
    woken = wakeable(cast.roles)
    return {
        "roles": [
            {"slug": role.slug, "name": role.label, "profile": role.profile, "human": role.human}
            | {"wait_for": role.wait_for, "watch": role.watch, "wakeable": role.slug in woken}
            for role in cast.roles
        ],
        "links": [{"from": pair[0], "to": pair[1], "causes": causes} for pair, causes in links.items()],
        "warnings": warnings(cast),
    }


def wakeable(roles: list[Role]) -> set[str]:
    """The roles that an idea can reach, directly or through others."""
    woken: set[str] = set()
    possible = signals(roles)
    while True:
        sent = [signal for signal in possible if signal.sender is None or signal.sender in woken]
        fresh = {role.slug for role in roles if role.slug not in woken and _wakes(role, sent)}
        if not fresh:
            return woken
        woken |= fresh


def _wakes(role: Role, sent: list[Signal]) -> bool:
    causes = {signal.cause_by for signal in sent if hears(role, *signal)}
    return bool(causes) and (role.wait_for != "all" or causes >= set(role.watch))


def warnings(cast: Cast) -> list[str]:
    woken, possible = wakeable(cast.roles), signals(cast.roles)
    produced = {signal.cause_by for signal in possible}
    found = [f"Nothing can wake the role '{role.slug}'." for role in cast.roles if role.slug not in woken]
    for role in cast.roles:
        found += _role_warnings(role, cast.roles, possible)
    if cast.result and cast.result not in produced:
        found.append(
            f"Nothing produces '{cast.result}', the team's result{suggest(cast.result, produced) or '.'}"
        )
    return list(dict.fromkeys(found))


def _role_warnings(role: Role, roles: list[Role], possible: list[Signal]) -> Iterator[str]:
    own = [signal for signal in possible if signal.sender == role.slug]
    others = sorted({REMARK, *(signal.cause_by for signal in possible if signal.sender != role.slug)})
    for cause in (cause for cause in role.watch if cause not in others):
        if any(signal.cause_by == cause for signal in own):
            yield f"Only '{role.slug}' itself produces '{cause}', which it watches; a role never hears itself."
        else:
            yield f"Nothing produces '{cause}', which '{role.slug}' watches{suggest(cause, others) or '.'}"
    for name in (name for signal in own for name in signal.send_to):
        if not any(other.answers_to([name]) for other in roles):
            nearest = suggest(name, [other.slug for other in roles])
            yield f"'{role.slug}' sends to '{name}', who is not in this team{nearest or '.'}"
    if len(role.actions) > len(role.repertoire):
        yield f"'{role.slug}' only ever takes its first action; set its mode to by_order or react for the rest."
