import itertools
import threading

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from core.inspector import forks
from core.inspector.replayer import StepReplayer
from core.llm.models import Model
from core.runs import control
from core.runs.models import Call, Event, Run
from core.runs.redaction import redact
from tests.inbox.support import talk
from tests.support.scripted import Answer
from tests.support.waiting import eventually

TEAM = {
    "roles": [
        {"slug": "poet", "watch": ["UserRequirement"],
         "actions": [{"name": "Write", "prompt": "Write: {{ idea }}", "file": "poem.md"}]},
        {"slug": "critic", "watch": ["Write"], "actions": [{"name": "Judge", "prompt": "Judge: {{ context }}"}]},
    ],
    "teams": [{"slug": "poets", "roles": ["poet", "critic"]}],
}  # fmt: skip


def replayed(site, run_id):
    """The report of a replay that found the same events and stored nothing."""
    site.rest()  # a turn is answered before its run rests, and the examples' documents may be being indexed
    before = [rows.objects.count() for rows in (Call, Event, Run)]
    report = site.post(f"runs/{run_id}/replay")
    assert report["same"] and report["complete"], report
    assert [rows.objects.count() for rows in (Call, Event, Run)] == before
    log = site.events(run_id)
    assert report["events"] and all(
        event.items() <= log[event["offset"]].items() for event in report["events"]
    )
    assert {event["offset"] for event in log if event["kind"] != "status"} <= {
        e["offset"] for e in report["events"]
    }
    return report


def offset_of(site, run_id, kind, **data):
    return next(
        event["offset"] for event in site.events(run_id, kind) if data.items() <= event["data"].items()
    )


def approve(site, run_id):
    question = site.question(run_id)
    site.post(f"runs/{run_id}/answer", question=question["id"], decision="approve")
    return question["prompt"]


@pytest.fixture
def poem(site, provider):
    numbers = itertools.count(1)
    provider.script = lambda request: f"Reply {next(numbers)}"
    site.use_model(provider, input_price=1, output_price=2)
    site.load(TEAM)
    return site.wait(site.post("teams/poets/runs", idea="The rain in autumn")["id"], "succeeded")["id"]


@pytest.fixture
def order(site, service):
    tools = [
        {"name": "look", "http": {"url": service.on("/look", {"price": 5})}},
        {"name": "pay", "http": {"method": "POST", "url": service.on("/pay", lambda request: request.body)}},
    ]
    steps = [
        {"id": "first", "tool": "look"},
        {"id": "second", "tool": "look", "args": {"again": True}, "after": ["first"]},
        {"id": "third", "tool": "pay", "args": {"amount": "{{ steps.first.price }}"}, "after": ["second"]},
    ]
    site.load({"tools": tools, "workflows": [{"slug": "order", "steps": steps}]})
    return site.wait(site.post("tasks", workflow="order", inputs={})["id"], "succeeded")["id"]


def test_a_team_replays_with_no_model_call_and_even_with_no_model(site, provider, poem):
    replayed(site, poem)
    Model.objects.all().delete()
    replayed(site, poem)
    assert len(provider.requests) == 2


def test_a_workflow_and_its_children_replay_with_no_tool_call(site, service, order):
    outer = {"slug": "outer", "steps": [{"id": "inner", "tool": "ordering"}]}
    site.load({"tools": [{"name": "ordering", "workflow": "order", "approval": True}], "workflows": [outer]})
    run = site.post("tasks", workflow="outer", inputs={})["id"]
    approve(site, run)
    site.wait(run, "succeeded")
    (child,) = replayed(site, run)["children"]
    assert child["compared"] > 9 and len(service.requests) == 6
    assert [each["id"] for each in site.get(f"runs/{child['run']}/tree")["children"]] == [child["run"]]


def test_a_planned_task_replays_through_its_retries(site, provider, service):
    site.use_model(provider)
    site.load(
        {"tools": [{"name": "look", "description": "Look", "http": {"url": service.on("/look", {"a": 1})}}]}
    )
    provider.reply(
        Answer(status=500),
        "not JSON",
        {"steps": [{"id": "a", "description": "Look", "tool": "look", "args": {}}]},
    )
    provider.script = "It is 1."
    run = site.wait(site.post("tasks", description="Have a look", tools=["look"])["id"], "succeeded")["id"]
    asked = len(provider.requests)
    replayed(site, run)
    assert len(provider.requests) == asked >= 3 and len(service.requests) == 1


def test_a_world_replays_from_its_own_history(site):
    site.examples()
    with site.socket("/ws") as socket:
        socket.send('{"type": "god_command", "command": "set_weather", "value": "storm"}')
        socket.send('{"type": "control", "command": "fast_forward", "value": 110}')
        run = site.get("worlds/default/timeline")["run"]
        eventually(lambda: len(site.events(run, "checkpoint")) == 2)
    site.post(f"runs/{run}/cancel")
    replayed(site, run)
    assert site.api.post(f"runs/{run}/fork", json={"offset": 0}).status_code == 409


def test_a_replay_works_from_the_journal_and_notices_a_change(site, poem):
    call = Call.objects.filter(kind="model").earliest("id")
    Call.objects.filter(id=call.id).update(response=call.response | {"text": "Another poem"})
    report = site.post(f"runs/{poem}/replay")
    assert not report["same"] and "Another poem" in str(report["differences"])
    call.delete()
    assert "The journal has no model call" in site.post(f"runs/{poem}/replay")["differences"][0]["message"]


def test_inputs_are_replayed_in_the_batches_in_which_they_came(site, start):
    run = start(lambda step: step.inputs and step.emit("batch", {"size": len(step.inputs)}), idle=True)
    control.pause(run)
    control.submit(run, "note", {})
    control.resume(run)
    eventually(lambda: site.events(run, "batch"))
    control.submit(run, "note", {})
    eventually(lambda: len(site.events(run, "batch")) == 2)
    assert [event["data"]["size"] for event in replayed(site, run)["events"]] == [2, 1]


def test_neither_a_replay_nor_a_fork_brings_back_redacted_text(site, poem):
    redact(Event.objects.filter(run=poem, kind="message").earliest("offset"), "someone")
    assert "autumn" not in str(site.post(f"runs/{poem}/replay"))
    fork = site.post(f"runs/{poem}/fork", offset=len(site.events(poem)) - 1)["id"]
    site.wait(fork, "succeeded")
    assert "autumn" not in str(site.events(fork))


def test_a_forked_team_keeps_its_past_and_goes_on_under_the_edited_definition(site, provider, poem):
    edited = site.get(f"runs/{poem}/definition")["yaml"].replace("Judge: ", "Praise: ")
    log, offset = site.events(poem), offset_of(site, poem, "message", role="critic")
    fork = site.post(f"runs/{poem}/fork", offset=offset, definition=edited)["id"]
    assert site.wait(fork, "succeeded")["result"]["latest"] == site.run(poem)["result"]["latest"] | {
        "Judge": "Reply 3"
    }
    assert "Praise: " in provider.requests[2].prompt and "Reply 1" in provider.requests[2].prompt
    assert site.run(fork)["result"]["files"] == ["poem.md"] and site.events(poem) == log
    assert site.post(f"runs/{fork}/replay")["same"]

    again = site.post(f"runs/{fork}/fork", offset=offset_of(site, fork, "message", role="critic"))["id"]
    assert site.wait(again, "succeeded")["result"]["text"] == "Reply 4"
    early = site.post(f"runs/{again}/fork", offset=0)["id"]
    assert (
        site.wait(early, "succeeded")["usage"]["llm_calls"] == 2
        and "Praise: " in provider.requests[-1].prompt
    )


def test_a_forked_workflow_takes_the_current_steps_and_asks_before_it_changes_things(site, service, order):
    workflow = site.get("workflows/order")
    workflow["steps"][2]["args"]["tip"] = 1
    site.load({"workflows": [workflow]})
    offset = offset_of(site, order, "tool_call", step="second")
    fork = site.post(f"runs/{order}/fork", offset=offset, definition="current")["id"]
    site.question(fork)
    assert [len(service.calls(path)) for path in ("/look", "/pay")] == [3, 1]
    assert approve(site, fork) == "Allow pay(amount=5, tip=1)?"
    assert site.wait(fork, "succeeded")["result"]["steps"]["third"] == {"amount": 5, "tip": 1}


def test_bad_forks_are_refused_and_leave_nothing(site, order):
    definition = site.get(f"runs/{order}/definition")["definition"]
    for body, cause in [
        ({"offset": 999}, "no event 999"),
        ({"offset": 0, "definition": "a: [1"}, "line"),
        ({"offset": 0, "definition": {"steps": []}}, "tools"),
        ({"offset": 0, "definition": definition | {"steps": [{"id": "a", "tool": "lok"}]}}, "lok"),
    ]:
        refused = site.api.post(f"runs/{order}/fork", json=body)
        assert refused.status_code == 400 and cause in refused.text, refused.text
    edit = {"offset": 0, "definition": definition}
    assert site.scoped("read", "run").post(f"runs/{order}/fork", json=edit).status_code == 403
    assert site.scoped("read").post(f"runs/{order}/fork", json={"offset": 0}).status_code == 403
    assert site.scoped("run").get(f"runs/{order}/calls").status_code == 403
    assert Run.objects.count() == 1


def test_the_page_shows_prompts_replays_and_forks(site, poem, page):
    page.goto(f"/teams/runs/{poem}/")
    page.get_by_role("link", name="Inspect").click()
    page.locator(".i-call summary").first.click()
    expect(page.locator("#calls").get_by_text("Write: The rain in autumn")).to_be_visible()
    page.get_by_role("button", name="Replay").click()
    expect(page.get_by_text("The replay gave the same events")).to_be_visible()
    page.get_by_role("button", name="Events", exact=True).click()
    page.locator(".i-event summary").first.click()
    page.get_by_role("button", name="Fork from here").click()
    page.get_by_role("combobox").last.select_option("edited")
    expect(editor := page.get_by_label("The definition, as YAML")).to_be_visible()
    editor.fill(editor.input_value().replace("Write: ", "Sing: "))
    page.get_by_role("button", name="Fork", exact=True).click()
    expect(page.get_by_text("Forked from")).to_be_visible()
    page.get_by_role("button", name="Calls", exact=True).click()
    page.locator(".i-call summary").first.click()
    expect(page.locator("#calls").get_by_text("Sing: The rain in autumn")).to_be_visible()


@pytest.fixture
def slow_copy(site, monkeypatch):
    """A session of two turns, whose forks are answered at once and copied when the event is set."""
    site.load({"agents": [{"slug": "echo"}]})
    session, released, take = talk(site, "one", "two", agent="echo"), threading.Event(), StepReplayer.take
    monkeypatch.setattr("core.inspector.api.COPY_WAIT_SECONDS", 0)
    monkeypatch.setattr(StepReplayer, "take", lambda *arguments: released.wait(30) and take(*arguments))
    yield session, released
    released.set()


def test_a_long_past_is_copied_after_the_reply_while_other_work_goes_on(site, slow_copy):
    session, released = slow_copy
    asked = {"json": {"offset": len(site.events(session)) - 1}, "headers": {"Idempotency-Key": "1"}}
    fork, again = (site.api.post(f"runs/{session}/fork", **asked) for _ in range(2))
    assert (fork.status_code, fork.json()["reason"], again.json()["id"]) == (
        202,
        "copying",
        fork.json()["id"],
    )
    fork = fork.json()["id"]
    assert site.post(f"sessions/{session}/messages", text="three")["message"]
    assert site.api.post(f"sessions/{fork}/messages", json={"text": "early"}).status_code == 409
    released.set()
    site.wait(fork, "waiting")
    assert [event["data"]["text"] for event in site.events(fork, "message")][::2] == ["one", "two"]


def test_a_copy_that_cannot_be_finished_ends_its_run(site, slow_copy):
    session, released = slow_copy
    last = len(site.events(session)) - 1
    cancelled, broken = (site.post(f"runs/{session}/fork", offset=last)["id"] for _ in range(2))
    site.post(f"runs/{cancelled}/cancel")
    Event.objects.filter(run=session, offset=0).update(kind="other")
    released.set()
    assert "cannot be taken again" in site.wait(broken, "failed")["error"]
    assert [event["data"] for event in site.events(cancelled)] == [{"status": "cancelled"}]

    abandoned = forks.start_like(Run.objects.get(id=session), "")
    Run.objects.filter(id=abandoned.id).update(lease_until=timezone.now())
    assert "server stopped" in site.wait(abandoned.id, "failed")["error"]
