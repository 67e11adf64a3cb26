"""Giving a new run another's past.

The steps are taken again as the new run's, from the other's journal, so that the kind writes its own
tables as it did the first time.
"""

import json
import time
import uuid
from collections.abc import Iterable
from typing import Any

from django.db.models import F

from core.errors import Conflict, Refusal
from core.inspector.contexts import Diverged, translated
from core.inspector.retracing import PART_FIELDS, Retracer
from core.jsonutil import dumps
from core.runs import engine, events, status
from core.runs.models import Commit, Event, Input, Opening, Part, Run

SECONDS = 10


def author_of(run: Run, offset: int) -> Run:
    """The run in which an event first happened: a fork's early events are copies."""
    while origin := Opening.objects.filter(run=run, offset__gt=offset).first():
        run = _source_of(origin)
    return run


def _source_of(opening: Opening) -> Run:
    if opening.source is None:
        raise Conflict("The run that this one was forked from has been deleted.")
    return opening.source


def step_at(run: Run, offset: int) -> Commit | None:
    """The step that wrote an event, or else the next. If a step ended the run, nothing comes after it."""
    commits = run.commits.filter(number__lt=run.step_count).order_by("number")
    found = commits.alias(end=F("offset") + F("events")).filter(end__gt=offset).first()
    ended_itself = run.status in ("succeeded", "failed") and run.consumed == run.input_count
    return found or (commits.last() if ended_itself else None)


class Copy:
    """Made inside a transaction, into a run that has just been started and is idle."""

    def __init__(self, run: Run, source: Run, offset: int) -> None:
        self.run, self.source, self.offset = run, source, offset
        self.deadline = time.monotonic() + SECONDS
        self.ids: dict[str, str] = {}  # of the source's inputs and questions, to those of their copies
        try:
            retracer = self._copy(source, offset)
        except Diverged as diverged:
            raise Conflict(
                f"This run's past cannot be taken again, so it cannot be forked. {diverged}"
            ) from None
        self.state: dict[str, Any] = retracer.state
        self.parts: list[Part] = list(retracer.parts.values())

    def go_on(self, inputs: Iterable[Input] = (), wake: bool = False, cautious: bool = False) -> None:
        """Let the run loose, with the parts that were at work started anew."""
        run = self.run
        parts = [{name: getattr(part, name) for name in PART_FIELDS} for part in self.parts]
        Opening.objects.create(
            run=run, state=self.state, parts=parts, source=self.source, offset=run.event_count
        )
        status.note(run, status="forked", source=str(self.source.id), offset=self.offset)
        engine.spawn(run, self.parts)
        for each in inputs:
            status.add_input(run, each.kind, each.data, outside=True)
        if wake:
            status.make_due(run)
        status.save(run, state=self.state, cautious=cautious)

    def _copy(self, source: Run, offset: int) -> Retracer:
        retracer, cut = Retracer(source, self.run), step_at(source, offset)
        if retracer.opening.offset:
            self._copy(_source_of(retracer.opening), retracer.opening.offset)
        for commit in retracer.commits():
            if cut and commit.number >= cut.number:
                break
            if time.monotonic() > self.deadline:
                raise Refusal(
                    f"Copying this much of the run takes over {SECONDS} s. Fork from an earlier event."
                )
            self._copy_step(retracer, commit)
        self._copy_notes(source, min(offset, cut.offset) if cut else offset)
        return retracer

    def _copy_step(self, retracer: Retracer, commit: Commit) -> None:
        self._copy_notes(retracer.source, commit.offset or 0)
        step = retracer.take(commit, self._copy_inputs(retracer, commit))
        for key in commit.observed.get("waits", ()):
            self.ids[str(uuid.uuid5(retracer.source.id, key))] = str(step.id_for(translated(key, self.ids)))
        recorded = events.read(retracer.source.id, self.run.event_count, commit.events)
        if [event.kind for event in recorded] != [event.kind for event in step.events]:
            raise Diverged(f"Step {commit.number} now gives other events.")
        for before, event in zip(recorded, step.events, strict=True):
            event.created_at = before.created_at
            event.data = before.data if "redacted" in before.data else event.data
        events.append(self.run, step.events)
        for change in step.writes:
            change()

    def _copy_inputs(self, retracer: Retracer, commit: Commit) -> list[Input]:
        inputs = retracer.inputs(commit)
        for each in inputs:
            original, each.id, each.run_id = str(each.id), uuid.uuid4(), self.run.id
            each.data = json.loads(translated(dumps(each.data), self.ids))
            self.ids[original], retracer.originals[str(each.id)] = str(each.id), original
        Input.objects.bulk_create(inputs)
        self.run.consumed = self.run.input_count = self.run.consumed + len(inputs)
        return inputs

    def _copy_notes(self, source: Run, until: int) -> None:
        """What the engine wrote between steps."""
        notes = source.events.filter(offset__gte=self.run.event_count, offset__lt=until).order_by("offset")
        copies = [Event(kind=e.kind, source=e.source, data=e.data, created_at=e.created_at) for e in notes]
        events.append(self.run, copies)
