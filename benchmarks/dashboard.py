"""How long the dashboard takes with many events and calls stored: `python -m benchmarks.dashboard [ROWS]`."""

import contextlib
import re
import sqlite3
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx2

from tests.support.deployments import Deployment
from tests.support.waiting import eventually

ROWS_A_RUN, AGENTS, MODELS, DAYS = 10, 20, 3, 30
RUN_ID = f"printf('%032x', n / {ROWS_A_RUN})"


def insert(database: sqlite3.Connection, table: str, count: int, every: int = 1, **values: str) -> None:
    """Each value is SQL over the row's number, `n`. Other columns that need a value get 0."""
    columns = database.execute(f"PRAGMA table_info({table})").fetchall()
    values = {name: "0" for _, name, _, needed, _, key in columns if needed and not key} | values
    numbers = f"SELECT 0 UNION ALL SELECT n + {every} FROM numbers WHERE n + {every} < {count}"
    names, sql = ", ".join(f"`{name}`" for name in values), ", ".join(values.values())
    database.execute(
        f"WITH numbers(n) AS ({numbers}) INSERT INTO {table} ({names}) SELECT {sql} FROM numbers"
    )


def fill(path: Path, rows: int) -> None:
    when = f"datetime('now', -(({rows} - n) * {DAYS * 86400} / {rows}) || ' seconds')"
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        insert(
            database, "runs_run", rows, ROWS_A_RUN, id=RUN_ID, kind="'session'", title="'Run ' || n", reason="''",
            subject=f"'agent-' || (n / {ROWS_A_RUN} % {AGENTS})", status="iif(n % 30, 'waiting', 'succeeded')",
            created_at=when, updated_at=when, ancestors="'[]'", state="'{}'", error="''",
        )  # fmt: skip
        insert(
            database, "runs_event", rows, id="printf('%032x', n)", run_id=RUN_ID, offset=f"n % {ROWS_A_RUN}",
            kind="'message'", data="json_object('text', hex(randomblob(50)))", created_at=when,
        )  # fmt: skip
        insert(
            database, "runs_call", rows, run_id=RUN_ID, key="n", kind="'model'", name=f"'model-' || (n % {MODELS})",
            status="'succeeded'", fault="''", error="''", prompt_tokens="abs(random() % 900)", cost="0.0002",
            completion_tokens="40", seconds="abs(random() % 2000) / 1000.0", created_at=when,
            request="json_object('prompt', hex(randomblob(150)))",
        )  # fmt: skip


def measure(label: str, client: httpx2.Client, path: str) -> None:
    times = []
    for _ in range(20):
        began = time.perf_counter()
        assert client.get(path).status_code == 200
        times.append((time.perf_counter() - began) * 1000)
    print(f"{label:<40} median {statistics.median(times):4.0f} ms, slowest {max(times):4.0f} ms", flush=True)


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder, Deployment(folder) as site:
        fill(Path(folder) / "data" / "repertory.sqlite3", rows)
        site.start()
        began, link = time.monotonic(), re.search(r"http\S+", site.command("signin").stdout)
        assert link
        with httpx2.Client(base_url=site.url, trust_env=False, follow_redirects=True) as browser:
            browser.get(link[0])
            assert 'id="overview"' in browser.get("/").text
            print(f"{rows:,} events and {rows:,} calls in {rows // ROWS_A_RUN:,} runs, over {DAYS} days")
            measure("/ while the calls are being added up", browser, "/")
            eventually(lambda: time.sleep(2) or not site.get("dashboard")["spending"]["catching_up"], 600)
            print(f"Adding them up took {time.monotonic() - began:.0f} s")
            for path in ("/", "/?days=7", "/?days=30"):
                measure(path, browser, path)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
