"""Working a run's events out again from its journal, and comparing them with its log. Nothing is written."""

import itertools
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from core.inspector.contexts import Diverged, ReplayedStep
from core.inspector.replayer import StepReplayer, as_stored
from core.inspector.replies import ComparedEnding, ComparedEvent, Difference, ReplayedEvent, ReplayReport
from core.runs import events
from core.runs.kinds import kind_named
from core.runs.models import Event, Run

SECONDS = 30
MAX_DIFFERENCES = 20
MAX_SHOWN = 1000

Pair = tuple[Event | None, Event | None]  # as recorded, as replayed


def _comparable(event: Event | None) -> ComparedEvent | None:
    if event is None:
        return None
    described = events.describe(event)
    return ComparedEvent(
        kind=described["kind"],
        source=described["source"],
        data=as_stored(described["data"]),
        correlation_id=described["correlation_id"],
    )


@dataclass
class Replay:
    run: Run
    deadline: float
    compared: int = 0
    complete: bool = True
    events: list[ReplayedEvent] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    children: list[ReplayReport] = field(default_factory=list)

    def report(self) -> ReplayReport:
        try:
            for recorded, replayed in self._pairs():
                self._compare(recorded, replayed)
                if self._must_stop():
                    break
        except Diverged as diverged:
            self.differences.append({"offset": None, "message": str(diverged)})
        for child in self.run.children.defer("state").order_by("created_at"):
            if self._must_stop():
                break
            report = Replay(child, self.deadline).report()
            report["events"] = []  # only the run that was asked about shows its events
            self.children.append(report)
        return {
            "run": str(self.run.id),
            "title": str(self.run),
            "same": not self.differences and all(child["same"] for child in self.children),
            "complete": self.complete and all(child["complete"] for child in self.children),
            "compared": self.compared,
            "differences": self.differences,
            "children": self.children,
            "events": self.events,
        }

    def _must_stop(self) -> bool:
        self.complete &= time.monotonic() < self.deadline and len(self.differences) < MAX_DIFFERENCES
        return not self.complete

    def _compare(self, recorded: Event | None, replayed: Event | None) -> None:
        before = _comparable(recorded)
        now = _comparable(replayed)
        if recorded and "redacted" in recorded.data:  # a replay must not bring the text back
            now = before
        self.compared += 1
        offset = recorded.offset if recorded else None
        if now != before:
            self.differences.append({"offset": offset, "recorded": before, "replayed": now})
        if now and len(self.events) < MAX_SHOWN:
            self.events.append({"offset": offset, **now})

    def _pairs(self) -> Iterator[Pair]:
        if replay := kind_named(self.run.kind).replay:
            return self._from_own_history(*replay(self.run))
        return self._step_by_step()

    def _step_by_step(self) -> Iterator[Pair]:
        replayer = StepReplayer(self.run, self.run)
        step = None
        for commit in replayer.commits():
            if self._must_stop():
                return
            inputs = replayer.inputs(commit)
            for each in inputs:
                if each.kind == "part":
                    each.data = replayer.redo_part(each.data["key"])
            step = replayer.take(commit, inputs)
            first = commit.offset or 0
            recorded = self.run.events.filter(offset__gte=first, offset__lt=first + commit.events)
            if not commit.events:
                recorded = recorded.none()  # saves a query
            yield from itertools.zip_longest(recorded.order_by("offset"), step.events)
        self._compare_ending(step)

    def _compare_ending(self, last: ReplayedStep | None) -> None:
        if self.run.status != "succeeded":
            return
        recorded = ComparedEnding(status=self.run.status, result=self.run.result)
        replayed = None
        if last and last.ending:
            replayed = ComparedEnding(status=last.ending[0], result=as_stored(last.ending[1]))
        if replayed != recorded:
            self.differences.append({"offset": None, "recorded": recorded, "replayed": replayed})

    def _from_own_history(self, offset: int, replayed: Iterable[Event]) -> Iterator[Pair]:
        log = self.run.events.filter(offset__gte=offset, offset__lt=self.run.event_count)
        recorded = log.exclude(kind="status").order_by("offset").iterator(200)
        pairs = itertools.zip_longest(recorded, replayed)
        if self.run.finished:
            return pairs
        # A run that goes on has done more by now.
        return itertools.takewhile(lambda pair: pair[0], pairs)


def replay(run: Run) -> ReplayReport:
    return Replay(run, time.monotonic() + SECONDS).report()
