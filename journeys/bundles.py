"""The `agents` section of a bundle. Loading publishes."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction

from core.access.models import Secret
from core.bundles.batches import Batch, Items, Saved
from core.bundles.sections import Section
from core.errors import Problem
from core.tools.bundles import columns_of
from core.tools.models import Tool
from core.tools.registry import find_tools
from core.tools.spelling import keep_spelling
from journeys import documents, models, publishing
from journeys.bundle_changes import AgentChange, journeys_of, keeps_draft, stored, unpublished
from journeys.rules.definition import schema, validation, warnings
from journeys.rules.definition.graph import Graph, ToolFacts


class AgentSection(Section):
    name = "agents"
    order = 60
    model = models.Agent
    shape = schema.Agent

    def batch(self, items: Items) -> Batch:
        return AgentBatch(self, items)

    def check(self, item: schema.Agent) -> Iterable[Problem]:
        """Only what needs the saved bundle. `AgentBatch` checks the rest before the transaction."""
        return publishing.unknown_bases(item)

    def warnings(self, item: schema.Agent) -> Iterable[str]:
        secret = item.widget.identity if item.widget else ""
        if secret and not Secret.objects.filter(name=secret).exists():
            yield f"Agent '{item.slug}': no visitor can sign in until there is a secret named '{secret}'."

    def needs(self, item: schema.Agent) -> Iterable[str]:
        journeys = [*item.journeys, *(journey.draft for journey in item.journeys if journey.draft)]
        states = [state for journey in journeys for state in journey.states.values()]
        tools = [*item.tools, *(variable.tool for variable in item.variables)]
        tools += [name for state in states for name in (state.tool, *state.tools)]
        tools += [name for guideline in item.guidelines for name in guideline.tools]
        yield from (f"knowledge/{slug}" for slug in item.knowledge)
        yield from (f"tools/{name}" for name in tools if name)
        yield from (f"models/{name}" for name in item.models.plain().values())

    def dump(self, row: models.Agent) -> dict[str, Any]:
        return documents.agent_document(row, map(stored, journeys_of(row)))


@dataclass
class Findings:
    problems: list[Problem]
    warnings: list[str]


class AgentBatch(Batch):
    """Checks and plans a bundle's agents before the transaction, which is then short."""

    def __init__(self, section: Section, items: Items) -> None:
        super().__init__(section)
        agents = items[section.name]
        given = {
            tool.name: Tool(name=tool.name, **columns_of(tool)).spec() for tool in items.get("tools", ())
        }
        tools = find_tools() | given
        for item in agents:
            states = [state for journey in item.journeys for state in journey.states.values()]
            for state in states:
                keep_spelling(state.tool, state.args, tools.get)
            for variable in item.variables:
                keep_spelling(variable.tool, variable.args, tools.get)
        self.expected_tools = publishing.facts_of(tools)
        self.findings = {item.slug: _examine(item, self.expected_tools) for item in agents}
        self.saved: dict[str, Saved] = {}
        self.changes: dict[str, AgentChange] = {}
        for item in agents:
            self._plan(section.find(item.slug), item)

    def _plan(self, agent: models.Agent | None, item: schema.Agent) -> None:
        rows = journeys_of(agent) if agent else []
        if agent and _is_current(agent, rows, item):
            self.saved[item.slug] = Saved("unchanged")
            return
        self.saved[item.slug] = Saved("updated" if agent else "created", list(_draft_warnings(rows, item)))
        self.changes[item.slug] = AgentChange(rows, item)

    def save(self, item: schema.Agent) -> Saved:
        saved = self.saved[item.slug]
        if saved.change == "unchanged":
            return saved
        values = documents.row_values(models.Agent, item)
        agent, is_new = models.Agent.objects.update_or_create(slug=item.slug, defaults=values)
        if self.changes[item.slug].is_stale(agent):
            rows = journeys_of(agent)
            saved.warnings = list(_draft_warnings(rows, item))
            self.changes[item.slug] = AgentChange(rows, item)
        for journey in self.changes[item.slug].journeys:
            journey.write(agent)
        documents.save_agent_lists(agent, item)
        publishing.outdate(agent.pk)
        transaction.on_commit(lambda: documents.write_waiting_drafts(agent=agent), robust=True)
        return Saved("created" if is_new else "updated", saved.warnings)

    @functools.cached_property
    def tools(self) -> dict[str, ToolFacts]:
        """The tools once the bundle is saved. If they are not as expected, the agents are checked again."""
        found = publishing.tool_facts()
        if found != self.expected_tools:
            self.findings.clear()
        return found

    def _findings(self, item: schema.Agent) -> Findings:
        tools = self.tools
        if item.slug not in self.findings:
            self.findings[item.slug] = _examine(item, tools)
        return self.findings[item.slug]

    def check(self, item: schema.Agent) -> Iterable[Problem]:
        return [*self._findings(item).problems, *super().check(item)]

    def warnings(self, item: schema.Agent) -> Iterable[str]:
        return [*super().warnings(item), *self._findings(item).warnings]

    def exporter(self, key: str) -> Callable[[], dict[str, Any]]:
        return lambda: _exported(self.changes[key].document())


def _examine(item: schema.Agent, tools: dict[str, ToolFacts]) -> Findings:
    found = validation.check_agent(item, tools, settings.REPERTORY_MAX_JOURNEY_STATES)
    problems = [each.problem for each in found if each.error]
    if problems:
        return Findings(problems, [])
    return Findings([], list(_risks(item, tools)))


def _risks(item: schema.Agent, tools: dict[str, ToolFacts]) -> Iterable[str]:
    for journey in item.journeys:
        if not journey.published:
            continue
        graph = Graph(journey, tools)
        for found in [*warnings.risks(graph, item.journeys), *warnings.unrevealed(graph, item.mask)]:
            place = f", state '{found.state}'" if found.state else ""
            yield f"Agent '{item.slug}', journey '{journey.slug}'{place}: {found.message}."


def _draft_warnings(rows: list[models.Journey], item: schema.Agent) -> Iterable[str]:
    """Warnings about unpublished work."""
    by_slug = {each.slug: each for each in rows}
    for journey in item.journeys:
        own = by_slug.get(journey.slug)
        if own is None or unpublished(own) in (None, (journey.draft or journey.main).plain()):
            continue
        if keeps_draft(own, journey):
            fate = "is kept. Publishing it would replace this bundle's version"
        else:
            fate = "is replaced by the draft in this bundle"
        yield f"The journey '{journey.slug}' has an unpublished draft, which {fate}."


def _exported(document: dict[str, Any]) -> dict[str, Any]:
    try:
        return schema.Agent.model_validate(document).plain()
    except ValueError:  # it has an unfinished draft
        return document


def _is_current(agent: models.Agent, rows: list[models.Journey], item: schema.Agent) -> bool:
    """Whether saving the item would change nothing."""
    mine = _exported(documents.agent_document(agent, map(stored, rows)))
    given = item.plain()
    named = {journey.slug for journey in item.journeys}
    kept = [each for each in mine.pop("journeys", []) if each["slug"] in named or each.get("published", True)]
    with_drafts = {journey.slug for journey in item.journeys if journey.draft}
    for each in kept:
        if each["slug"] not in with_drafts:
            each.pop("draft", None)  # saving would keep it
    return repr((kept, mine)) == repr((given.pop("journeys", []), given))
