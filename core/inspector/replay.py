"""Working a run's events out again from its journal, and comparing them with its log. Nothing is written."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from core.inspector.contexts import Diverged, RecalledStep
from core.inspector.retracing import Retracer, as_stored
from core.runs import events
from core.runs.kinds import kind_named
from core.runs.models import Event, Run

SECONDS = 30
MAX_DIFFERENCES = 20
MAX_SHOWN = 1000

Line = dict[str, Any]
Pair = tuple[Event | None, Event | None]  # as recorded, as replayed


def _line(event: Event | None) -> Line | None:
    if event is None:
        return None
    described = events.describe(event)
    return as_stored({name: described[name] for name in ("kind", "source", "data", "correlation_id")})


@dataclass
class Replay:
    run: Run
    deadline: float
    compared: int = 0
    complete: bool = True
    events: list[Line] = field(default_factory=list)
    differences: list[Line] = field(default_factory=list)
    children: list[Line] = field(default_factory=list)

    def report(self) -> Line:
        kind = kind_named(self.run.kind)
        try:
            for recorded, replayed in self._own_way() if kind.replay else self._step_by_step():
                self._compare(recorded, replayed)
                if self._must_stop():
                    break
        except Diverged as diverged:
            self.differences.append({"offset": None, "message": str(diverged)})
        for child in self.run.children.defer("state").order_by("created_at"):
            if self._must_stop():
                break
            self.children.append(Replay(child, self.deadline).report() | {"events": []})
        return {
            "run": str(self.run.id),
            "title": str(self.run),
            "same": not self.differences and all(child["same"] for child in self.children),
            "complete": self.complete and all(child["complete"] for child in self.children),
            **{name: getattr(self, name) for name in ("compared", "differences", "children", "events")},
        }

    def _must_stop(self) -> bool:
        self.complete &= time.monotonic() < self.deadline and len(self.differences) < MAX_DIFFERENCES
        return not self.complete

    def _compare(self, recorded: Event | None, replayed: Event | None) -> None:
        before, now = _line(recorded), _line(replayed)
        if recorded and "redacted" in recorded.data:  # a replay must not bring the text back
            now = before
        offset, self.compared = recorded and recorded.offset, self.compared + 1
        if now != before:
            self.differences.append({"offset": offset, "recorded": before, "replayed": now})
        if now and len(self.events) < MAX_SHOWN:
            self.events.append({"offset": offset, **now})

    def _step_by_step(self) -> Iterator[Pair]:
        retracer, step = Retracer(self.run, self.run), None
        for commit in retracer.commits():
            if self._must_stop():
                return
            inputs = retracer.inputs(commit)
            for each in inputs:
                each.data = retracer.redo_part(each.data["key"]) if each.kind == "part" else each.data
            step, first = retracer.take(commit, inputs), commit.offset or 0
            recorded = self.run.events.filter(offset__gte=first, offset__lt=first + commit.events)
            yield from itertools.zip_longest(
                recorded.order_by("offset") if commit.events else (), step.events
            )
        self._compare_ending(step)

    def _compare_ending(self, last: RecalledStep | None) -> None:
        if self.run.status == "succeeded":
            recorded = {"status": self.run.status, "result": self.run.result}
            replayed = (
                last and last.ending and as_stored({"status": last.ending[0], "result": last.ending[1]})
            )
            if replayed != recorded:
                self.differences.append({"offset": None, "recorded": recorded, "replayed": replayed})

    def _own_way(self) -> Iterator[Pair]:
        replay = kind_named(self.run.kind).replay
        assert replay
        offset, replayed = replay(self.run)
        log = self.run.events.filter(offset__gte=offset, offset__lt=self.run.event_count).exclude(
            kind="status"
        )
        pairs = itertools.zip_longest(log.order_by("offset").iterator(200), replayed)
        # A run that goes on has done more by now.
        return pairs if self.run.finished else itertools.takewhile(lambda pair: pair[0], pairs)


def replay(run: Run) -> Line:
    return Replay(run, time.monotonic() + SECONDS).report()
