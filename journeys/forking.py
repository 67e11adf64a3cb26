"""What a fork of a session needs. A fork is a trial: it tells no operator, and changes no customer."""

from typing import Any

from core.errors import Invalid
from core.runs import kinds
from core.runs.models import Run
from core.schema import parse
from journeys import records, runs
from journeys.models import Session
from journeys.publishing import findings, release_of
from journeys.rules.definition import schema
from journeys.rules.definition.release import Release


def _check(source: Run, definition: dict[str, Any]) -> None:
    agent = runs.find_agent(source.subject)
    for index, journey in enumerate(parse(schema.Agent, definition["agent"]).journeys):
        if errors := [found.problem for found in findings(agent, journey) if found.error]:
            raise Invalid(problem.under("agent", "journeys", index) for problem in errors)
    Release(definition)


def _begin(source: Run, fork: Run) -> None:
    Session.objects.create(run=fork, agent=source.subject, customer=source.session.customer, trial=True)


def _adapt(source: Run, fork: Run, state: dict[str, Any]) -> dict[str, Any]:
    variables = records.customer_variables(state.get("customer", "")) | state.get("variables", {})
    return state | {"trial": True, "variables": variables}


def is_trial(run: Run) -> bool:
    return Session.objects.filter(run=run, trial=True).exists()


def _current_release(run: Run) -> str:
    return release_of(runs.find_agent(run.subject))


FORKING = kinds.Forking(_current_release, _check, _begin, _adapt)
