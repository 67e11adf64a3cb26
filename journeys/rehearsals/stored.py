"""The rehearsals that are kept in the database, and how each last went."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.utils import timezone

from core.errors import NotFound
from core.runs.models import Run
from core.schema import as_list, parse
from journeys.models import Agent
from journeys.publishing import load_release
from journeys.rehearsals import coverage, runner, schema, trials
from journeys.rehearsals.bundles import document
from journeys.rehearsals.models import Rehearsal, StoredOutcome
from journeys.rehearsals.replies import RehearsalReport, RehearsalResult, RehearsedTurn


def item_of(row: Rehearsal) -> schema.Rehearsal:
    return parse(schema.Rehearsal, document(row))


def _store_outcome(row: Rehearsal, outcome: runner.Outcome, drafts: bool) -> None:
    """Store the outcome, and delete the previous run's session unless it records tokens that were spent."""
    kept = asdict(outcome) | {"drafts": drafts, "at": timezone.now().isoformat()}
    Rehearsal.objects.filter(pk=row.pk, turns=row.turns).update(outcome=kept)
    if row.outcome:
        Run.objects.filter(id=row.outcome["session"], total_tokens=0).delete()


def run(agent: Agent, drafts: bool, only: list[str]) -> Iterator[runner.Outcome]:
    rows = [row for row in agent.rehearsals.all() if not only or row.slug in only]
    if unknown := set(only) - {row.slug for row in rows}:
        raise NotFound(f"The agent '{agent.slug}' has no rehearsal '{min(unknown)}'.")
    release = trials.release_of(agent, drafts)
    outcomes = runner.rehearse_all([runner.Case(item_of(row), release) for row in rows])
    for row, outcome in zip(rows, outcomes, strict=True):
        _store_outcome(row, outcome, drafts)
        yield outcome


def _result(row: Rehearsal) -> RehearsalResult:
    last = row.outcome or {"problems": [], "turns": list(map(_not_yet_played, row.turns))}
    return RehearsalResult(
        id=row.pk,
        slug=row.slug,
        name=str(row),
        passed=not last["problems"] if row.outcome else None,
        problems=last["problems"],
        turns=last["turns"],
        session=last.get("session"),
        drafts=last.get("drafts"),
        at=last.get("at"),
        seconds=last.get("seconds"),
    )


def _not_yet_played(turn: dict[str, Any]) -> RehearsedTurn:
    return RehearsedTurn(
        say=turn.get("say") or ", ".join(as_list(turn.get("press"))),
        hand_back=turn.get("hand_back"),
        wait=turn.get("wait"),
        start=turn.get("start"),
    )


def _without_words(result: RehearsalResult) -> RehearsalResult:
    """Its name and its slug go too: unless someone chose them, they are the first message."""
    problems = [
        "It was recorded from a customer's conversation, so seeing why it failed needs the scope 'read'."
    ]
    return {
        **result,
        "slug": "",
        "name": f"Recorded conversation {result['id']}",
        "problems": problems if result["problems"] else [],
        "turns": [],
    }


def summary(agent: Agent, drafts: bool = False, may_read: bool = True) -> RehearsalReport:
    """Coverage counts the turns that passed, in runs against the drafts or the published journeys as asked."""
    rows = list(agent.rehearsals.all())
    outcomes: list[StoredOutcome] = [
        row.outcome for row in rows if row.outcome and row.outcome["drafts"] == drafts
    ]
    covered = coverage.by_journey(edge for outcome in outcomes for edge in outcome["covered"])
    release = load_release(trials.release_of(agent, drafts))
    results = []
    for row in rows:
        result = _result(row)
        if row.private and not may_read:
            result = _without_words(result)
        results.append(result)
    return {
        "results": results,
        "covered": covered,
        "coverage": coverage.report(release.agent.journeys, covered),
        "tools": coverage.tools(release.tools, outcomes),
    }
