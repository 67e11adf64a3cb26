"""One run of the fault test."""

import contextlib
import itertools
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field

import psycopg

from benchmarks.faults import audit
from benchmarks.faults.fleet import MODEL_TIMEOUT, Fleet
from benchmarks.faults.people import PATIENCE_SECONDS, People
from benchmarks.faults.workload import BUNDLE
from tests.support import workload
from tests.support.scripted import Answer, Provider, Service
from tests.support.waiting import eventually

SLACK_SECONDS = 5  # how long work may lie unclaimed once it is due, or its lease has run out
BETWEEN_FAULTS = 1.5
MOST_CLIENTS = 30
OLDEST_DUE = """
    SELECT extract(epoch FROM coalesce(lease_until, wake_at))::float AS due, queue, attempts FROM
    (SELECT lease_until, wake_at, queue, attempts FROM runs_run
     UNION ALL SELECT lease_until, wake_at, queue, attempts FROM runs_part) AS work
    WHERE coalesce(lease_until, wake_at) IS NOT NULL ORDER BY due LIMIT 1
"""


@dataclass
class Report:
    figures: dict = field(default_factory=dict)
    violations: list = field(default_factory=list)
    longest_wait: float = 0
    what_waited: str = ""
    before_it: list = field(default_factory=list)  # the faults that led up to that wait


def repeat(people, seconds, work):
    while not people.done:
        with contextlib.suppress(psycopg.OperationalError):
            work()
        time.sleep(seconds)


def time_waits(fleet, report):
    """Nothing can be claimed while PostgreSQL is down, so a wait counts from when it was back."""
    now = time.time()
    for due, queue, attempts in fleet.query(OLDEST_DUE):
        waited = now - max(due, fleet.database_back_at)
        if waited > report.longest_wait:
            report.longest_wait = waited
            report.what_waited = f"a step on the queue '{queue}', tried {attempts} times"
            report.before_it = fleet.history[-4:]


def schedule(fleet, count):
    """Every kind of fault in turn, with kills and freezes twice as often, shuffled in each round."""
    extra = ["worker killed", "worker frozen past its lease"]
    rounds = (fleet.chance.sample(list(fleet.faults), len(fleet.faults)) + extra for _ in itertools.count())
    return list(itertools.islice(itertools.chain.from_iterable(rounds), count))


def hold_back(jobs):
    """On a slow machine, take longer instead of piling up work: this is a test of faults, not of overload."""
    if len(unfinished := [job for job in jobs if not job.done()]) >= MOST_CLIENTS:
        wait(unfinished, PATIENCE_SECONDS, return_when="FIRST_COMPLETED")


def disturb(fleet, people, pool, runs, faults):
    """Start runs all the while, so that each fault finds some at every stage."""
    kinds = [people.converse, people.start_team, people.start_workflow]
    starts = itertools.cycle([*kinds, people.converse_openly, people.start_loop, people.add_document])
    jobs = []
    for number, fault in enumerate(faults, 1):
        while len(jobs) < runs * number / len(faults):
            hold_back(jobs)
            jobs.append(pool.submit(next(starts), f"ref-{len(jobs)}"))
            time.sleep(BETWEEN_FAULTS * len(faults) / runs)
        fleet.faults[fault]()
        fleet.history.append(fault)
    return jobs


def settle(fleet, people, jobs):
    for port in fleet.webs:
        eventually(lambda port=port: fleet.answers(port), PATIENCE_SECONDS)
    finished, waiting = wait(jobs, PATIENCE_SECONDS)
    yield from (f"a client failed: {job.exception()!r}" for job in finished if job.exception())
    yield from ("a client never saw its run end" for _ in waiting)
    with contextlib.suppress(AssertionError):  # the audit names what is stuck
        eventually(lambda: not fleet.frozen and not fleet.query(audit.UNSETTLED), 60)
    tick = max(people.ticks, default=0)
    try:
        eventually(lambda: max(people.ticks, default=0) > tick)
    except AssertionError:
        yield "the world has stopped"


def run_trial(folder, postgres, redis, runs, faults, lease, seed):
    report = Report()
    with (
        Provider() as provider,
        Service() as service,
        Fleet(folder, postgres, redis, lease, random.Random(seed)) as fleet,
    ):
        workload.install(fleet.wait_until_whole(), provider, service, timeout=MODEL_TIMEOUT)
        fleet.load(BUNDLE)
        provider.script = fleet.model
        service.on("/charge", Answer({"ok": True}, delay=0.2))
        fleet.post("worlds/default/settings", world_tick_seconds=0.5, token_limit=10**9)
        people = People(fleet, service)
        planned = schedule(fleet, faults)
        began = time.monotonic()
        with ThreadPoolExecutor(200) as pool:
            onlookers = [
                pool.submit(people.watch_world),
                pool.submit(repeat, people, 0.5, people.operate),
                pool.submit(repeat, people, 0.2, lambda: time_waits(fleet, report)),
            ]
            try:
                report.violations += settle(fleet, people, disturb(fleet, people, pool, runs, planned))
            finally:
                people.done = True
        for onlooker in onlookers:
            onlooker.result()
        report.figures = {
            "runs": len(people.runs),
            "documents": len(people.documents),
            "faults": len(planned),
            **{f"  {name}": count for name, count in sorted(Counter(planned).items())},
            "seconds": round(time.monotonic() - began),
            "events": fleet.query("SELECT count(*) FROM runs_event")[0][0],
            "world ticks": max(people.ticks, default=0),
            "leases taken over": fleet.log.read_text().count("Taking over"),
            **people.counts,
        }
        for check in (audit.whole_fleet, audit.each_run, audit.knowledge, audit.broker, audit.world):
            report.violations += check(fleet, people)
        if not report.violations:
            fleet.log.unlink()  # it is printed otherwise
    return report
