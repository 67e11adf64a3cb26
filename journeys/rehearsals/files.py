"""Rehearsing a bundle without storing it."""

from django.db import transaction

from core.bundles import loading
from core.formats.reading import Source
from core.runs.models import Definition
from core.tools.pinning import pin
from core.tools.registry import find_tools
from journeys import publishing
from journeys.models import Agent
from journeys.rehearsals.models import Rehearsal
from journeys.rehearsals.runner import Case
from journeys.rehearsals.stored import item_of


def load(source: Source) -> list[str]:
    """Load a bundle, inside a transaction that will be taken back. Returns its items, each as `section/key`."""
    assert transaction.get_connection().in_atomic_block
    changes = loading.load(source)
    return [*changes["created"], *changes["updated"], *changes["unchanged"]]


def cases(loaded: list[str]) -> list[Case]:
    """The rehearsals that were loaded or, if there were none, the stored ones of the agents that were.

    Each carries its agent and the loaded tools with it, so it can be run once they are gone.
    """

    def keys(section: str) -> list[str]:
        return [name.partition("/")[2] for name in loaded if name.startswith(f"{section}/")]

    which = {"slug__in": keys("rehearsals")}
    if not keys("rehearsals"):
        which = {"agent__slug__in": keys("agents")}
    rows = list(Rehearsal.objects.filter(**which).select_related("agent"))
    tools = {name: dict(pin(tool)) for name, tool in find_tools(keys("tools")).items()}
    agents = Agent.objects.filter(pk__in={row.agent_id for row in rows})
    releases = {
        agent.pk: Definition.objects.get(digest=publishing.release_of(agent)).content for agent in agents
    }
    return [Case(item_of(row), releases[row.agent_id], tools) for row in rows]
