"""How long lists and the dashboard take with a million events stored.

python -m benchmarks.lists [--events N] [--fleet]

One real conversation, team and task are copied, with every row that belongs to them, over the last 30 days.
"""

import argparse
import os
import signal
import statistics
import time
import uuid
from datetime import datetime, timedelta
from typing import Any

from benchmarks.load import installation
from tests.support import workload
from tests.support.deployments import Deployment

ROUTES = ["runs", "runs?kind=session", "runs?status=succeeded", "sessions", "tasks", "runs/{team}/events"]
PAGES = [
    "", "metrics", "teams/", "tasks/", "admin/runs/run/", "admin/runs/event/", "admin/runs/event/?run={team}",
    "admin/runs/call/", "admin/orchestration/task/", "admin/agents/artifact/",
    "admin/runs/run/?q=nowhere", "admin/runs/event/?q=nowhere",
]  # fmt: skip
DAYS = 30


def multiply(events: int) -> str:
    from django.db import connection

    from core.runs.models import Event, Run

    originals = list(Run.objects.exclude(queue="ticks"))
    owned = {Run: originals}
    for link in Run._meta.get_fields(include_hidden=True):
        if link.auto_created and not link.concrete and link.related_model is not Run:
            owned[link.related_model] = list(
                link.related_model._base_manager.filter(**{f"{link.field.name}__in": originals})
            )
    if connection.vendor == "sqlite":  # only this connection, and only to fill it sooner
        for pragma in ("cache_size=-2000000", "synchronous=OFF", "wal_autocheckpoint=200000"):
            connection.cursor().execute(f"PRAGMA {pragma}")
    copies = -(-events // len(owned[Event]))
    for start in range(0, copies, 3000):
        store(owned, range(start, min(start + 3000, copies)), copies)
    if connection.vendor == "postgresql":  # as its own background process would
        connection.cursor().execute("VACUUM ANALYZE")
    stored = f"{Event.objects.count():,} events in {Run.objects.count():,} runs"
    connection.close()
    return stored


def store(owned: dict[Any, list[Any]], numbers: range, copies: int) -> None:
    from django.db import connection, transaction

    def moved(value: Any, number: int) -> Any:
        if isinstance(value, uuid.UUID):
            return uuid.UUID(int=(value.int + (number + 1) * 0x9E3779B97F4A7C15F39CC0605CEDC835) % 2**128)
        return value - timedelta(days=DAYS * (1 - number / copies)) if isinstance(value, datetime) else value

    with transaction.atomic(), connection.cursor() as cursor:
        for model, rows in owned.items():
            fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
            columns = ", ".join(f'"{field.column}"' for field in fields)
            sql = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
            for row in rows:
                values = [getattr(row, field.attname) for field in fields]
                table = [
                    [field.get_db_prep_save(moved(value, n), cursor.db) for n in numbers]
                    if isinstance(value, uuid.UUID | datetime)
                    else [field.get_db_prep_save(value, cursor.db)] * len(numbers)
                    for field, value in zip(fields, values, strict=True)
                ]
                cursor.executemany(sql, list(zip(*table, strict=True)))


def report(site: Deployment, runs: dict[str, str]) -> None:
    owner = site.client()
    owner.get(site.command("signin").stdout.split()[-1])
    for path in [*(f"api/v1/{route}" for route in ROUTES), *PAGES]:
        taken = []
        for _ in range(4):
            began = time.perf_counter()
            owner.get(f"{site.url}/{path.format(**runs)}").raise_for_status()
            taken.append((time.perf_counter() - began) * 1000)
        print(f"/{path:<40}{statistics.median(taken[1:]):7.0f} ms  (first {taken[0]:.0f})", flush=True)


def main(events: int, fleet: bool) -> None:
    import django

    with installation(int(fleet)) as (site, _):
        runs = workload.start_each(site)
        for process in site.processes:
            site.end(process, signal.SIGTERM)
        os.environ.update(site.env, DJANGO_SETTINGS_MODULE="config.settings")
        django.setup()
        print(multiply(events), flush=True)
        report(site.start(), runs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--fleet", action="store_true")
    main(**vars(parser.parse_args()))
