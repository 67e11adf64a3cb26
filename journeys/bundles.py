"""The `agents` section of a bundle. Loading publishes."""

import contextlib
from collections.abc import Iterable
from typing import Any

from django.conf import settings

from core.access.models import Secret
from core.bundles.sections import Section
from core.errors import Problem
from core.tools.spelling import keep_spelling
from journeys import documents, models, publishing
from journeys.rules.definition import schema, validation, warnings
from journeys.rules.definition.graph import Graph

LEFT_OUT = 10**7  # the position of a journey that its agent's bundle no longer has: after any made in admin


def stored(row: models.Journey) -> dict[str, Any]:
    """What is published, with the draft beside it if that differs."""
    draft = documents.draft_of(row)
    if not row.published:
        return {**draft, "published": False}
    try:
        same = repr(schema.Journey.model_validate(draft).plain()) == repr(row.published.content)
    except ValueError:
        same = False
    return row.published.content if same else {**row.published.content, "draft": draft}


def _unpublished(row: models.Journey) -> dict[str, Any] | None:
    """The draft, if it is not the published version, or the last one of a journey that was withdrawn."""
    version = row.published or row.versions.first()
    draft = documents.draft_of(row)
    with contextlib.suppress(ValueError):
        draft = schema.Journey.model_validate(draft).plain()
    return None if version and repr(version.content) == repr(draft) else draft


def _keeps_draft(row: models.Journey, journey: schema.StoredJourney) -> bool:
    """An author's unpublished work outlasts a bundle that has no draft of its own."""
    return journey.published and not journey.draft and _unpublished(row) is not None


def _journeys(agent: models.Agent) -> list[models.Journey]:
    return list(agent.journeys.select_related("published").prefetch_related(*documents.DRAFT_ROWS))


class AgentSection(Section):
    name, order, model, shape = "agents", 60, models.Agent, schema.Agent

    def prepare(self, item: schema.Agent) -> None:
        for journey in item.journeys:
            for state in journey.states.values():
                keep_spelling(state.tool, state.args)
        for variable in item.variables:
            keep_spelling(variable.tool, variable.args)

    def save(self, item: schema.Agent) -> None:
        values = documents.row_values(models.Agent, item)
        agent = models.Agent.objects.update_or_create(slug=item.slug, defaults=values)[0]
        before = {row.slug: row for row in _journeys(agent)}
        for position, journey in enumerate(item.journeys):
            row = before.pop(journey.slug, None)
            if not row or not self._holds(row, journey):
                if not (row and _keeps_draft(row, journey)):
                    row = documents.save_draft(agent, journey.draft or journey.main, row)
                if journey.published:
                    publishing.make_current(row, journey.main, "bundle")
                else:
                    publishing.unpublish(row)
            if row.position != position:
                models.Journey.objects.filter(pk=row.pk).update(position=position)
        # A journey that the bundle leaves out is withdrawn, not deleted: its versions may be wanted again.
        agent.journeys.filter(slug__in=before).update(published=None, position=LEFT_OUT)
        documents.save_knowledge(agent, item)
        publishing.outdate(pk=agent.pk)

    def _holds(self, row: models.Journey, journey: schema.StoredJourney) -> bool:
        try:
            return repr(schema.StoredJourney.model_validate(stored(row)).plain()) == repr(journey.plain())
        except ValueError:
            return False

    def check(self, item: schema.Agent) -> Iterable[Problem]:
        found = validation.check_agent(item, publishing.tool_facts(), settings.REPERTORY_MAX_JOURNEY_STATES)
        return [*(each.problem for each in found if each.error), *publishing.unknown_bases(item)]

    def warnings(self, item: schema.Agent) -> Iterable[str]:
        tools = publishing.tool_facts()
        secret = item.widget.identity if item.widget else ""
        if secret and not Secret.objects.filter(name=secret).exists():
            yield f"Agent '{item.slug}': no visitor can sign in until there is a secret named '{secret}'."
        for journey in item.journeys:
            if not journey.published:
                continue
            graph = Graph(journey, tools)
            for found in [*warnings.risks(graph, item.journeys), *warnings.unrevealed(graph, item.mask)]:
                place = f", state '{found.state}'" if found.state else ""
                yield f"Agent '{item.slug}', journey '{journey.slug}'{place}: {found.message}."

    def overwrites(self, row: models.Agent, item: schema.Agent) -> Iterable[str]:
        rows = {each.slug: each for each in _journeys(row)}
        for journey in item.journeys:
            own = rows.get(journey.slug)
            given = (journey.draft or journey.main).plain()
            if own is None or _unpublished(own) in (None, given):
                continue
            if _keeps_draft(own, journey):
                fate = "is kept. Publishing it would replace this bundle's version"
            else:
                fate = "is replaced by the draft in this bundle"
            yield f"The journey '{journey.slug}' has an unpublished draft, which {fate}."

    def needs(self, item: schema.Agent) -> Iterable[str]:
        journeys = [*item.journeys, *(journey.draft for journey in item.journeys if journey.draft)]
        states = [state for journey in journeys for state in journey.states.values()]
        tools = [*item.tools, *(each.tool for each in [*states, *item.variables])]
        tools += [name for each in [*states, *item.guidelines] for name in each.tools]
        yield from (f"knowledge/{slug}" for slug in item.knowledge)
        yield from (f"tools/{name}" for name in tools if name)
        yield from (f"models/{name}" for name in item.models.plain().values())

    def dump(self, row: models.Agent) -> dict[str, Any]:
        return documents.agent_document(row, map(stored, _journeys(row)))

    def is_current(self, row: models.Agent, item: schema.Agent) -> bool:
        mine, given = self.export(row), item.plain()
        named = {journey.slug for journey in item.journeys}
        kept = [
            each for each in mine.pop("journeys", []) if each["slug"] in named or each.get("published", True)
        ]
        for each in kept:
            if each["slug"] not in {journey.slug for journey in item.journeys if journey.draft}:
                each.pop("draft", None)  # saving would keep it
        return repr((kept, mine)) == repr((given.pop("journeys", []), given))
