"""Taking a run's steps again, each with the inputs that it had. Replays and forks both begin this way."""

import copy
import json
from collections.abc import Callable, Iterator
from typing import Any

from core import fast_sql
from core.errors import Conflict
from core.inspector.contexts import Diverged, ReplayedPart, ReplayedStep
from core.jsonutil import clean, clean_text, dumps
from core.llm.targets import standing_in
from core.runs.engine import explain
from core.runs.interrupts import BudgetSpent
from core.runs.kinds import kind_named
from core.runs.leases import Lease
from core.runs.models import Commit, Input, Opening, Part, Run, Status

PART_FIELDS = ("name", "key", "payload", "queue")


def as_stored(value: Any) -> Any:
    """The value as the database would give it back."""
    return json.loads(clean_text(dumps(value)))


class StepReplayer:
    """Follows the record of `source`. The steps are told that they belong to `run`: itself, or a fork."""

    def __init__(self, source: Run, run: Run) -> None:
        self.source = source
        self.kind = kind_named(source.kind)
        self.opening = Opening.objects.filter(run=source).first() or Opening()
        self.state = self.opening.state
        self.originals: dict[str, str] = {}
        self.run = copy.copy(run)
        self.run.status = Status.RUNNING
        self.run.reason = ""
        self.run.definition_id = source.definition_id
        # The parts that have been started and have not yet reported, by key.
        self.parts = {part["key"]: Part(run_id=run.id, **part) for part in self.opening.parts}
        models = source.calls.filter(kind="model")
        self.model = models.values_list("name", flat=True).first()

    def commits(self) -> Iterator[Commit]:
        """One for each step, those that left no record included."""
        number = 0
        recorded = self.source.commits.filter(number__lt=self.source.step_count).order_by("number")
        # Page by page, since a copy writes in between, which SQLite refuses while a read is open.
        while page := list(recorded.filter(number__gte=number)[:200]):
            for commit in page:
                yield from (Commit(number=n, inputs=0, events=0) for n in range(number, commit.number))
                yield commit
                number = commit.number + 1
        yield from (Commit(number=n, inputs=0, events=0) for n in range(number, self.source.step_count))

    def inputs(self, commit: Commit) -> list[Input]:
        if not commit.inputs:
            return []
        found = fast_sql.select(Input, commit.inputs, run_id=self.source.id, number__gte=commit.consumed)
        if [each.number for each in found] != list(range(commit.consumed, commit.consumed + commit.inputs)):
            raise Conflict("This run's inputs are no longer kept.")
        return found

    def take(self, commit: Commit, inputs: list[Input]) -> ReplayedStep:
        """Take one step again, and carry its state and parts over to the next."""
        for name, value in zip(Commit.SEEN, commit.seen or (), strict=False):
            setattr(self.run, name, value)
        self.run.state = self.state
        step = ReplayedStep(self.run, Lease(self.run), inputs)
        step.observed = dict(commit.observed)
        try:
            self._run_from_journal(step, self.kind.step)
        except Exception as error:
            raise Diverged(f"Step {commit.number} failed: {explain(error)}") from error
        self.state = step.state
        for ended in (each for each in inputs if each.kind == "part"):
            self.parts.pop(ended.data["key"], None)
        self.parts |= {part.key: part for part in step.spawned}
        for part in step.spawned:
            part.payload = as_stored(part.payload)
        return step

    def redo_part(self, key: str) -> dict[str, Any]:
        """The input with which a part ends, worked out again from the journal."""
        if not (part := self.parts.get(key)):
            raise Diverged(f"The part '{key}' was not started this time.")
        try:
            result = self._run_from_journal(ReplayedPart(self.run, Lease(part)), self.kind.parts[part.name])
            outcome = {"result": clean(result)}
        except BudgetSpent:
            outcome = {"error": "The budget is spent."}
        except Exception as error:
            outcome = {"error": explain(error)}
        return {"key": key, "name": part.name, **outcome}

    def _run_from_journal(self, context: ReplayedStep | ReplayedPart, work: Callable[[Any], Any]) -> Any:
        context.journal_id = self.source.id
        context.originals = self.originals
        with standing_in(self.model):
            return work(context)
