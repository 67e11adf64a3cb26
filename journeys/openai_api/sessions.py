"""From a request to the session that it belongs to.

A request is known to be one person's if it names a user or an earlier response, or has a history that only one
client was given. That person's histories form a tree: a request that was seen before gets the same reply, one that
goes on from a session's latest turn joins it, and one that goes on from an earlier turn gets a copy of it.

Any other request could be anyone's, so it never joins a session and is never given another request's reply.
"""

import contextlib
import uuid
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from core.errors import Conflict
from core.runs import status
from core.runs.models import Run
from journeys import runs
from journeys.models import Agent
from journeys.openai_api import branches, effects, history, holders
from journeys.openai_api.history import ChatMessage, Point
from journeys.openai_api.models import Completion
from journeys.publishing import load_release, release_of

CANDIDATES = 50
COPIES_TRIED = 3
BEFORE_THE_FIRST = -1


@dataclass(frozen=True)
class Caller:
    owner: str
    customer: str
    idempotency_key: str
    retrying: bool  # the client says that it has sent this request before
    uses_ids: bool  # its API goes on by ids, so a message alone means a new conversation


@dataclass(frozen=True)
class Continuation:
    """Where a request goes on from."""

    earlier: list[Completion]  # the turns that it may follow, the likeliest first
    own: bool  # they are this caller's
    unheard: list[Point]  # the user's messages since


class SessionFinder:
    def __init__(
        self, agent: Agent, caller: Caller, messages: list[ChatMessage], previous: Completion | None = None
    ) -> None:
        self.agent = agent
        self.caller = caller
        self.previous = previous
        whose = [str(previous.id)] if previous else [caller.owner, agent.slug, caller.customer]
        is_private = load_release(release_of(agent)).is_private
        self.points = history.points(whose, messages, settings.SECRET_KEY if is_private else "")
        self.last = self.points[-1]
        self.known_from: int | None = None

    def _first_known_point(self) -> int | None:
        """The point from which on the history is one person's, if there is one."""
        if self.caller.customer or self.previous:
            return BEFORE_THE_FIRST
        return holders.first_held_by_one(self.points[:-1])

    def completion(self) -> Completion:
        """The completion that answers the request, begun now unless it had been already."""
        earlier = _answers_to(self.last).first()
        self.known_from = self._first_known_point()  # afterwards, so that whoever got that answer is counted
        if self.known_from is None:
            earlier = None
        if earlier and self._is_reusable(earlier):
            return earlier
        id = self._id(earlier)
        try:
            return Completion.objects.filter(id=id).first() or self._begin(id)
        except IntegrityError:  # another copy of this request was stored first
            if stored := Completion.objects.filter(id=id).first():
                return stored
            raise

    def _id(self, earlier: Completion | None) -> uuid.UUID:
        """Two copies of one person's request work out the same id, so only one of them is stored."""
        request = self.last.said + self.last.heard
        if self.caller.idempotency_key:
            return uuid.uuid5(uuid.NAMESPACE_OID, request + self.caller.idempotency_key)
        if self.known_from is None:
            return uuid.uuid4()
        return uuid.uuid5(earlier.id if earlier else uuid.NAMESPACE_OID, request)

    def _is_reusable(self, earlier: Completion) -> bool:
        """Whether a repeat gets this reply. A turn that changed something is never taken again; a stale one may be."""
        opening = len(self.points) == 1 and not self.previous
        if opening and self.caller.uses_ids:
            return _is_recent(earlier) and effects.turn_may_act(earlier)
        if (earlier.end is None and not earlier.run.finished) or effects.turn_acted(earlier):
            return True
        if opening and earlier.run.definition_id != release_of(self.agent):
            return False
        return earlier.end is not None and _is_recent(earlier)

    def _begin(self, id: uuid.UUID) -> Completion:
        place = self._continuation()
        # Someone else may have been given the same history meanwhile, and the turn just found may be theirs.
        while (known_from := self._first_known_point()) != self.known_from:
            self.known_from = known_from
            place = self._continuation()
        text = "\n".join(point.text for point in place.unheard)
        if refusal := history.too_long(text):
            raise refusal
        if place.earlier and place.own:
            return self._go_on(place.earlier[0], id, text)
        for twin in place.earlier[:COPIES_TRIED]:
            if effects.is_shareable(twin):
                with contextlib.suppress(branches.CannotCopy), branches.branch(twin, independent=True) as run:
                    return self._send(run, twin.end, id, text)
        with transaction.atomic():
            return self._send(self._new_session(), 0, id, text)

    def _continuation(self) -> Continuation:
        for index in reversed(range(len(self.points) - 1)):
            point = self.points[index]
            unheard = self.points[index + 1 :]
            if found := self._turns_at(index):
                return Continuation(found, own=self._is_known_at(index), unheard=unheard)
            if point.answered or any(map(effects.turn_acted, _answers_to(point)[:CANDIDATES])):
                return Continuation(self._without_history(point), own=True, unheard=unheard)
        earlier = [self.previous] if self.previous else []
        return Continuation(earlier, own=True, unheard=self.points)

    def _is_known_at(self, index: int) -> bool:
        return self.known_from is not None and self.known_from <= index

    def _turns_at(self, index: int) -> list[Completion]:
        """A client may change the replies that it keeps. That is forgiven once it is known who is asking."""
        point = self.points[index]
        if self.known_from == BEFORE_THE_FIRST:
            found = Completion.objects.filter(said=point.said).order_by("-created_at")
        elif self._is_known_at(index - 1):
            found = _answers_to(point)
        else:
            found = _answers_to(point).filter(reply=point.reply)

        def mismatches(completion: Completion) -> int:
            return (completion.heard != point.heard) + (completion.reply != point.reply)

        return sorted(found[:CANDIDATES], key=mismatches)

    def _without_history(self, point: Point) -> list[Completion]:
        """A client may drop a long history's beginning. Only a named user's session can be found without it."""
        if self.previous:
            return [self.previous]
        if not self.caller.customer:
            return []
        theirs = Completion.objects.filter(
            run__owner=self.caller.owner,
            run__subject=self.agent.slug,
            run__session__customer=self.caller.customer,
        )
        return list(theirs.filter(reply=point.reply).order_by("-created_at")[:1])

    def _go_on(self, before: Completion, id: uuid.UUID, text: str) -> Completion:
        """Join the session if `before` is its latest turn. Otherwise go on in a copy, if one can be made."""
        with transaction.atomic():
            run = status.lock(before.run_id)
            if twin := Completion.objects.filter(id=id).first():
                return twin
            moved_on = run.completions.filter(created_at__gt=before.created_at).exists()
            if before.end is None or not (moved_on or run.finished):
                return self._join(run, before, id, text)
        with contextlib.suppress(branches.CannotCopy), branches.branch(before, independent=False) as run:
            return self._send(run, before.end, id, text)
        with transaction.atomic():
            return self._join(status.lock(before.run_id), before, id, text)

    def _join(self, run: Run, before: Completion, id: uuid.UUID, text: str) -> Completion:
        if run.finished:
            return self._send(self._new_session(), 0, id, text)
        return self._send(run, before.end or run.event_count, id, text)

    def _new_session(self) -> Run:
        return runs.start(self.agent.slug, owner=self.caller.owner, customer=self.caller.customer)

    def _send(self, run: Run, begin: int | None, id: uuid.UUID, text: str) -> Completion:
        if self.known_from is None and not self.caller.idempotency_key:
            self._refuse_to_act_twice()
        completion = Completion.objects.create(
            id=id, run=run, said=self.last.said, heard=self.last.heard, begin=begin or 0
        )
        # What the agent has said since the client's last reply, as a timer does, has not reached the user.
        unseen = run.events.filter(offset__gte=begin or 0, kind="message", source="agent")
        runs.send(run.id, text, id=id, is_behind=bool(begin) and unseen.exists())
        return completion

    def _refuse_to_act_twice(self) -> None:
        """An anonymous request is a repeat if it says so, or if all who hold its history have sent it already."""
        same = _answers_to(self.last)
        could_send = holders.lock_and_count(self.points[-2]) if len(self.points) > 1 else 0
        if 0 < could_send <= same.count():
            originals = list(same[:CANDIDATES])
        elif self.caller.retrying:
            originals = [each for each in same[:CANDIDATES] if _is_recent(each)]
        else:
            return
        if any(map(effects.turn_may_act, originals)):
            raise Conflict(
                "This request was sent before, and is not carried out again. Its reply may be someone else's: "
                "send 'user' or an Idempotency-Key with each request, so that a repeat gets its own."
            )


def _answers_to(point: Point) -> QuerySet[Completion]:
    return Completion.objects.filter(said=point.said, heard=point.heard).order_by("-created_at")


def _is_recent(completion: Completion) -> bool:
    return timezone.now() - completion.created_at < timedelta(seconds=settings.REPERTORY_REPEAT_SECONDS)
