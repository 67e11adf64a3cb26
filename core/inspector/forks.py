"""A new run that has another's past up to an event, and goes on from there by itself."""

import time
import uuid
from typing import Any

from django.db import transaction
from django.db.models import F

from core.errors import Conflict, Refusal
from core.inspector.contexts import Diverged
from core.inspector.retracing import PART_FIELDS, Retracer
from core.runs import control, engine, events, status
from core.runs.kinds import Budget, Launch, kind_named
from core.runs.models import Commit, Event, Input, Opening, Run

SECONDS = 10


def can_fork(run: Run) -> bool:
    return kind_named(run.kind).replay is None


@transaction.atomic
def fork(source: Run, offset: int, definition: dict[str, Any] | None, owner: str) -> Run:
    """The step that wrote the event at `offset` is the first to be taken anew, under `definition` if given."""
    kind = kind_named(source.kind)
    if not can_fork(source):
        raise Conflict(f"A run of the kind '{source.kind}' keeps its own history, and cannot be forked.")
    if offset >= max(source.event_count, 1):
        raise Refusal(f"This run has no event {offset}: it has {source.event_count}, numbered from 0.")
    budget = Budget(tokens=source.budget_tokens, cost=source.budget_cost)
    launch = Launch(
        source.kind,
        source.subject,
        source.title,
        definition or source.definition_id,
        budget=budget,
        idle=True,
    )
    run = control.start(launch, owner=owner)
    kind.forking.begin(source, run)
    try:
        Copier(run).fork(source, offset)
    except Diverged as diverged:
        raise Conflict(f"This run's past cannot be taken again, so it cannot be forked. {diverged}") from None
    return run


def _first_step_anew(source: Run, offset: int) -> Commit | None:
    """The step that wrote an event, or else the next. After the end of a run, it is the last step."""
    commits = source.commits.filter(number__lt=source.step_count).order_by("number")
    found = commits.alias(end=F("offset") + F("events")).filter(end__gt=offset).first()
    ended_itself = source.finished and source.status != "cancelled" and source.consumed == source.input_count
    return found or (commits.last() if ended_itself else None)


class Copier:
    """Takes the steps again as the fork, so that the kind writes its own tables as it did the first time."""

    def __init__(self, run: Run) -> None:
        self.run, self.deadline = run, time.monotonic() + SECONDS

    def fork(self, source: Run, offset: int) -> None:
        source = _author_of(source, offset)
        cut = _first_step_anew(source, offset)
        retracer = self._copy(
            source, cut.number if cut else source.step_count, min(offset, cut.offset) if cut else offset
        )
        run, parts, state = self.run, list(retracer.parts.values()), retracer.state
        if run.definition_id != source.definition_id:
            state = retracer.kind.forking.adapt(run, state)
        Opening.objects.create(
            run=run, state=state, source=source, offset=run.event_count,
            parts=[{name: getattr(part, name) for name in PART_FIELDS} for part in parts],
        )  # fmt: skip
        status.note(run, status="forked", source=str(source.id), offset=offset)
        engine.spawn(run, parts)
        # What its parts, children and questions brought is not copied: the fork finds that out for itself.
        unread = source.inputs.filter(number__gte=run.consumed, outside=True).order_by("number")
        for each in unread.filter(number__lt=run.consumed + cut.inputs) if cut else unread:
            status.add_input(run, each.kind, each.data, outside=True)
        if not parts:
            status.make_due(run)
        status.save(run, state=state, cautious=True)

    def _copy(self, source: Run, steps: int, until: int) -> Retracer:
        """Copy a run's first steps, and its events before `until`."""
        retracer = Retracer(source, self.run)
        if retracer.opening.offset:
            earlier, end = _still_there(retracer.opening), retracer.opening.offset
            cut = _first_step_anew(earlier, end)
            self._copy(earlier, cut.number if cut else earlier.step_count, end)
        for commit in retracer.commits():
            if commit.number >= steps:
                break
            if time.monotonic() > self.deadline:
                raise Refusal(
                    f"Copying this much of the run takes over {SECONDS} s. Fork from an earlier event."
                )
            self._copy_step(retracer, commit)
        self._copy_notes(source, until)
        return retracer

    def _copy_step(self, retracer: Retracer, commit: Commit) -> None:
        run = self.run
        inputs = [
            Input(
                uuid.uuid4(),
                run=run,
                number=each.number,
                kind=each.kind,
                data=each.data,
                outside=each.outside,
                created_at=each.created_at,
            )
            for each in retracer.inputs(commit)
        ]
        Input.objects.bulk_create(inputs)
        run.consumed = run.input_count = run.consumed + len(inputs)
        self._copy_notes(retracer.source, commit.offset or 0)
        step = retracer.take(commit, inputs)
        recorded = events.read(retracer.source.id, run.event_count, commit.events)
        if [event.kind for event in recorded] != [event.kind for event in step.events]:
            raise Diverged(f"Step {commit.number} now gives other events.")
        for before, event in zip(recorded, step.events, strict=True):
            event.created_at = before.created_at
            event.data = before.data if "redacted" in before.data else event.data
        events.append(run, step.events)
        for change in step.writes:
            change()

    def _copy_notes(self, source: Run, until: int) -> None:
        """What the engine wrote between steps."""
        notes = source.events.filter(offset__gte=self.run.event_count, offset__lt=until).order_by("offset")
        copies = [Event(kind=e.kind, source=e.source, data=e.data, created_at=e.created_at) for e in notes]
        events.append(self.run, copies)


def _still_there(opening: Opening) -> Run:
    if opening.source is None:
        raise Conflict("The run that this one was forked from has been deleted.")
    return opening.source


def _author_of(source: Run, offset: int) -> Run:
    """The run in which an event first happened: a fork's early events are copies."""
    while origin := Opening.objects.filter(run=source, offset__gt=offset).first():
        source = _still_there(origin)
    return source
