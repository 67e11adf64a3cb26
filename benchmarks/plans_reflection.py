"""Twenty tasks on a real model, half with a fault in a tool, with reflection on and off.

    python -m benchmarks.plans_reflection URL MODEL FOLDER [--seconds N] [--verbose]

Replies are kept in FOLDER under their requests. A run that is stopped goes on where it was, and both
arms get the same reply to the same request, so they differ only from the first failure on. Tokens are
counted as if nothing were kept. Exits 3 if `--seconds` ran out first, or the model could not be reached.
"""

import argparse
import hashlib
import itertools
import re
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2

from benchmarks import plans_tasks
from benchmarks.plans_setup import run_task, start_django

ARMS = {"off": False, "on": True}
GROUPS = {"shop": plans_tasks.SHOP, "office": plans_tasks.OFFICE}
BUDGET = {"tokens": 12_000}


class Recorder(BaseHTTPRequestHandler):
    def fetch(self, body):
        """The model's reply, or None to stop: an outage must not count as a failed task."""
        if time.monotonic() > self.server.deadline:
            return None
        headers = {name: self.headers[name] for name in ("Content-Type", "Authorization")}
        try:
            address = f"{self.server.options.url}/chat/completions"
            return httpx2.post(address, content=body, headers=headers, timeout=580).raise_for_status().content
        except httpx2.HTTPError as error:
            print(f"The model failed: {error!r}", file=sys.stderr)
            return None

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        kept = self.server.options.folder / f"{hashlib.sha256(body).hexdigest()[:24]}.json"
        if not kept.exists() and (reply := self.fetch(body)):
            kept.write_bytes(reply)
        status, reply = (200, kept.read_bytes()) if kept.exists() else (401, b"{}")
        self.server.stopped |= status != 200
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *args):
        pass


def attempt(case, reflect):
    settings = {
        "enable_step_level_reflection": reflect,
        "enable_auto_reflection": reflect,
        "task_timeout_secs": 7200,
    }
    return run_task(case.task, tools=case.tools, settings=settings, budget=BUDGET)


def is_right(case, run):
    answer = run.result["answer"].replace(",", "") if run.status == "succeeded" else ""
    return all(re.search(rf"(?<![\w.]){re.escape(each)}(?!\d|\.\d)", answer, re.I) for each in case.expected)


def calls_of(run):
    for call in run.calls.exclude(kind="value").order_by("id"):
        said = (
            call.response.get("text")
            if call.kind == "model"
            else f"{call.request} -> {call.response['result']}"
        )
        yield f"      {call.purpose or call.name}: {' '.join(str(said).split())[:700]} {call.error}"


def work_through(tools, server, results):
    for case, arm in itertools.product([case for case in plans_tasks.CASES if case.tools == tools], ARMS):
        run = attempt(case, ARMS[arm])
        if server.stopped:
            return
        results[arm].append((case, run))
        verdict, fault = "right" if is_right(case, run) else "WRONG", case.fault[0] if case.fault else "-"
        line = f"{arm:3} {verdict} {run.status:9} {run.total_tokens:5} {fault:7} {case.task}"
        print("\n".join([line, *(calls_of(run) if server.options.verbose else ())]), flush=True)


def report(results):
    print(
        "\n| Reflection | Right, no fault | Right, with a fault | Right in all | Succeeded but wrong | Tokens |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    for arm, runs in results.items():
        right = [case for case, run in runs if is_right(case, run)]
        faulty = sum(bool(case.fault) for case in right)
        wrong = sum(run.status == "succeeded" for _, run in runs) - len(right)
        tokens = sum(run.total_tokens for _, run in runs)
        print(f"| {arm} | {len(right) - faulty}/10 | {faulty}/10 | {len(right)}/20 | {wrong} | {tokens:,} |")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--seconds", type=float, default=float("inf"), help="start no model call after this long"
    )
    parser.add_argument("--only", choices=GROUPS, help="half of the tasks, to share them between two servers")
    parser.add_argument("--verbose", action="store_true", help="show every call")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Recorder)
    server.options, server.deadline, server.stopped = options, time.monotonic() + options.seconds, False
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/v1"
    start_django(OPENAI_BASE_URL=address, REPERTORY_MODEL=options.model, REPERTORY_CONTEXT_TOKENS="4096")

    from orchestration import search

    search.LESSONS_RECALLED = 0  # each task stands alone
    results = {arm: [] for arm in ARMS}
    for name in [options.only] if options.only else GROUPS:
        work_through(GROUPS[name], server, results)
    if server.stopped:
        sys.exit(3)
    if not options.only:
        report(results)


if __name__ == "__main__":
    main()
