import threading
import uuid
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from core import pace, waits
from core.api import wait_quota
from core.db import release_connection
from core.runs import leases, scheduler
from core.runs.models import Run
from core.runs.wakeups import Wakeup
from tests.support.scripted import Answer
from tests.support.waiting import eventually


class Bench:
    """A scheduler whose steps wait in some way until they are let go."""

    def __init__(self, way, places=4, served=("chat",)):
        self.started, self.go = [], threading.Event()
        self.way = way
        self.scheduler = scheduler.Scheduler(self.work, places, list(served), threading.Event())
        self.scheduler.pace = pace.Pace(places)  # the site's own would hold these steps back while it works

    def work(self, wakeup, take_over):
        self.started.append(wakeup.share)
        with self.way():
            assert self.go.wait(60)

    def add(self, share, count, queue="chat"):
        for _ in range(count):
            self.scheduler.add(Wakeup("run", str(uuid.uuid4()), queue, share))

    def settle(self):
        eventually(lambda: not self.scheduler.running.total())

    def finish(self):
        self.go.set()
        eventually(lambda: not self.scheduler.shares)
        assert not self.scheduler.running.total() and not self.scheduler.in_hand.total()


@pytest.fixture
def limit_of_40(site, monkeypatch):
    monkeypatch.setattr("django.conf.settings.REPERTORY_MAX_STEPS_IN_HAND", 40)


def test_past_the_limit_an_agent_queues_behind_itself_and_leaves_room_for_others(limit_of_40):
    bench = Bench(waits.waiting)
    for share, count in (("flood", 100), ("second flood", 100), ("quiet", 1)):
        bench.add(share, count)
        bench.settle()

    assert [bench.started.count(share) for share in ("flood", "second flood", "quiet")] == [30, 8, 1]
    bench.finish()
    assert len(bench.started) == 201


def test_an_agent_whose_steps_never_wait_leaves_places_for_others(site):
    bench = Bench(threading.Lock, places=32)
    bench.add("busy", 50)
    bench.add("quiet", 1)

    eventually(lambda: "quiet" in bench.started)
    assert bench.scheduler.in_hand.total() == 9
    bench.finish()


def test_work_is_not_started_only_to_join_a_long_line(site):
    bench = Bench(waits.in_line)
    bench.add("capped", 100)
    bench.settle()

    assert scheduler.LONGEST_LINE <= len(bench.started) <= scheduler.LONGEST_LINE + 4
    bench.finish()
    assert len(bench.started) == 100


def test_a_turn_is_answered_while_more_calls_are_in_flight_than_there_are_places(site, service):
    held = Answer({}, hold=threading.Event())
    site.load(
        {
            "tools": [{"name": "slow", "http": {"url": service.on("/slow", held)}}],
            "workflows": [{"slug": "wide", "steps": [{"id": f"s{n}", "tool": "slow"} for n in range(40)]}],
            "agents": [{"slug": "other"}],
        }
    )
    task = site.post("tasks", workflow="wide")["id"]
    eventually(lambda: len(service.requests) == 40)

    session = site.post("sessions", agent="other")["id"]
    assert site.post(f"sessions/{session}/messages", text="Hello")["message"]
    held.hold.set()
    assert site.wait(task)["status"] == "succeeded"
    assert len(service.requests) == 40


def test_leases_are_renewed_together_but_for_those_released_or_taken_over(site):
    soon = timezone.now() + timedelta(seconds=1000)
    held = [leases.Lease(Run.objects.create(kind="none", lease_until=soon), renewed=0) for _ in range(3)]
    Run.objects.filter(id=held[1].row.id).update(lease_until=None)
    Run.objects.filter(id=held[2].row.id).update(generation=5)

    leases._renew_together(Run, held)

    kept, released, taken = (Run.objects.get(id=lease.row.id).lease_until for lease in held)
    assert (kept != soon, released, taken) == (True, None, soon)
    assert [(bool(lease.renewed), lease.lost) for lease in held] == [
        (True, False),
        (False, False),
        (False, True),
    ]
    Run.objects.all().delete()


def test_a_connection_is_not_lent_while_its_rows_are_being_read(site):
    Run.objects.bulk_create(Run(kind="none") for _ in range(3))
    rows = Run.objects.iterator(1)
    next(rows)
    release_connection()
    assert connection.connection is not None

    assert len(list(rows)) == 2
    release_connection()
    assert connection.connection is None


def test_past_its_agents_share_of_waiting_requests_a_message_is_accepted_without_waiting(site, monkeypatch):
    monkeypatch.setattr(wait_quota, "MOST_WAITING", 4)
    site.load({"agents": [{"slug": "crowded"}, {"slug": "quiet"}]})

    def send(agent):
        session = site.post("sessions", agent=agent)["id"]
        return site.api.post(f"sessions/{session}/messages", json={"text": "Hello"}).status_code

    with wait_quota.allowed("crowded", 1), wait_quota.allowed("crowded", 1), wait_quota.allowed("crowded", 1):
        assert (send("crowded"), send("quiet")) == (202, 200)
    assert send("crowded") == 200


def test_long_work_on_several_queues_still_leaves_places_for_conversations(site):
    bench = Bench(threading.Lock, places=8, served=["chat", "poems", "work"])
    bench.add("work", 4, "work")
    eventually(lambda: len(bench.started) == 4)
    bench.add("poems", 4, "poems")
    bench.add("customer", 1)

    eventually(lambda: len(bench.started) >= 7)
    assert +bench.scheduler.in_hand == {"work": 4, "poems": 2, "chat": 1}
    bench.finish()
