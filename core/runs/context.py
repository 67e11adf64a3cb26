"""What a kind's code is given: a `Step` for the run's one writer, a `PartContext` for a part."""

import contextlib
import time
import uuid
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple, NoReturn

from django.db import transaction
from django.utils import timezone

from core import fast_sql, waits
from core.errors import NotFound
from core.jsonutil import clean_text
from core.runs import control, events, queues, status
from core.runs.interrupts import Cancelled, LostLease, Paused, Suspended
from core.runs.kinds import Launch
from core.runs.leases import Lease
from core.runs.models import Call, Definition, Event, Input, Part, Question, Run, Status
from core.runs.streams import Stream


class Ending(NamedTuple):
    status: str
    result: Any
    error: str = ""


class Pause(NamedTuple):
    reason: str
    message: str


class Context:
    """Work under a lease. Keys name its calls and questions, and must be the same when it is redone."""

    replaying = False

    def __init__(self, run: Run, lease: Lease) -> None:
        self.run = run
        self.lease = lease
        self.journal_id = run.id  # whose journal it reads
        self.part = lease.row if isinstance(lease.row, Part) else None
        self.calls: list[Call] = []  # those made, or found in the journal, by this piece of work
        self.streams: list[Stream] = []
        self.observed: dict[str, Any] = {}  # a step's commit keeps this for replays

    @property
    def definition(self) -> dict[str, Any]:
        if not self.run.definition_id:
            return {}
        return Definition.load(self.run.definition_id)

    @property
    def part_id(self) -> uuid.UUID | None:
        return self.part.id if self.part else None

    def full_key(self, key: str) -> str:
        return f"{self.part.key}/{key}" if self.part else key

    def journal_key(self, key: str) -> str:
        return self.full_key(key)

    def id_for(self, key: str) -> uuid.UUID:
        """An id that is unique to this key, and the same each time the work is redone."""
        return uuid.uuid5(self.run.id, self.full_key(key))

    def observe(self, key: str, look: Callable[[], Any]) -> Any:
        """A plain value that a replay must see again, though redone work need not. It costs no query."""
        if key not in self.observed:
            self.observed[key] = look()
        return self.observed[key]

    def suspend(self, key: str) -> NoReturn:
        self.observed.setdefault("waits", []).append(key)  # a step may catch this, and commit
        raise Suspended

    def before_call(self, key: str, kind: str) -> None:
        """The journal lacks this call, so it is about to be made. A replay stops here."""

    @contextlib.contextmanager
    def fenced(self, briefly: bool = False) -> Iterator[Run]:
        """A transaction that holds the run's row lock, and starts only if the lease still holds.

        With `briefly`, little more than the run's status is read.
        """
        columns = ("status", "generation") if briefly else ()
        with transaction.atomic():
            try:
                run = status.lock(self.run.id, columns)
            except NotFound:
                raise LostLease from None
            if not self._holds_lease(run):
                raise LostLease
            yield run

    def _holds_lease(self, locked: Run) -> bool:
        if self.part:
            return self.lease.confirm()
        return locked.generation == self.run.generation

    @staticmethod
    def require_active(run: Run) -> None:
        if run.status == Status.PAUSED:
            raise Paused
        if run.finished:
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        """A short wait, such as a back-off, that a cancel interrupts."""
        until = time.monotonic() + seconds
        with waits.waiting():
            while (left := until - time.monotonic()) > 0:
                self.lease.check()
                time.sleep(min(left, waits.interval(0.1)))

    def stream(self, name: str, **meta: Any) -> Stream:
        """Live text. If the run is cancelled, what it holds becomes a `message` event with `meta`."""
        self.streams.append(Stream(self.run.topic, name, meta))
        return self.streams[-1]

    def ask(self, key: str, kind: str, prompt: str, data: dict[str, Any] | None = None) -> dict[str, Any]:
        """A person's answer (`decision`, `text`, `result`, `by`). Raises `Suspended` until there is one."""
        question = Question.objects.filter(id=self.id_for(key)).first()
        if question and question.answer:
            return question.answer
        if not (question and question.open):
            with self.fenced() as run:
                if run.finished:
                    raise Cancelled
                question = Question(
                    self.id_for(key), run=run, kind=kind, prompt=clean_text(prompt), data=data or {}
                )
                question.part = self.part_id
                question.save()
                status.note(run, status=Status.WAITING, question=control.describe_question(question))
                status.save(run)
                status.asked.send(Question, question=question)
        self.suspend(key)

    def child(self, key: str, launch: Callable[[], Launch]) -> Run:
        """A child run, started the first time. Raises `Suspended` until it has finished."""
        child = Run.objects.filter(id=self.id_for(key)).first()
        if child and child.finished:
            return child
        if not child:
            prepared = launch()
            with self.fenced() as run:
                self.require_active(run)
                child = control.start(prepared, id=self.id_for(key), parent=run, part=self.part_id)
                run.fans_out = True
                status.note(
                    run, status="child_started", run=str(child.id), kind=child.kind, title=child.title
                )
                status.save(run)
        self.suspend(key)

    def keep_streamed(self, run: Run) -> None:
        kept = [
            {**stream.meta, "text": stream.text, "partial": True} for stream in self.streams if stream.text
        ]
        events.append(run, [Event(kind="message", source="agent", data=data) for data in kept])


class PartContext(Context):
    part: Part

    @property
    def payload(self) -> dict[str, Any]:
        return self.part.payload

    def send(self, key: str, kind: str, data: dict[str, Any]) -> None:
        """Report progress to the run as an input, once for each key however often the part is redone."""
        with self.fenced() as run:
            if not run.finished and not Input.objects.filter(id=self.id_for(key)).exists():
                status.add_input(run, kind, data, self.id_for(key))
                status.save(run)


class Step(Context):
    """One turn of a run's writer. Nothing here takes effect until the step returns and is committed."""

    def __init__(self, run: Run, lease: Lease, inputs: list[Input]) -> None:
        super().__init__(run, lease)
        self.state: dict[str, Any] = run.state
        self.inputs = inputs  # all are consumed by the commit
        self.correlation_id = ""
        self.events: list[Event] = []
        self.spawned: list[Part] = []
        self.writes: list[Callable[[], object]] = []
        self.wake_at: datetime | None = None
        self.busy = False
        self.ending: Ending | None = None
        self.ends_unless_input = False  # the ending gives way to an input that came during the step
        self.pausing: Pause | None = None

    def emit(
        self, kind: str, data: dict[str, Any], source: str = "system", id: uuid.UUID | None = None
    ) -> Event:
        event = fast_sql.new(
            Event,
            id=id or uuid.uuid4(),
            kind=kind,
            source=source,
            data=data,
            correlation_id=self.correlation_id,
        )
        self.events.append(event)
        return event

    def spawn(self, name: str, key: str, payload: dict[str, Any], queue: str = queues.DEFAULT) -> None:
        """Start a part. It ends as an input of kind `part` with `key`, `name`, and `result` or `error`."""
        queues.require(queue)
        self.spawned.append(
            fast_sql.new(Part, run_id=self.run.id, name=name, key=key, payload=payload, queue=queue)
        )

    def write(self, change: Callable[[], object]) -> None:
        """Change the kind's own tables inside the commit."""
        self.writes.append(change)

    def after(self, action: Callable[[], object]) -> None:
        """Do something, such as publishing a frame, once the commit has succeeded."""
        self.write(lambda: transaction.on_commit(action, robust=True))

    def wake_in(self, seconds: float = 0, *, idle: bool = False) -> None:
        """Take another step then, or sooner if an input comes; each step must ask anew.

        With `idle` the run shows as waiting in the meantime.
        """
        self.wake_at = timezone.now() + timedelta(seconds=seconds)
        self.busy = not idle

    def succeed(self, result: Any = None, *, unless_input: bool = False) -> None:
        """With `unless_input`, an input that has come in the meantime gets another step instead."""
        self.ending = Ending(Status.SUCCEEDED, result)
        self.ends_unless_input = unless_input

    def fail(self, error: str, result: Any = None) -> None:
        self.ending = Ending(Status.FAILED, result, error)

    def pause(self, reason: str, message: str = "") -> None:
        self.pausing = Pause(reason, message)
