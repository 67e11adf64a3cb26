"""The `roles` and `teams` sections of a bundle."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from agents.models import Action, Member, Role, Team
from agents.rules import schema, wiring
from core.bundles.sections import Section
from core.errors import Invalid, Problem
from core.schema import parse, suggest
from core.tools.registry import find_tool, find_tools
from core.tools.spelling import keep_spelling


def dump_action(row: Action) -> dict[str, Any]:
    values = {name: getattr(row, name) for name in schema.Action.model_fields}
    return values | {
        "tool": row.tool or None,
        "run": row.run or None,
        "seconds": row.seconds or schema.RUN_SECONDS,
    }


def dump_role(row: Role) -> dict[str, Any]:
    values = {name: getattr(row, name) for name in schema.Role.model_fields}
    return values | {"actions": [dump_action(action) for action in row.actions.all()]}


def definition_of(team: Team) -> schema.TeamDefinition:
    members = team.members.select_related("role").prefetch_related("role__actions")
    roles = [dump_role(member.role) for member in members]
    return parse(
        schema.TeamDefinition,
        {"slug": team.slug, "name": str(team), "result": team.result or None, "roles": roles},
    )


def team_diagram(team: Team) -> wiring.Diagram:
    try:
        return wiring.diagram(definition_of(team), team.rounds)
    except Invalid as invalid:  # rows that were written without the forms' checks
        return wiring.Diagram(warnings=[invalid.message])


class RoleSection(Section):
    name = "roles"
    order = 40
    model = Role
    shape = schema.Role

    def rows(self) -> QuerySet[Role]:
        return super().rows().prefetch_related("actions")

    def prepare(self, item: schema.Role) -> None:
        for action in item.actions:
            keep_spelling(action.tool, action.args)

    def save(self, item: schema.Role) -> None:
        row, _ = Role.objects.update_or_create(slug=item.slug, defaults=item.model_dump(exclude={"actions"}))
        row.actions.all().delete()
        Action.objects.bulk_create(
            Action(role=row, position=position, **action.model_dump() | _stored(action))
            for position, action in enumerate(item.actions)
        )

    def check(self, item: schema.Role) -> Iterator[Problem]:
        for index, action in enumerate(item.actions):
            used = [("tool", action.tool), *(("tools", name) for name in sorted(set(action.tools)))]
            for key, name in used:
                if name and not find_tool(name):
                    yield Problem(
                        ("actions", index, key), f"there is no tool '{name}'{suggest(name, find_tools())}"
                    )

    def needs(self, item: schema.Role) -> Iterator[str]:
        tools = [name for action in item.actions for name in (action.tool, *action.tools)]
        yield from (f"tools/{name}" for name in tools if name)
        if item.model:
            yield f"models/{item.model}"

    def dump(self, row: Role) -> dict[str, Any]:
        return dump_role(row)


def _stored(action: schema.Action) -> dict[str, Any]:
    """The values that a row keeps in another form than a bundle does."""
    return {
        "tool": action.tool or "",
        "run": action.run or [],
        "seconds": action.seconds if action.run else None,
        "routes": [route.plain() for route in action.routes],
    }


class TeamSection(Section):
    name = "teams"
    order = 41
    model = Team
    shape = schema.Team

    def rows(self) -> QuerySet[Team]:
        return super().rows().prefetch_related("members__role")

    def save(self, item: schema.Team) -> None:
        roles = Role.objects.in_bulk(item.roles, field_name="slug")
        if unknown := [(index, slug) for index, slug in enumerate(item.roles) if slug not in roles]:
            known = list(Role.objects.values_list("slug", flat=True))
            raise Invalid(
                Problem(("roles", index), f"there is no role '{slug}'{suggest(slug, known)}")
                for index, slug in unknown
            )
        values = item.model_dump(include={"name", "description", "rounds"}) | {
            "result": item.result or "",
            "budget_tokens": item.budget and item.budget.tokens,
            "budget_cost": item.budget and item.budget.cost,
        }
        row, _ = Team.objects.update_or_create(slug=item.slug, defaults=values)
        row.members.all().delete()
        Member.objects.bulk_create(
            Member(team=row, role=roles[slug], position=position) for position, slug in enumerate(item.roles)
        )

    def warnings(self, item: schema.Team) -> list[str]:
        return team_diagram(Team.objects.get(slug=item.slug)).warnings

    def needs(self, item: schema.Team) -> list[str]:
        return [f"roles/{slug}" for slug in item.roles]

    def dump(self, row: Team) -> dict[str, Any]:
        return {name: getattr(row, name) for name in ("slug", "name", "description", "rounds")} | {
            "roles": [member.role.slug for member in row.members.all()],
            "budget": {"tokens": row.budget_tokens, "cost": row.budget_cost},
            "result": row.result or None,
        }
