"""Writes to people through every kind of connector while their services are down, and while workers are killed.

python -m benchmarks.connectors [--outage SECONDS] [--kills N] [--seed N]
"""

import argparse
import contextlib
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from tests.connectors import shop
from tests.connectors.standins import SERVICES, StandIn
from tests.support.deployments import Deployment
from tests.support.programs import Postgres, Redis
from tests.support.scripted import Answer, Service
from tests.support.waiting import eventually

PEOPLE = 5  # at each service
TIMED_TURNS = 40


@dataclass
class Person:
    line: StandIn
    name: str
    session: str
    written: list[str] = field(default_factory=list)

    def received(self) -> list[str]:
        return [
            each.text for each in self.line.shown if each.to == self.name and each.text.startswith("Line ")
        ]


def write_to_all(site: Deployment, people: list[Person]) -> None:
    for person in people:
        person.written.append(f"Line {len(person.written)}")
        site.post(f"sessions/{person.session}/replies", text=person.written[-1])


def settle(people: list[Person], lines: list[StandIn]) -> float:
    """The seconds until every message has arrived, or until nothing more can."""
    began = time.monotonic()
    with contextlib.suppress(AssertionError):
        eventually(lambda: all(set(each.written) <= set(each.received()) for each in people), 180)
    seconds = time.monotonic() - began
    eventually(lambda: not any(line.deliveries(status="waiting") for line in lines), 180)
    return seconds


def report(title: str, people: list[Person], seconds: float) -> bool:
    """Print what became of the messages, and forget them. Returns whether none was lost or out of order."""
    written = sum(len(each.written) for each in people)
    lost = sum(len(set(each.written) - set(each.received())) for each in people)
    twice = sum(len(each.received()) - len(set(each.received())) for each in people)
    disordered = sum([text for text, _ in groupby(each.received())] != each.written for each in people)
    print(
        f"{title}: {written} messages, {lost} lost, {twice} repeated, {disordered} conversations out of order; "
        f"the last came {seconds:.1f} s after the end"
    )
    for person in people:
        person.written.clear()
        person.line.shown.clear()
    return not (lost or disordered)


def outage(site: Deployment, people: list[Person], lines: list[StandIn], seconds: float) -> bool:
    for line in lines:
        line.fault = lambda request: random.choice([Answer("", 503), Answer(finish=None)])
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        write_to_all(site, people)
        time.sleep(max(0, min(5, until - time.monotonic())))
    for line in lines:
        line.fault = lambda request: None
    return report(f"Services down for {seconds:g} s", people, settle(people, lines))


def kills(site: Deployment, people: list[Person], lines: list[StandIn], count: int) -> bool:
    for line in lines:  # a slow service, so that each kill finds requests in flight
        line.fault = lambda request: time.sleep(0.3)
    for _ in range(count):
        site.add_worker()
        for _ in range(3):
            write_to_all(site, people)
        time.sleep(random.uniform(0, 0.5))
        site.end(site.workers.pop(0))
        time.sleep(10)
    return report(f"{count} workers killed", people, settle(people, lines))


def median_milliseconds(*works: Callable[[], Any]) -> list[float]:
    times: list[list[float]] = [[] for _ in works]
    for _ in range(TIMED_TURNS):
        for work, own in zip(works, times, strict=True):
            began = time.monotonic()
            work()
            own.append(time.monotonic() - began)
    return [statistics.median(each) * 1000 for each in times]


def latency(site: Deployment, app: StandIn) -> None:
    session = site.post("sessions", agent="shop")["id"]

    def through_the_connector() -> None:
        count = len(app.shown)
        app.write("hello")
        while len(app.shown) == count:
            time.sleep(0.001)

    rest, connector = median_milliseconds(
        lambda: site.post(f"sessions/{session}/messages", text="hello"), through_the_connector
    )
    print(
        f"A turn: {connector:.0f} ms through a connector, {rest:.0f} ms over REST ({connector / rest:.1f} times)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outage", type=float, default=60)
    parser.add_argument("--kills", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    random.seed(options.seed)
    with contextlib.ExitStack() as stack:
        postgres = stack.enter_context(contextlib.closing(Postgres()))
        redis = stack.enter_context(contextlib.closing(Redis()))
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        site = stack.enter_context(Deployment(folder, postgres, redis, REPERTORY_LEASE_SECONDS="15"))
        site.start().add_worker()
        shop.install(site, stack.enter_context(Service()))
        lines = [stack.enter_context(each(site, kind)).install() for kind, each in SERVICES.items()]
        people = []
        for line in lines:
            for name in (f"{line.person}{number}" for number in range(PEOPLE)):
                address = line.say("hello", person=name).to
                people.append(Person(line, address, line.sessions(name)[0]["id"]))
        latency(site, lines[0])
        passed = [outage(site, people, lines, options.outage), kills(site, people, lines, options.kills)]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
