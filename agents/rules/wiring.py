"""Who hears whom in a team, and warnings about that, worked out without running it."""

import itertools
from collections.abc import Iterator

from pydantic import BaseModel, Field

from agents.rules.bus import Envelope, hears
from agents.rules.schema import REMARK, REQUIREMENT, Role, TeamDefinition
from core.schema import suggest


class DiagramRole(BaseModel):
    slug: str
    name: str
    profile: str
    human: bool
    wait_for: str
    watch: list[str]
    wakeable: bool


class DiagramLink(BaseModel):
    sender: str | None = Field(serialization_alias="from", description="Null for the idea.")
    to: str
    causes: list[str]


class Diagram(BaseModel):
    roles: list[DiagramRole] = []
    links: list[DiagramLink] = []
    warnings: list[str] = []


def envelopes(roles: list[Role]) -> list[Envelope]:
    """Every message that may be sent."""
    found = [Envelope(None, REQUIREMENT)]
    for role in roles:
        for action in role.repertoire:
            addressed = {route.cause_by: route.send_to for route in action.routes}
            for cause in action.causes:
                found.append(Envelope(role.slug, cause, tuple(addressed.get(cause) or action.send_to)))
    return found


def diagram(team: TeamDefinition, rounds: int | None = None) -> Diagram:
    """The roles, and a link for each pair in which one hears the other."""
    causes: dict[tuple[str | None, str], list[str]] = {}
    for envelope in envelopes(team.roles):
        for role in team.roles:
            if hears(role, envelope):
                causes.setdefault((envelope.sender, role.slug), []).append(envelope.cause_by)
    woken = first_rounds(team.roles)
    shown = {"slug", "profile", "human", "wait_for", "watch"}
    return Diagram(
        roles=[
            DiagramRole(name=role.label, wakeable=role.slug in woken, **role.model_dump(include=shown))
            for role in team.roles
        ],
        links=[DiagramLink(sender=sender, to=to, causes=heard) for (sender, to), heard in causes.items()],
        warnings=warnings(team, rounds),
    )


def first_rounds(roles: list[Role]) -> dict[str, int]:
    """The first round in which each role can act. Those that an idea cannot reach are left out."""
    found: dict[str, int] = {}
    possible = envelopes(roles)
    for number in itertools.count(1):
        sent = [envelope for envelope in possible if envelope.sender is None or envelope.sender in found]
        woken = [role.slug for role in roles if role.slug not in found and _wakes(role, sent)]
        if not woken:
            break
        found |= dict.fromkeys(woken, number)
    return found


def _wakes(role: Role, sent: list[Envelope]) -> bool:
    causes = {envelope.cause_by for envelope in sent if hears(role, envelope)}
    return bool(causes) and (role.wait_for != "all" or causes >= set(role.watch))


def warnings(team: TeamDefinition, rounds: int | None = None) -> list[str]:
    woken = first_rounds(team.roles)
    possible = envelopes(team.roles)
    found = [f"Nothing can wake the role '{role.slug}'." for role in team.roles if role.slug not in woken]
    for role in team.roles:
        found += _role_warnings(role, team.roles, possible)
        if role.human and role.slug in woken:
            found += _person_warnings(role, team.roles, woken, rounds)
    produced = {envelope.cause_by for envelope in possible}
    if team.result and team.result not in produced:
        hint = suggest(team.result, produced) or "."
        found.append(f"Nothing produces '{team.result}', the team's result{hint}")
    return list(dict.fromkeys(found))


def _role_warnings(role: Role, roles: list[Role], possible: list[Envelope]) -> Iterator[str]:
    own = [envelope for envelope in possible if envelope.sender == role.slug]
    others = sorted({REMARK, *(envelope.cause_by for envelope in possible if envelope.sender != role.slug)})
    for cause in role.watch:
        if cause in others:
            continue
        if any(envelope.cause_by == cause for envelope in own):
            yield f"Only '{role.slug}' itself produces '{cause}', which it watches; a role never hears itself."
        else:
            yield f"Nothing produces '{cause}', which '{role.slug}' watches{suggest(cause, others) or '.'}"
    for name in (name for envelope in own for name in envelope.send_to):
        if not any(other.answers_to([name]) for other in roles):
            nearest = suggest(name, [other.slug for other in roles])
            yield f"'{role.slug}' sends to '{name}', who is not in this team{nearest or '.'}"
    if len(role.actions) > len(role.repertoire):
        yield f"'{role.slug}' only ever takes its first action; set its mode to by_order or react for the rest."


def _person_warnings(
    person: Role, roles: list[Role], woken: dict[str, int], rounds: int | None
) -> Iterator[str]:
    """Wiring that is sound, and yet has a person asked at the wrong time or never."""
    slug = person.slug
    workers = [role for role in roles if not role.human and role.slug in woken]
    if workers and not person.watch:
        last = max(reversed(workers), key=lambda role: woken[role.slug]).repertoire[-1]
        yield (
            f"'{slug}' is a person who watches nothing, and so is asked before any work is done, and again after "
            f"every message. Have it watch the work to be judged, such as '{last.causes[0]}'."
        )
    if rounds and woken[slug] > rounds:
        yield f"'{slug}' is not asked before round {woken[slug]}, and the team's runs pause after round {rounds}."
    if all(action.is_automatic for action in person.repertoire):
        yield f"'{slug}' is a person who is never asked, since its actions only call a tool or run a command."
    for action in (action for role in workers for action in role.repertoire):
        routed = [route.cause_by for route in action.routes]
        if routed and action.name in person.watch and not set(routed) & set(person.watch):
            yield (
                f"'{slug}' watches '{action.name}', whose output is published as {' or '.join(routed)}, "
                "so it may never be asked."
            )
