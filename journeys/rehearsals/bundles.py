from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from core.bundles.sections import Section
from core.errors import Problem
from core.schema import suggest
from core.tools.registry import find_tools
from journeys.models import Agent
from journeys.rehearsals import models, schema

COLUMNS = ("name", "model", "today", "customer", "variables", "stubs", "real_tools", "turns")


def document(row: models.Rehearsal) -> dict[str, Any]:
    return {"slug": row.slug, "agent": row.agent.slug, **{name: getattr(row, name) for name in COLUMNS}}


class RehearsalSection(Section):
    name = "rehearsals"
    order = 90
    model = models.Rehearsal
    shape = schema.Rehearsal

    def rows(self) -> QuerySet[Any]:
        return super().rows().select_related("agent")

    def save(self, item: schema.Rehearsal) -> None:
        if (agent := Agent.objects.filter(slug=item.agent).first()) is None:
            return  # `check` reports it
        values = {name: getattr(item, name) for name in COLUMNS} | {"turns": item.plain()["turns"]}
        models.Rehearsal.objects.update_or_create(
            slug=item.slug, defaults={**values, "agent": agent, "outcome": None}
        )

    def check(self, item: schema.Rehearsal) -> Iterator[Problem]:
        if not Agent.objects.filter(slug=item.agent).exists():
            hint = suggest(item.agent, Agent.objects.values_list("slug", flat=True))
            yield Problem(("agent",), f"there is no agent '{item.agent}'{hint}")

    def warnings(self, item: schema.Rehearsal) -> Iterator[str]:
        """Only warnings: a tool may have been deleted since, and the export must still load."""
        known = find_tools() if item.stubs or item.real_tools else {}
        for name in [*item.stubs, *item.real_tools]:
            if name not in known:
                yield f"there is no tool '{name}'{suggest(name, known)}"

    def is_private(self, row: models.Rehearsal) -> bool:
        return row.private

    def dump(self, row: models.Rehearsal) -> dict[str, Any]:
        return document(row)
