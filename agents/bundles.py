"""The `roles` and `teams` sections of a bundle."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from agents.models import Action, Member, Role, Team
from agents.rules import schema, wiring
from core.bundles.sections import Section
from core.errors import Invalid, Problem
from core.schema import parse, suggest
from core.tools.registry import find_tools


def dump_action(row: Action) -> dict[str, Any]:
    return {name: getattr(row, name) for name in schema.Action.model_fields} | {"tool": row.tool or None}


def dump_role(row: Role) -> dict[str, Any]:
    values = {name: getattr(row, name) for name in schema.Role.model_fields}
    return values | {"actions": [dump_action(action) for action in row.actions.all()]}


def cast_of(team: Team) -> schema.Cast:
    members = team.members.select_related("role").prefetch_related("role__actions")
    roles = [dump_role(member.role) for member in members]
    return parse(
        schema.Cast, {"slug": team.slug, "name": str(team), "result": team.result or None, "roles": roles}
    )


def team_diagram(team: Team) -> dict[str, Any]:
    try:
        return wiring.diagram(cast_of(team))
    except Invalid as invalid:  # rows that were written without the forms' checks
        return {"roles": [], "links": [], "warnings": [invalid.message]}


class RoleSection(Section):
    name, order, model, shape = "roles", 40, Role, schema.Role

    def rows(self) -> QuerySet[Role]:
        return super().rows().prefetch_related("actions")

    def save(self, item: schema.Role) -> None:
        row, _ = Role.objects.update_or_create(slug=item.slug, defaults=item.model_dump(exclude={"actions"}))
        row.actions.all().delete()
        Action.objects.bulk_create(
            Action(role=row, position=position, **action.model_dump() | _stored(action))
            for position, action in enumerate(item.actions)
        )

    def check(self, item: schema.Role) -> Iterator[Problem]:
        for index, action in enumerate(item.actions):
            names = [action.tool] if action.tool else action.tools
            for name in sorted(set(names) - set(find_tools(names)) if names else ()):
                path = ("actions", index, "tool" if action.tool else "tools")
                yield Problem(path, f"there is no tool '{name}'{suggest(name, find_tools())}")

    def dump(self, row: Role) -> dict[str, Any]:
        return dump_role(row)


def _stored(action: schema.Action) -> dict[str, Any]:
    return {"tool": action.tool or "", "routes": [route.plain() for route in action.routes]}


class TeamSection(Section):
    name, order, model, shape = "teams", 41, Team, schema.Team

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
        return team_diagram(Team.objects.get(slug=item.slug))["warnings"]

    def dump(self, row: Team) -> dict[str, Any]:
        return {name: getattr(row, name) for name in ("slug", "name", "description", "rounds")} | {
            "roles": [member.role.slug for member in row.members.all()],
            "budget": {"tokens": row.budget_tokens, "cost": row.budget_cost},
            "result": row.result or None,
        }
