"""Giving a new run another's past.

The steps are taken again as the new run's, from the other's journal, so that the kind writes its own
tables as it did the first time.
"""

import contextlib
import json
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

from django.db import transaction
from django.db.models import F

from core import fast_sql
from core.errors import Conflict
from core.inspector.contexts import Diverged, replace_ids
from core.inspector.replayer import PART_FIELDS, StepReplayer
from core.jsonutil import dumps
from core.runs import engine, events, leases, status
from core.runs.models import COPYING, Commit, Event, Input, Opening, Part, Run


def original_run(run: Run, offset: int) -> Run:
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
    if found is None and ended_itself:
        return commits.last()
    return found


class Copy:
    """Fills a run that `forks.start_like` made. Each step is stored by itself, so a long past holds up no one."""

    def __init__(self, run: Run, source: Run, offset: int) -> None:
        self.run = run
        self.source = source
        self.offset = offset
        self.ids: dict[str, str] = {}  # from the ids of the source's inputs and questions to their copies'
        try:
            with leases.hold(run):
                replayer = self._copy(source, offset)
        except Diverged as diverged:
            raise Conflict(
                f"This run's past cannot be taken again, so it cannot be forked. {diverged}"
            ) from None
        self.state: dict[str, Any] = replayer.state
        self.parts: list[Part] = list(replayer.parts.values())

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that holds the new run's row lock, unless it has been cancelled or erased."""
        run = self.run
        with transaction.atomic():
            mine = {"id": run.id, "generation": run.generation, "reason": COPYING}
            if not fast_sql.update(Run, mine, lease_until=leases.expiry()):
                raise Conflict("The fork was stopped while it was being made.")
            yield
            counts = {name: getattr(run, name) for name in ("event_count", "input_count", "consumed")}
            fast_sql.update(Run, mine, **counts)  # matches nothing once `go_on` has saved the run

    def go_on(self, inputs: Iterable[Input] = (), wake: bool = False, cautious: bool = False) -> None:
        """Inside `writing`: release the run to the workers, and start its unfinished parts anew."""
        run = self.run
        parts = [{name: getattr(part, name) for name in PART_FIELDS} for part in self.parts]
        Opening.objects.filter(run=run).update(
            state=self.state, parts=parts, source=self.source, offset=run.event_count
        )
        status.note(run, status="forked", source=str(self.source.id), offset=self.offset)
        run.reason = ""
        run.busy = False
        run.lease_until = None
        engine.spawn(run, self.parts)
        for each in inputs:
            status.add_input(run, each.kind, each.data, outside=True)
        if wake:
            status.make_due(run)
        status.save(run, state=self.state, cautious=cautious)

    def _copy(self, source: Run, offset: int) -> StepReplayer:
        replayer = StepReplayer(source, self.run)
        cut = step_at(source, offset)
        if replayer.opening.offset:
            self._copy(_source_of(replayer.opening), replayer.opening.offset)
        for commit in replayer.commits():
            if cut and commit.number >= cut.number:
                break
            self._copy_step(replayer, commit)
        if cut:
            offset = min(offset, cut.offset)
        self._copy_notes(source, offset)
        return replayer

    def _copy_step(self, replayer: StepReplayer, commit: Commit) -> None:
        self._copy_notes(replayer.source, commit.offset or 0)
        inputs = self._copies_of_inputs(replayer, commit)
        # What the step observed, such as a ranking, is kept under keys that name its inputs.
        commit.observed = {replace_ids(key, self.ids): value for key, value in commit.observed.items()}
        step = replayer.take(commit, inputs)
        for key in commit.observed.get("waits", ()):
            self.ids[str(uuid.uuid5(replayer.source.id, key))] = str(step.id_for(replace_ids(key, self.ids)))
        recorded = events.read(replayer.source.id, self.run.event_count, commit.events)
        if [event.kind for event in recorded] != [event.kind for event in step.events]:
            raise Diverged(f"Step {commit.number} now gives other events.")
        for before, event in zip(recorded, step.events, strict=True):
            event.created_at = before.created_at
            if "redacted" in before.data:
                event.data = before.data
        with self.writing():
            fast_sql.insert(inputs)
            self.run.consumed += len(inputs)
            self.run.input_count = self.run.consumed
            events.append(self.run, step.events)
            for change in step.writes:
                change()

    def _copies_of_inputs(self, replayer: StepReplayer, commit: Commit) -> list[Input]:
        inputs = replayer.inputs(commit)
        for each in inputs:
            original = str(each.id)
            each.id = uuid.uuid4()
            each.run_id = self.run.id
            each.data = json.loads(replace_ids(dumps(each.data), self.ids))
            self.ids[original] = str(each.id)
            replayer.originals[str(each.id)] = original
        return inputs

    def _copy_notes(self, source: Run, until: int) -> None:
        """What the engine wrote between steps."""
        if until <= self.run.event_count:
            return
        notes = source.events.filter(offset__gte=self.run.event_count, offset__lt=until).order_by("offset")
        copies = [Event(kind=e.kind, source=e.source, data=e.data, created_at=e.created_at) for e in notes]
        with self.writing():
            events.append(self.run, copies)
