import itertools
import threading
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection

from core.runs.models import Run
from orchestration import schedules
from orchestration.models import Schedule
from orchestration.rules.cron import times_after
from tests.support.waiting import eventually

STEPS = [{"id": "a", "tool": "calculate", "args": {"expression": "{{ inputs.n }} + 1"}}]


def scheduled(cron, **more):
    schedule = {"cron": cron, "inputs": {"n": 1}, **more}
    return {"slug": "job", "inputs": {"n": {"type": "number"}}, "steps": STEPS, "schedule": schedule}


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("cron", "after", "times"),
    [
        ("30 2 * * *", "2030-03-30T02:00", ["03-31 01:00", "04-01 00:30"]),  # 02:30 is skipped in Berlin
        ("30 2 * * *", "2030-10-26T12:00", ["10-27 00:30", "10-28 01:30"]),  # and here it comes twice
        ("30 2 * * *", "2030-10-27T01:10", ["10-28 01:30", "10-29 01:30"]),  # from within the second
        ("@hourly", "2030-10-26T23:30", ["10-27 00:00", "10-27 01:00"]),
    ],
)
def test_a_set_time_comes_once_a_day_when_the_clocks_change(cron, after, times):
    found = itertools.islice(times_after(cron, "Europe/Berlin", utc(after)), 2)
    assert [f"{time:%m-%d %H:%M}" for time in found] == times


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"cron": "every day"}, "schedule.cron: Wrong number of fields"),
        ({"cron": "0 0 31 2 *"}, "schedule.cron: Bad day-of-month"),
        ({"timezone": "Europe/Berln"}, "did you mean 'Europe/Berlin'"),
        ({"inputs": {}}, "schedule.inputs: 'n' is a required property"),
        ({"inputs": {"n": "one"}}, "schedule.inputs.n"),
    ],
)
def test_a_schedule_that_could_not_run_is_refused(site, changes, complaint):
    reply = site.api.post("workflows", json=scheduled(**{"cron": "@daily"} | changes))
    assert complaint in reply.json()["error"]["message"]


class Clock:
    """The time as the schedulers see it. It lies far ahead, so that the site's own worker finds nothing due."""

    def __init__(self, monkeypatch, start):
        self.time = utc(start)
        monkeypatch.setattr(schedules, "timezone", self)
        Schedule.objects.update(next_at=Schedule.objects.get().time_after(self.time))

    def now(self):
        return self.time

    def look(self, time, workers):
        def work(worker):
            worker.start_due()
            connection.close()

        self.time = time
        threads = [threading.Thread(target=work, args=[worker]) for worker in workers]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        return Run.objects.filter(owner="schedule").count()


def test_two_workers_start_one_run_for_each_time_across_changes_of_the_clocks(site, monkeypatch):
    site.load({"workflows": [scheduled("30 2 * * *", timezone="Europe/Berlin")]})
    clock = Clock(monkeypatch, "2099-10-24T12:00")
    workers = [schedules.Scheduler(), schedules.Scheduler()]
    night = [utc("2099-10-25T00:00") + timedelta(minutes=30 * n) for n in range(5)]  # 02:30 comes twice

    assert [clock.look(time, workers) for time in night] == [0, 1, 1, 1, 1]
    assert (
        clock.look(night[0], workers) == clock.look(night[1], workers) == 1
    )  # the machine's clock is set back
    assert clock.look(utc("2099-10-26T01:30"), workers) == 2
    assert (
        clock.look(utc("2099-11-20T12:00"), [schedules.Scheduler(), schedules.Scheduler()]) == 3
    )  # after downtime

    shown = site.get("workflows/job/schedule")
    assert (shown["next_at"], shown["description"]) == ("2099-11-21T01:30:00Z", "At 02:30 every day")
    assert site.wait(shown["last_run"]["id"])["result"]["steps"] == {"a": 2}


def test_saving_keeps_the_next_time_and_a_run_that_cannot_start_says_why(site, shop, monkeypatch):
    shop.tool("gone")
    workflow = scheduled("@daily") | {"steps": [{"id": "a", "tool": "gone"}]}
    site.load({"workflows": [workflow]})
    clock = Clock(monkeypatch, "2099-01-01T12:00")
    site.load({"workflows": [workflow | {"description": "Changed"}]})
    assert site.get("workflows/job/schedule")["next_at"] == "2099-01-02T00:00:00Z"

    site.api.delete("tools/gone")
    assert clock.look(utc("2099-01-02T00:00"), [schedules.Scheduler()]) == 0
    assert "there is no tool 'gone'" in site.get("workflows/job/schedule")["last_error"]
    assert "there is no tool" in site.visitor().get("/tasks/").text

    site.api.patch("workflows/job", json={"schedule": None, "steps": STEPS})
    assert site.api.get("workflows/job/schedule").status_code == 404


def test_a_fleet_starts_each_time_once_across_a_restart(fleet):
    def starts():
        found = fleet.get("tasks")["results"]
        return sorted(datetime.fromisoformat(run["created_at"]).timestamp() for run in found)

    fleet.add_worker()
    fleet.load({"workflows": [scheduled("*/2 * * * * *")]})
    eventually(lambda: len(starts()) >= 2)
    fleet.kill()
    killed = datetime.now(UTC).timestamp()
    fleet.add_worker()
    fleet.add_worker()
    eventually(lambda: len([time for time in starts() if time > killed]) >= 4)
    fleet.api.patch("workflows/job", json={"schedule": None})

    # Two workers that both started a time's run would do so within one look, and so nearly double the count.
    after = [time for time in starts() if time > killed]
    before = [time for time in starts() if time < killed]
    for times in (before, after):
        assert len(times) <= times[-1] // 2 - times[0] // 2 + 2
