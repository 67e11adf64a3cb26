"""Publishing journeys, and the release: everything that a session of an agent starts with."""

import contextlib
import functools
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F, Max
from django.db.models.signals import post_delete, post_save

from core import fast_sql
from core.errors import Invalid, Problem
from core.knowledge.retrieval import unknown_base
from core.runs.models import Definition
from core.schema import parse
from core.tools.models import Tool
from core.tools.registry import find_tools
from core.tools.specs import ToolSpec
from journeys import documents, models
from journeys.rules.definition import schema, validation
from journeys.rules.definition.graph import ToolFacts
from journeys.rules.definition.release import Release


def tool_facts() -> dict[str, ToolFacts]:
    return facts_of(find_tools())


def facts_of(tools: dict[str, ToolSpec]) -> dict[str, ToolFacts]:
    return {
        name: ToolFacts(
            tool.idempotent,
            tool.parameters,
            tool.description,
            tool.rules.get("bind", {}),
            tool.rules.get("reveal", []),
        )
        for name, tool in tools.items()
    }


def unknown_bases(item: schema.Agent) -> list[Problem]:
    problems = [(index, unknown_base(slug)) for index, slug in enumerate(item.knowledge)]
    return [Problem(("knowledge", index), problem) for index, problem in problems if problem]


def findings(agent: models.Agent, item: schema.Journey) -> list[validation.Finding]:
    published = agent.journeys.exclude(published=None)
    others = {item.slug, *published.values_list("slug", flat=True)}
    called = published.filter(slug__in={state.journey for state in item.states.values()})
    inner = [schema.Journey.model_validate(row.published.content) for row in called if row.published]
    return validation.check_journey(
        item, tool_facts(), others, settings.REPERTORY_MAX_JOURNEY_STATES, inner, agent.mask
    )


@transaction.atomic
def publish(journey: models.Journey, author: str = "") -> models.Version:
    """Make the draft what new sessions use. Raises `Invalid` if it has errors."""
    journey = models.Journey.objects.select_for_update().get(pk=journey.pk)
    item = parse(schema.Journey, documents.draft_of(journey))
    if errors := [found.problem for found in findings(journey.agent, item) if found.error]:
        raise Invalid(errors)
    return make_current(journey, item, author)


def make_current(journey: models.Journey, item: schema.Journey, author: str = "") -> models.Version:
    """Publish a checked document as the next version, unless it is the current one already."""
    content = item.plain()
    if journey.published and repr(journey.published.content) == repr(content):
        return journey.published
    number = (journey.versions.aggregate(last=Max("number"))["last"] or 0) + 1
    version = journey.versions.create(number=number, content=content, author=author)
    journey.published = version
    journey.save(update_fields=["published"])
    return version


def unpublish(journey: models.Journey) -> None:
    journey.published = None
    journey.save(update_fields=["published"])


def release_of(agent: models.Agent, drafts: dict[str, dict[str, Any]] | None = None) -> str:
    """The digest of the agent's release. `drafts` maps slugs to documents that stand in for published journeys."""
    if agent.release_id and not drafts:
        return agent.release_id
    published = agent.journeys.exclude(published=None).select_related("published")
    journeys = {row.published.content["slug"]: row.published.content for row in published if row.published}
    item = parse(schema.Agent, documents.agent_document(agent, (journeys | (drafts or {})).values()))
    states = [state for journey in item.journeys for state in journey.states.values()]
    used = {name for state in states for name in [state.tool, *state.tools]} | set(item.tools)
    used |= {name for guideline in item.guidelines for name in guideline.tools}
    tools = {name: asdict(facts) for name, facts in tool_facts().items() if name in used}
    digest = Definition.store({"agent": item.plain(), "tools": tools})
    if not drafts:  # an edit made meanwhile has raised the revision, and this result is not kept
        models.Agent.objects.filter(pk=agent.pk, revision=agent.revision).update(release=digest)
    return digest


@functools.lru_cache(maxsize=32)
def load_release(digest: str) -> Release:
    return Release(Definition.load(digest))


def prune_releases(**_: Any) -> None:
    """Delete the releases that no run began with and no agent would begin one with."""
    unused = Definition.objects.filter(runs=None, content__startswith='{"agent":')
    unused = unused.exclude(digest__in=models.Agent.objects.exclude(release=None).values("release"))
    for digest in list(unused.values_list("digest", flat=True)):
        with contextlib.suppress(IntegrityError):  # a session has just begun with it
            unused.filter(digest=digest).delete()


def outdate(agent_id: int) -> None:
    """Have the agent's next session make a new release. A bundle does this while it holds the write lock."""
    fast_sql.update(models.Agent, {"id": agent_id}, add={"revision": 1}, release_id=None)


def _changed(instance: Any, **_: Any) -> None:
    if isinstance(instance, Tool):
        models.Agent.objects.update(release=None, revision=F("revision") + 1)
    elif isinstance(instance, models.Agent):
        outdate(instance.pk)
    else:
        outdate(instance.agent_id)


def watch_for_changes() -> None:
    watched: list[Any] = [Tool, models.Agent, models.Journey]
    for model in watched + [model for model, _ in documents.AGENT_LISTS.values()]:
        post_save.connect(_changed, sender=model)
        post_delete.connect(_changed, sender=model)
