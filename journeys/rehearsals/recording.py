"""Making a rehearsal from a conversation."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify

from core.errors import Conflict
from core.jsonutil import shorten
from core.runs import erasure
from core.runs.models import Opening, Run
from core.schema import parse
from core.tools.registry import find_tools
from journeys.models import Agent
from journeys.rehearsals import expectations, schema, trials
from journeys.rehearsals.bundles import RehearsalSection
from journeys.rehearsals.models import Rehearsal
from journeys.rehearsals.runner import owner_of
from journeys.rehearsals.stored import item_of


def _free_slug(agent: Agent, name: str) -> str:
    stem = slugify(f"{agent.slug} {name}", allow_unicode=True)[:80].strip("-_") or "rehearsal"
    taken = set(Rehearsal.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    numbered = (f"{stem}-{number}" for number in range(2, len(taken) + 2))
    return next(slug for slug in [stem, *numbered] if slug not in taken)


def _starting_conditions(run: Run) -> dict[str, Any]:
    """Who the customer was, and what was known of them."""
    state = Opening.objects.filter(run=run).values_list("state", flat=True).first() or {}
    theirs = run.calls.filter(kind="value", key__contains="/customer/").order_by("id").first()
    customer_variables = theirs.response if theirs else {}
    stubs = state.get("stubs", {})
    return {
        # A call that a rule or a model made to one of these is in no journal.
        "stubs": {name: stubs[name] for name, tool in find_tools(stubs).items() if tool.idempotent},
        "customer": state.get("customer", ""),
        "variables": customer_variables | state.get("variables", {}),
        "today": state.get("stage", {}).get("today") or timezone.localdate(run.created_at),
    }


def _may_be_a_customers(run: Run) -> bool:
    """A fork, or a rehearsal's own session, is a trial, but repeats the words of another conversation."""
    is_a_copy = (
        run.owner.startswith(owner_of(""))
        or Opening.objects.filter(run=run).exclude(source=None, offset=0).exists()
    )
    return is_a_copy or not run.session.trial


def save(run: Run, agent: Agent, name: str) -> Rehearsal:
    """One that needed no model is rehearsed without one, so its words stay exact."""
    if not (turns := trials.history(run)):
        raise Conflict("The agent has not answered anything in this conversation yet.")
    name = name.strip() or shorten(" ".join((turns[0].say or turns[0].start).split()), 60)
    document = {
        "slug": _free_slug(agent, name),
        "name": name,
        "agent": agent.slug,
        "model": any(seen.used_model for seen in turns),
        **_starting_conditions(run),
        "turns": [expectations.expected_from(seen) for seen in turns],
    }
    item = parse(schema.Rehearsal, document)
    RehearsalSection().save(item)
    Rehearsal.objects.filter(slug=item.slug).update(source=run, private=_may_be_a_customers(run))
    return Rehearsal.objects.get(slug=item.slug)


def accept(row: Rehearsal) -> Rehearsal:
    run = Run.objects.filter(id=row.outcome["session"]).first() if row.outcome else None
    if run is None:
        raise Conflict("Run the rehearsal first.")
    expected = item_of(row).turns
    happened = trials.history(run)
    if len(happened) != len(expected):
        raise Conflict("The last run could not be played to its end. Edit the rehearsal, or save a new one.")
    if held := [name for seen in happened for name in seen.held_back]:
        raise Conflict(f"{held[0]} was not called. Give it a result under 'stubs' first.")
    row.turns = [
        expectations.updated_to(turn, seen).plain() for turn, seen in zip(expected, happened, strict=True)
    ]
    row.save(update_fields=["turns"])
    return row


def forget(rehearsals: QuerySet[Rehearsal]) -> None:
    """Erasing a conversation erases the rehearsals made from it, and every run of them."""
    for row in rehearsals:
        played = Run.objects.filter(kind="session", subject=row.agent.slug, owner=owner_of(row.slug))
        row.delete()
        for run_id in list(played.values_list("id", flat=True)):
            erasure.erase_run(run_id)
