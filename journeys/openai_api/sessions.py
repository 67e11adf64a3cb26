"""From a message history to the session that it belongs to.

Histories form a tree. A request that was seen before gets the same reply; one that goes on from a session's
latest turn joins that session; one that goes on from an earlier turn gets a copy of the session as it was then.
"""

import contextlib
import uuid
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from core.errors import Conflict, Refusal
from core.inspector import copying, forks
from core.runs import status
from core.runs.models import Run
from journeys import runs
from journeys.models import Session
from journeys.openai_api.history import ChatRequest, Point, points
from journeys.openai_api.models import Completion
from journeys.publishing import release_of, script_of
from journeys.rules.conversation import Conversation

CANDIDATES = 50


class Placing:
    def __init__(self, request: ChatRequest, owner: str) -> None:
        self.agent, self.owner, self.customer = runs.find_agent(request.model), owner, request.user or ""
        self.points = points([owner, self.agent.slug, self.customer], request.messages)
        self.last = self.points[-1]

    def completion(self) -> Completion:
        """The completion that answers the request, begun now unless it had been already."""
        earlier = _newest(self.last).filter(heard=self.last.heard).first()
        if earlier and self._still_stands(earlier):
            return earlier
        # Two copies of one request work out the same id, so only one of them is stored.
        id = uuid.uuid5(earlier.id if earlier else uuid.NAMESPACE_OID, self.last.said + self.last.heard)
        try:
            with transaction.atomic():
                return self._begin(id)
        except IntegrityError:
            return Completion.objects.get(id=id)

    def _still_stands(self, earlier: Completion) -> bool:
        """A turn that changed something is never taken twice. Any other may be, once it is stale."""
        run = earlier.run
        if earlier.end is None and not run.finished:
            return True
        turn = run.events.filter(offset__gte=earlier.begin, correlation_id=str(earlier.id), kind="tool_call")
        tools = script_of(run.definition_id).tools
        called = [data["tool_name"] for data in turn.values_list("data", flat=True)]
        attempts = run.calls.filter(kind="tool", key__startswith=str(earlier.id)).values_list(
            "name", flat=True
        )
        if any(not (name in tools and tools[name].idempotent) for name in {*called, *attempts}):
            return True
        recent = timezone.now() - earlier.created_at < timedelta(seconds=settings.REPERTORY_REPEAT_SECONDS)
        edited = len(self.points) == 1 and run.definition_id != release_of(self.agent)
        return recent and earlier.end is not None and not edited

    def _begin(self, id: uuid.UUID) -> Completion:
        before, unsent = self._before()
        text, limit = "\n".join(point.text for point in unsent), settings.REPERTORY_MAX_MESSAGE_CHARACTERS
        if len(text) > limit:
            raise Refusal(f"A message may have at most {limit:,} characters, and this has {len(text):,}.")
        run = self._session_after(before) if before else None
        begin = (before.end or run.event_count) if before and run else 0
        run = run or runs.start(self.agent.slug, owner=self.owner, customer=self.customer)
        completion = Completion.objects.create(
            id=id, run=run, said=self.last.said, heard=self.last.heard, begin=begin
        )
        runs.send(run.id, text, id=id)
        return completion

    def _before(self) -> tuple[Completion | None, list[Point]]:
        """The turn that the request goes on from, and the user's messages since."""
        for index in reversed(range(len(self.points) - 1)):
            point = self.points[index]
            if found := list(_newest(point)[:CANDIDATES]):
                best = max(found, key=lambda each: (each.heard == point.heard) + (each.reply == point.reply))
                return best, self.points[index + 1 :]
            if point.reply:
                return self._customers_latest(point), self.points[index + 1 :]
        return None, self.points

    def _customers_latest(self, point: Point) -> Completion | None:
        """A client may drop a long history's beginning. Only a named user's session can be found without it."""
        if not self.customer:
            return None
        theirs = Completion.objects.filter(
            run__owner=self.owner, run__subject=self.agent.slug, run__session__customer=self.customer
        )
        return theirs.filter(reply=point.reply).order_by("-created_at").first()

    def _session_after(self, before: Completion) -> Run | None:
        run = status.lock(before.run_id)
        moved_on = run.completions.filter(created_at__gt=before.created_at).exists()
        if before.end is not None and (moved_on or run.finished):
            with contextlib.suppress(Conflict), transaction.atomic():
                return self._branch(run, before.end)
        return None if run.finished else run

    def _branch(self, source: Run, offset: int) -> Run:
        run = forks.start_like(source, self.owner)
        Session.objects.create(run=run, agent=self.agent.slug, customer=self.customer)
        copy = copying.Copy(run, source, offset)
        talk = Conversation.model_validate(copy.state)
        if talk.pending or talk.handoff:
            raise Conflict("A call in progress or an operator cannot be copied.")
        copy.go_on()
        return run


def _newest(point: Point) -> QuerySet[Completion]:
    return Completion.objects.filter(said=point.said).order_by("-created_at")
