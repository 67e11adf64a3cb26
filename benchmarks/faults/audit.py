"""What must be true once the faults are over. Each function yields its violations."""

import json
from collections import Counter

from redis import Redis

from benchmarks.faults.workload import ITEMS, SECTIONS
from journeys.rules.language import PHRASES
from journeys.turn_events import turn_of
from tests.support.waiting import eventually

UNSETTLED = """
    SELECT id, kind, status FROM runs_run WHERE queue <> 'ticks' AND status NOT IN ('succeeded', 'failed')
    AND NOT (kind = 'session' AND status = 'waiting' AND consumed = input_count AND lease_until IS NULL)
"""
GAPS = """
    SELECT run.id FROM runs_run run LEFT JOIN runs_event event ON event.run_id = run.id GROUP BY run.id
    HAVING count(event.id) <> run.event_count OR coalesce(max(event."offset") + 1, 0) <> run.event_count
"""
PASSAGES = """
    SELECT key, count(*) FROM knowledge_passage JOIN knowledge_document document ON document.id = document_id
    JOIN knowledge_knowledgebase base ON base.id = document.base_id WHERE base.slug = 'manuals' GROUP BY key
"""


def whole_fleet(fleet, people):
    yield from (f"{kind} {run} is stuck, {status}" for run, kind, status in fleet.query(UNSETTLED))
    yield from (f"run {run} has a gap in its log" for (run,) in fleet.query(GAPS))
    for run, error in fleet.query("SELECT id, error FROM runs_run WHERE status = 'failed'"):
        yield f"run {run} failed: {error}"
    stored = {
        str(run) for (run,) in fleet.query("SELECT id FROM runs_run WHERE kind NOT IN ('world', 'indexing')")
    }
    yield from (f"run {run} was lost, or started twice" for run in stored ^ people.runs.keys())
    ledger = people.charges()
    for run, (kind, ref) in people.runs.items():
        for bill in [ref + item for item in ITEMS] if kind == "loop" else [ref]:
            if ledger[bill] != 1:
                yield f"{kind} {run} charged {bill} {ledger[bill]} times"


def each_run(fleet, people):
    for run, (kind, _) in people.runs.items():
        events = fleet.events(run)
        messages = [event for event in events if event["kind"] == "message"]
        calls = Counter(event["data"]["tool_name"] for event in events if event["kind"] == "tool_call")
        expected = Counter(charge=len(ITEMS) if kind == "loop" else 1, look=2 * (kind == "task"))
        if kind == "open session":  # a turn that is asked again may look again
            expected["look"] = max(1, calls["look"])
        if calls != expected:
            yield f"{kind} {run} shows the tool calls {dict(calls)}"
        if kind in ("session", "open session"):
            heard = [event for event in messages if event["source"] == "customer"]
            turns = [
                (event["correlation_id"], turn["message"]) for event in events if (turn := turn_of(event))
            ]
            if [event["data"]["text"] for event in heard] != people.said.get(run):
                yield f"session {run} lost or doubled a message"
            # A turn that waits for the operator first tells the customer so, unless the ruling comes at once.
            answered = [message for message, text in turns if text != PHRASES["pending"]["en"]]
            if answered != [event["id"] for event in heard] or len(turns) > len(heard) + 1:
                yield f"session {run} did not answer each message once: {turns}"
        elif kind == "team":
            causes = sorted(event["data"]["cause_by"] for event in messages)
            if causes != ["Charge", "UserRequirement", "WriteLeft", "WriteRight"]:
                yield f"team {run} lost or doubled a message: {causes}"
            if people.watched[run] != list(range(len(events))):
                yield f"the socket of team {run} lost or doubled an event"


def knowledge(fleet, people):
    counts = dict(fleet.query(PASSAGES))
    for key in {*people.documents, *counts}:
        if counts.get(key) != SECTIONS or key not in people.documents:
            yield f"document {key} has {counts.get(key)} passages"
    if pending := fleet.get("knowledge/manuals/status")["pending"]:
        yield f"{pending} documents were never indexed"


def broker(fleet, people):
    """The sweep would hide a worker that never found Redis again, at the price of a second on every step."""
    with Redis.from_url(fleet.redis.url) as redis:
        try:
            eventually(
                lambda: sum(each["cmd"] == "brpop" for each in redis.client_list()) >= len(fleet.workers), 60
            )
        except AssertionError:
            yield "a worker no longer listens to Redis"


def world(fleet, people):
    if people.ticks != sorted(people.ticks):
        yield "the world's clock went back"
    events = [json.dumps(event) for event in fleet.get("worlds/default/events")["events"]]
    if len(set(events)) != len(events):
        yield "the world has a doubled event"
