"""Which of a worker's steps compute now. Each agent, team, workflow and world gets a fair share.

A step **in hand** has a thread. It **runs** while it has one of the worker's places, and gives that up while it waits.
"""

import contextlib
import functools
import logging
import threading
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from django.conf import settings

from core import pace, waits
from core.db import release_connection
from core.runs import queues
from core.runs.wakeups import Wakeup
from core.threads import Threads

log = logging.getLogger(__name__)
LONGEST_LINE = 24
SHARE_OF_FREE = 3  # a share may hold this many times what is still free: alone, three quarters of the limit

# Given a wake-up and whether to take over, does the work.
Work = Callable[[Wakeup, bool], None]


@dataclass(eq=False)
class Share:
    """One agent's work on one queue."""

    queue: str
    name: str
    priority: queues.Priority
    due: OrderedDict[Wakeup, bool] = field(default_factory=OrderedDict)  # with whether to take over
    returning: deque["Place"] = field(default_factory=deque)
    in_hand: int = 0
    running: int = 0
    in_line: int = 0
    returned: int = 0  # how many have been given a place again after a wait


class Place:
    """A step in hand."""

    def __init__(self, scheduler: "Scheduler", share: Share) -> None:
        self.scheduler = scheduler
        self.share = share
        self.thread: int | None = None  # the step's own, while it runs
        self.granted: threading.Event  # set up when it has to line up after a wait

    @contextlib.contextmanager
    def given_up(self) -> Iterator[None]:
        thread = self.thread
        if thread != threading.get_ident():  # a wait inside a wait, or a tool's own thread
            yield
            return
        self.thread = None
        self.scheduler.leave(self)
        try:
            yield
        finally:
            self.scheduler.come_back(self)
            self.thread = thread

    @contextlib.contextmanager
    def in_line(self) -> Iterator[None]:
        with self.scheduler.changing():
            self.share.in_line += 1
        try:
            yield
        finally:
            with self.scheduler.changing():
                self.share.in_line -= 1


class Scheduler:
    def __init__(self, work: Work, places: int, served: list[str], stopping: threading.Event) -> None:
        self.work = work
        self.places = places
        self.places_for_one = max(places // 4, min(places, 4))
        self.limit = max(places, settings.REPERTORY_MAX_STEPS_IN_HAND)
        self.stopping = stopping
        # Long work may never take the last places, so urgent work always finds one.
        shared = len(served) > 1
        self.room = {priority: places - int(places * priority.value) * shared for priority in queues.Priority}
        self.in_hand = Counter(dict.fromkeys(queues.names(), 0))
        self.running = Counter(dict.fromkeys(queues.Priority, 0))
        self.shares: dict[tuple[str, str], Share] = {}
        self.asking: dict[Share, None] = {}  # those with work that wants a place, the longest unserved first
        self.threads = Threads("repertory-step")
        self.lock = threading.Lock()
        self.pace = pace.of_this_process()

    @contextlib.contextmanager
    def changing(self) -> Iterator[None]:
        with self.lock:
            yield
            self._hand_out()

    def _look_again(self) -> None:
        with self.lock:
            self._hand_out()

    def add(self, wakeup: Wakeup, take_over: bool = False) -> None:
        key = (wakeup.queue, wakeup.share)
        with self.changing():
            if key not in self.shares:
                self.shares[key] = Share(*key, queues.priority_of(wakeup.queue))
            share = self.shares[key]
            share.due[wakeup] = take_over or share.due.get(wakeup, False)
            self.asking[share] = None

    def backlogged(self, steps: int) -> list[str]:
        """The shares that have at least so many steps waiting to start."""
        with self.lock:
            return [share.name for share in self.asking if len(share.due) >= steps]

    def leave(self, place: Place) -> None:
        with self.lock:
            self._take_back(place)
        self._pass_on(place)

    def come_back(self, place: Place) -> None:
        share = place.share
        with self.lock:
            if not self.asking and self._has_free_place() and self._has_room(share):
                return self._give(place)
            place.granted = threading.Event()
            share.returning.append(place)
            self.asking[share] = None
            self._hand_out()
        # It may hold a lock that those with the places wait for, so it waits only while its line moves.
        returned = share.returned
        while not place.granted.wait(settings.REPERTORY_LEASE_SECONDS / 3):
            with self.lock:
                if share.returned == returned and not place.granted.is_set():
                    share.returning.remove(place)
                    self._give(place)
                    self._served(share)
                    return None
                returned = share.returned

    def _give(self, place: Place) -> None:
        place.share.running += 1
        self.running[place.share.priority] += 1
        self.pace.begin(place)

    def _take_back(self, place: Place) -> None:
        place.share.running -= 1
        self.running[place.share.priority] -= 1

    def _pass_on(self, place: Place) -> None:
        self.pace.end(place)
        if self.asking:
            self._look_again()

    def _has_free_place(self) -> bool:
        return self.running.total() < self.places and self.pace.has_room(self._look_again)

    def _hand_out(self) -> None:
        while self.asking and self._has_free_place():
            share = min(filter(self._may_run, self.asking), key=lambda each: each.running, default=None)
            if share is None:
                return
            if share.returning:
                place = share.returning.popleft()
                self._give(place)
                place.granted.set()
                share.returned += 1
            elif not self._start(share):
                return
            self._served(share)

    def _served(self, share: Share) -> None:
        del self.asking[share]
        if share.due or share.returning:
            self.asking[share] = None

    def _has_room(self, share: Share) -> bool:
        return (
            share.running < self.places_for_one and self.running[share.priority] < self.room[share.priority]
        )

    def _may_run(self, share: Share) -> bool:
        if not self._has_room(share):
            return False
        if share.returning:
            return True
        if self.stopping.is_set() or share.in_line >= LONGEST_LINE:
            return False
        return share.in_hand < SHARE_OF_FREE * (self.limit - self.in_hand.total())

    def _start(self, share: Share) -> bool:
        wakeup, take_over = next(iter(share.due.items()))
        place = Place(self, share)
        try:
            self.threads.start(
                functools.partial(self._serve, place, wakeup, take_over), lambda *_: self._finish(place)
            )
        except RuntimeError as error:
            log.warning("Work waits, since the system allows no more threads: %s", error)
            return False
        del share.due[wakeup]
        self._give(place)
        share.in_hand += 1
        self.in_hand[share.queue] += 1
        return True

    def _serve(self, place: Place, wakeup: Wakeup, take_over: bool) -> None:
        place.thread = threading.get_ident()
        waits.place.set(place)
        try:
            self.work(wakeup, take_over)
        except BaseException:
            log.exception("Work on %s %s failed", wakeup.table, wakeup.id)
            release_connection()

    def _finish(self, place: Place) -> None:
        share = place.share
        with self.lock:
            self._take_back(place)
            share.in_hand -= 1
            self.in_hand[share.queue] -= 1
            if not (share.in_hand or share.due):
                del self.shares[share.queue, share.name]
        self._pass_on(place)
