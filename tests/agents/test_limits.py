"""Budgets, pausing and cancelling."""

import json
import threading
import time

from core.runs import journal
from core.runs.models import Part
from tests.agents.teams import IDEA, causes, load, messages, role, script, start
from tests.support.scripted import Answer
from tests.support.waiting import eventually


def test_no_call_starts_once_the_budget_is_spent_and_raising_it_resumes_the_run(site, model):
    model.script = Answer("done", usage=(60, 40))
    load(site, role("lead"), *(role(slug, "Lead") for slug in "abcd"))
    run = start(site, budget={"tokens": 100})
    assert site.wait(run, "paused")["reason"] == "budget"
    assert len(model.requests) == 1

    site.post(f"runs/{run}/resume", budget={"tokens": 10_000})
    assert site.wait(run, "succeeded")["usage"]["total_tokens"] == 500
    assert causes(site, run) == [IDEA, "Lead", "A", "B", "C", "D"]


def test_parallel_roles_overshoot_a_budget_by_the_calls_in_flight_at_most(site, provider, monkeypatch):
    record = journal.record  # a slow database must not let a waiting call start before the last is charged
    monkeypatch.setattr(journal, "record", lambda *call: time.sleep(0.2) or record(*call))
    site.use_model(provider, concurrency=2, input_price=10_000, output_price=0)
    provider.script = Answer("done", usage=(100, 1))
    load(site, *(role(slug) for slug in "abcdefgh"), budget={"cost": 1})
    run = site.wait(start(site), "paused")
    assert run["reason"] == "budget"

    eventually(lambda: not Part.objects.filter(parked=False).exists())
    assert 1 <= len(provider.requests) <= 2


def test_a_paused_run_keeps_the_call_in_flight_and_what_people_post(site, model):
    hold = threading.Event()
    model.script = script(A=Answer("finished in the pause", hold=hold))
    load(site, role("a"), role("b", "A"))
    run = start(site)
    eventually(lambda: model.requests)
    site.post(f"runs/{run}/pause")
    site.post(f"runs/{run}/messages", text="a note", send_to="b")
    hold.set()
    eventually(lambda: len(site.get(f"runs/{run}/messages")["pending"]) == 2)
    assert len(model.requests) == 1

    site.post(f"runs/{run}/resume")
    site.wait(run, "succeeded")
    assert (causes(site, run), len(model.requests)) == ([IDEA, "UserMessage", "A", "B"], 2)


def test_cancelling_stops_a_streaming_call_and_keeps_its_text(site, model):
    begin = threading.Event()
    model.script = lambda request: begin.wait(30) and Answer("Once upon a time", hold=threading.Event())
    load(site, role("a"), role("b", "A"))
    run = start(site)
    with site.socket(f"/ws/runs/{run}?live=1") as socket:
        socket.recv(30)
        begin.set()
        eventually(lambda: json.loads(socket.recv(30))["type"] == "token")
    site.post(f"runs/{run}/cancel")

    [kept] = eventually(lambda: messages(site, run)[1:])
    assert (kept["text"].strip(), kept["role"], kept["cause_by"], kept["partial"]) == ("Once", "a", "A", True)
    assert site.api.post(f"runs/{run}/messages", json={"text": "more"}).status_code == 409
    assert len(model.requests) == 1
