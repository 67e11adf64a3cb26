"""A new run that has another's past up to an event, and goes on from there by itself."""

from typing import Any

from django.db import transaction

from core.errors import Conflict, Refusal
from core.inspector.copying import Copy, author_of, step_at
from core.runs import control
from core.runs.kinds import Budget, Launch, kind_named
from core.runs.models import Run


def can_fork(run: Run) -> bool:
    return kind_named(run.kind).replay is None


def start_like(source: Run, owner: str, definition: dict[str, Any] | None = None) -> Run:
    """An idle run with no past, for a `Copy` to fill."""
    budget = Budget(tokens=source.budget_tokens, cost=source.budget_cost)
    launch = Launch(
        source.kind,
        source.subject,
        source.title,
        definition or source.definition_id,
        budget=budget,
        idle=True,
    )
    return control.start(launch, owner=owner)


@transaction.atomic
def fork(source: Run, offset: int, definition: dict[str, Any] | None, owner: str) -> Run:
    """The step that wrote the event at `offset` is the first to be taken anew, under `definition` if given."""
    if not can_fork(source):
        raise Conflict(f"A run of the kind '{source.kind}' keeps its own history, and cannot be forked.")
    if offset >= max(source.event_count, 1):
        raise Refusal(f"This run has no event {offset}: it has {source.event_count}, numbered from 0.")
    run, forking = start_like(source, owner, definition), kind_named(source.kind).forking
    forking.begin(source, run)
    source = author_of(source, offset)
    copy, cut = Copy(run, source, offset), step_at(source, offset)
    copy.state = forking.adapt(source, run, copy.state)
    # What its parts, children and questions brought is not copied: the fork finds that out for itself.
    unread = source.inputs.filter(number__gte=run.consumed, outside=True).order_by("number")
    given = unread.filter(number__lt=run.consumed + cut.inputs) if cut else unread
    copy.go_on(given, wake=not copy.parts, cautious=True)
    return run
