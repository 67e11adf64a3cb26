"""Tool selection among hundreds of tools: is the right one shortlisted, and how large is the planning prompt?

    python -m benchmarks.plans_selection BFCL.json

The file has `tools` (name, description, parameters) and `tasks` (task, tool). Real tasks are run up to
their planning call, against a stand-in model that only scores tools.
"""

import argparse
import json
import random
import statistics
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.plans_setup import run_task, start_django

TYPES = {"dict": "object", "float": "number", "tuple": "array"}


class Scorer(BaseHTTPRequestHandler):
    """Gives the right tool 100 and the others `server.others`, then plans nothing."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked = body["response_format"]["json_schema"]["schema"]["properties"].get("scores")
        names = asked["properties"] if asked else ()
        scores = {name: 100 if name == self.server.right else self.server.others for name in names}
        message = {"role": "assistant", "content": json.dumps({"scores": scores, "steps": []})}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())

    def log_message(self, *args):
        pass


def as_json_schema(value):
    if not isinstance(value, dict):
        return value
    schema = {key: as_json_schema(item) for key, item in value.items() if (key, item) != ("type", "any")}
    return schema | ({"type": TYPES[value["type"]]} if str(value.get("type")) in TYPES else {})


def load_tools(tools):
    from core.tools.models import Tool

    Tool.objects.bulk_create(
        Tool(
            name=each["name"], description=each["description"], parameters=as_json_schema(each["parameters"])
        )
        for each in tools
    )


def measure(server, tasks, pool, others=0, **settings):
    """How often the right tool was shortlisted, and the planning prompts' sizes in characters."""
    found, sizes = 0, []
    for task in tasks:
        server.right, server.others = task["tool"], others
        run = run_task(task["task"], tools=pool(task), settings=settings)
        found += task["tool"] in run.events.get(kind="selection").data["shortlist"]
        messages = run.calls.get(purpose="planning").request["messages"]
        sizes.append(sum(len(message["content"]) for message in messages))
    return found, sizes


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    data = json.loads(parser.parse_args().data.read_text())
    server = ThreadingHTTPServer(("127.0.0.1", 0), Scorer)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    start_django(OPENAI_BASE_URL=f"http://127.0.0.1:{server.server_port}/v1", REPERTORY_MODEL="scorer")

    from core.matching.embedders import local

    local.start()
    local.settled.wait(120)
    load_tools(data["tools"])
    tasks, names = data["tasks"], [each["name"] for each in data["tools"]]

    def twenty(task):
        return [
            task["tool"],
            *random.Random(task["task"]).sample([n for n in names if n != task["tool"]], 19),
        ]

    one_stage = {"enable_two_stage_planning": False}
    rows = {
        f"{len(names)} tools, the model keeps the right one": measure(server, tasks, lambda task: names),
        "20 tools, the model keeps the right one": measure(server, tasks, twenty),
        f"{len(names)} tools, the model keeps all ten": measure(server, tasks, lambda task: names, 100),
        "20 tools, the model keeps all ten": measure(server, tasks, twenty, 100),
        "20 tools, all shown": measure(server, tasks, twenty, **one_stage),
        f"{len(names)} tools, all shown": measure(server, tasks[:5], lambda task: names, **one_stage),
    }
    print(f"Matching is {'semantic and lexical' if local.model else 'lexical only'}.\n")
    print("| Tools | Right tool offered | Planning prompt, median characters | Mean | Largest |")
    print("| --- | --- | --- | --- | --- |")
    for label, (found, sizes) in rows.items():
        figures = (statistics.median(sizes), statistics.mean(sizes), max(sizes))
        print(f"| {label} | {found}/{len(sizes)} | {' | '.join(f'{each:,.0f}' for each in figures)} |")


if __name__ == "__main__":
    main()
