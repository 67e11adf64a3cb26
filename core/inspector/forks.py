"""A new run that has another's past up to an event, and goes on from there by itself."""

import concurrent.futures
import contextlib
import logging
import threading
from typing import Any

from django.db import connection, transaction

from core import fast_sql
from core.db import release_connection
from core.errors import Conflict, NotFound, Refusal
from core.inspector.copying import Copy, original_run, step_at
from core.jsonutil import JsonObject
from core.runs import control, erasure, leases, status
from core.runs.engine import explain
from core.runs.kinds import Budget, Launch, kind_named
from core.runs.models import COPYING, Opening, Run, Status

log = logging.getLogger(__name__)


def can_fork(run: Run) -> bool:
    return kind_named(run.kind).replay is None


@transaction.atomic
def start_like(
    source: Run, owner: str, definition: JsonObject | None = None, independent: bool = False
) -> Run:
    """A run with no past, for a `Copy` to fill. The caller holds its lease, so no worker takes a step of it."""
    status.lock(source.id)  # an erasure of the source now either has ended, or will find the new run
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
    Opening.objects.create(run=run, source=source, independent=independent)
    held: dict[str, Any] = {
        "status": Status.RUNNING,
        "reason": COPYING,
        "busy": True,
        "generation": 1,
        "lease_until": leases.expiry(),
    }
    fast_sql.update(Run, {"id": run.id}, **held)
    vars(run).update(held)
    return run


class Fork:
    """The step that wrote the event at `offset` is the first to be taken anew, under `definition` if given.

    Making a `Fork` stores the new run, which is quick. `fill` then gives it its past, outside any transaction.
    """

    def __init__(self, source: Run, offset: int, definition: JsonObject | None, owner: str) -> None:
        if not can_fork(source):
            raise Conflict(f"A run of the kind '{source.kind}' keeps its own history, and cannot be forked.")
        control.require_copied(source)
        if offset >= max(source.event_count, 1):
            raise Refusal(f"This run has no event {offset}: it has {source.event_count}, numbered from 0.")
        self.source = original_run(source, offset)
        self.offset = offset
        self.forking = kind_named(source.kind).forking
        with transaction.atomic():
            self.run = start_like(source, owner, definition)
            self.forking.begin(source, self.run)

    def fill(self, seconds: float) -> None:
        """Wait this long for the copy. If it fails by then, no run is left; if it fails later, so does the run."""
        copied: concurrent.futures.Future[None] = concurrent.futures.Future()

        def work() -> None:
            try:
                self._copy()
                copied.set_result(None)
            except Exception as error:
                copied.set_exception(error)
            finally:
                connection.close()

        threading.Thread(target=work, name="repertory-fork", daemon=True).start()
        release_connection()
        if not concurrent.futures.wait([copied], seconds).done:
            copied.add_done_callback(self._report_failure)
        elif error := copied.exception():
            if not Run.objects.filter(id=self.run.id).exists():
                raise NotFound("The run was erased while it was being forked.")
            erasure.erase_run(self.run.id)
            raise error

    def _copy(self) -> None:
        run = self.run
        source = self.source
        copy = Copy(run, source, self.offset)
        # What its parts, children and questions brought is not copied: the fork finds that out for itself.
        unread = source.inputs.filter(number__gte=run.consumed, outside=True).order_by("number")
        if cut := step_at(source, self.offset):
            unread = unread.filter(number__lt=run.consumed + cut.inputs)
        with copy.writing():
            copy.state = self.forking.adapt(source, run, copy.state)
            copy.go_on(unread, wake=not copy.parts, cautious=True)

    def _report_failure(self, copied: concurrent.futures.Future[None]) -> None:
        if not isinstance(error := copied.exception(), Exception):
            return
        with contextlib.suppress(NotFound), transaction.atomic():
            run = status.lock(self.run.id)
            if run.finished:
                return
            if isinstance(error, Refusal):
                message = error.message
            else:
                log.error("The fork %s could not be made", run.id, exc_info=error)
                message = explain(error)
            run.lease_until = None
            status.set_finished(run, Status.FAILED, error=message)
