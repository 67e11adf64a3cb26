"""The whole installation's metrics, from any one server.

Workers listen on no port, so every process leaves its counts in the database now and then.
"""

import functools
import os
import socket
import time
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Count, Min, Sum
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from core import background, metrics
from core.models import Setting
from core.runs import queues
from core.runs.models import UNFINISHED, Part, Question, Run
from core.runs.worker import living_workers

PREFIX = "metrics/"
STORE_SECONDS = 15


def _process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def _samples() -> dict[str, list[Any]]:
    return {
        family.name: [sample[:3] for sample in family.samples if not sample.name.endswith("_created")]
        for family in metrics.registry.collect()
    }


def store_samples() -> None:
    Setting.put(PREFIX + _process(), {"at": time.time(), "samples": _samples()})


@functools.cache
def keep_storing_samples() -> None:
    """Cached, since a process that both serves and works calls this twice."""
    background.every(STORE_SECONDS, store_samples)


def samples_by_process() -> dict[str, dict[str, list[Any]]]:
    """Each living process's samples. Those of processes that are gone are removed."""
    found = {}
    for row in Setting.objects.filter(name__startswith=PREFIX):
        if time.time() - row.value["at"] < STORE_SECONDS * 4:
            found[row.name.removeprefix(PREFIX)] = row.value["samples"]
        else:
            row.delete()
    return found | {_process(): _samples()}


def _process_metrics() -> Iterator[Metric]:
    processes = samples_by_process()
    for family in metrics.registry.collect():
        merged = Metric(family.name, family.documentation, family.type)
        for process, samples in processes.items():
            for name, labels, value in samples.get(family.name, ()):
                merged.add_sample(name, {**labels, "process": process}, value)
        yield merged


def _gauge(name: str, meaning: str, labels: list[str], rows: Iterable[tuple[Any, ...]]) -> Metric:
    family = GaugeMetricFamily(f"repertory_{name}", meaning, labels=labels)
    for *values, amount in rows:
        family.add_metric(values, amount or 0)
    return family


def _backlog() -> Iterator[Metric]:
    now = timezone.now()
    counts = dict.fromkeys(queues.names(), 0)
    ages = dict.fromkeys(queues.names(), 0.0)
    for rows in (Run.objects, Part.objects):
        due = rows.filter(wake_at__lte=now).exclude(lease_until__gte=now).values_list("queue")
        for queue, count, oldest in due.annotate(Count("id"), Min("wake_at")):
            counts[queue] = counts.get(queue, 0) + count
            ages[queue] = max(ages.get(queue, 0), (now - oldest).total_seconds())
    yield _gauge("backlog", "Runs and parts that are due and unclaimed.", ["queue"], counts.items())
    yield _gauge("backlog_age_seconds", "How long the oldest has been due.", ["queue"], ages.items())


class Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        runs = Run.objects.filter(status__in=UNFINISHED).values_list("kind", "status").annotate(Count("id"))
        yield _gauge("runs", "Runs that have not ended.", ["kind", "status"], runs)
        questions = Question.objects.filter(open=True).values_list("kind").annotate(Count("id"))
        yield _gauge("open_questions", "Questions that wait for a person.", ["kind"], questions)
        fleet = living_workers().aggregate(all=Count("name"), threads=Sum("threads"), busy=Sum("busy"))
        yield _gauge("workers", "Workers seen lately.", [], [(fleet["all"],)])
        yield _gauge("worker_threads", "Their threads.", [], [(fleet["threads"],)])
        yield _gauge("worker_threads_busy", "Their threads that are in a step.", [], [(fleet["busy"],)])
        yield from _backlog()
        yield from _process_metrics()
