"""Customers, an operator and onlookers, who use the fleet from outside and note what it told them."""

import contextlib
import itertools
import json
import time
import uuid
from collections import Counter

import httpx2
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from benchmarks.faults.workload import manual
from tests.support import workload
from tests.support.sites import ok

PATIENCE_SECONDS = 120


class People:
    def __init__(self, fleet, service):
        self.fleet = fleet
        self.service = service
        self.ports = itertools.cycle(fleet.webs)
        self.runs = {}  # id: (kind, the reference that it charges)
        self.said = {}  # session: acknowledged texts
        self.watched = {}  # run: event offsets, as they came over sockets
        self.documents = []  # the ids of those that were accepted
        self.ticks = []
        self.counts = Counter()
        self.done = False

    def request(self, method, path, **body):
        """As a good client does: try either server again, under one Idempotency-Key."""
        headers = {"Idempotency-Key": str(uuid.uuid4())}
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with contextlib.suppress(httpx2.TransportError):
                url = f"http://127.0.0.1:{next(self.ports)}/api/v1/{path}"
                response = self.fleet.api.request(method, url, json=body or None, headers=headers)
                if response.status_code != 503:
                    return response
            self.counts["requests repeated"] += 1
            time.sleep(0.1)
        raise TimeoutError(f"{method} {path} got no answer")

    def begin(self, kind, ref, path, **body):
        run = ok(self.request("POST", path, **body))["id"]
        self.runs[run] = kind, ref
        return run

    def converse(self, ref):
        session = self.begin("session", ref, "sessions", agent="desk", variables={"ref": ref})
        self.say(session, workload.ORDERING)  # a yes counts only once the question has been sent
        self.say(session, workload.CONFIRMING)

    def converse_openly(self, ref):
        """Asks again if the provider failed the turn, and agrees once the payment is put to them."""
        session = self.begin("open session", ref, "sessions", agent="clerk", variables={"ref": ref})
        deadline = time.monotonic() + PATIENCE_SECONDS
        while ref not in self.say(session, workload.ORDERING)["message"]:
            assert time.monotonic() < deadline, f"session {session} was never asked to confirm"
            self.counts["open turns asked again"] += 1
        self.say(session, workload.CONFIRMING)

    def say(self, session, text):
        turn = ok(self.request("POST", f"sessions/{session}/messages?wait=80", text=text))
        self.said.setdefault(session, []).append(text)
        return turn

    def start_loop(self, ref):
        self.begin("loop", ref, "tasks", workflow="spread", inputs={"ref": ref})

    def add_document(self, ref):
        ok(self.request("POST", "knowledge/manuals/documents", id=ref, text=manual(ref)))
        self.documents.append(ref)

    def start_team(self, ref):
        run = self.begin("team", ref, "teams/trio/runs", idea=ref)
        offsets = self.watched.setdefault(run, [])
        for frame in self.frames(lambda: f"/ws/runs/{run}?min_offset={len(offsets)}"):
            offsets.append(frame["offset"])
            if frame["kind"] == "status" and frame["data"].get("status") == "succeeded":
                return

    def start_workflow(self, ref):
        self.begin("task", ref, "tasks", workflow="settle", inputs={"ref": ref})

    def watch_world(self):
        for frame in self.frames(lambda: "/ws", {"type": "control", "command": "resume"}):
            self.ticks.append(frame.get("tick", self.ticks[-1] if self.ticks else 0))

    def frames(self, path, greeting=None):
        """A socket's frames, connecting again whenever it drops."""
        headers = {"Authorization": f"Bearer {self.fleet.key}"}
        while not self.done:
            address = f"ws://127.0.0.1:{next(self.ports)}{path()}"
            with (
                contextlib.suppress(OSError, WebSocketException),
                connect(
                    address, additional_headers=headers, proxy=None, max_size=None, close_timeout=0
                ) as socket,
            ):
                if greeting:
                    socket.send(json.dumps(greeting))
                while not self.done:
                    with contextlib.suppress(TimeoutError):
                        yield json.loads(socket.recv(1))
            self.counts["sockets reconnected"] += not self.done
            time.sleep(0.1)

    def charges(self):
        return Counter(request.body["ref"] for request in self.service.calls("/charge"))

    def operate(self):
        """Settle unknown outcomes from the service's own ledger, and retry teams that the provider failed."""
        for (run,) in self.fleet.query(
            "SELECT id FROM runs_run WHERE status = 'failed' AND error ~ 'provider'"
        ):
            self.counts["teams retried by the operator"] += self.request(
                "POST", f"runs/{run}/retry"
            ).is_success
        asked = self.fleet.query("SELECT run_id, id, data FROM runs_question WHERE open")
        if self.fleet.frozen or time.time() < self.fleet.thawed_at + 1:
            return  # a frozen worker may still send the request that it had been cleared to send
        ledger = self.charges()
        for run, question, data in asked:
            decision = "succeeded" if ledger[json.loads(data)["arguments"]["ref"]] else "retry"
            answer = {"question": str(question), "decision": decision, "result": {"ok": True}}
            self.counts["unknown outcomes settled"] += self.request(
                "POST", f"runs/{run}/answer", **answer
            ).is_success
