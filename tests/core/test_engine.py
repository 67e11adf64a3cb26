import contextlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from core.llm.gateway import complete
from core.llm.targets import choose
from core.runs import control, engine, kinds, status
from core.runs.interrupts import BudgetSpent, Paused, Suspended
from core.runs.models import Run
from core.runs.wakeups import Wakeup, courier
from core.runs.worker import Worker, cancel_orphans
from tests.support.scripted import Answer
from tests.support.waiting import eventually


def echo(step):
    for given in step.inputs:
        step.emit("message", given.data)


def ask_model(context, key="ask", **options):
    return complete(context, key, choose(), "Hello", purpose="writing", **options).text


def test_inputs_sent_at_once_become_events_with_no_gap_and_no_double(site, start):
    run = start(echo, idle=True)
    with ThreadPoolExecutor(6) as pool:
        rows = list(pool.map(lambda n: control.submit(run, "message", {"n": n}), range(60)))

    events = eventually(lambda: len(found := site.events(run)) == 60 and found)
    assert [event["offset"] for event in events] == list(range(60))
    assert [event["data"] for event in events] == [row.data for row in sorted(rows, key=lambda r: r.number)]
    assert site.wait(run, "waiting")


def test_a_step_that_raises_fails_its_run_and_keeps_none_of_its_events(site, start):
    def step(step):
        step.emit("message", {"text": "lost"})
        raise ValueError("no good")

    run = site.wait(start(step))

    assert (run["status"], run["error"]) == ("failed", "ValueError: no good")
    assert site.events(run["id"], "message") == []


def test_a_run_that_steps_without_rest_still_hears_inputs_and_pauses(site, start):
    def step(step):
        step.state["n"] = step.state.get("n", 0) + 1
        step.emit("message", {"n": step.state["n"]})
        step.succeed(step.state["n"]) if any(given.kind == "stop" for given in step.inputs) else step.wake_in(
            0
        )

    run = start(step)
    eventually(lambda: Run.objects.get(id=run).event_count > 20)
    control.pause(run)
    eventually(lambda: not Run.objects.get(id=run).lease_until)
    control.resume(run)
    control.submit(run, "stop", {})

    steps = site.wait(run)["result"]
    assert [event["data"]["n"] for event in site.events(run, "message")] == list(range(1, steps + 1))


def test_the_sweeper_finds_work_whose_wake_up_was_lost(site, start, monkeypatch):
    monkeypatch.setattr(courier, "local", lambda wakeup: None)

    assert site.wait(start(lambda step: step.succeed(7)))["result"] == 7


def test_a_worker_that_lost_its_lease_writes_nothing_and_its_finished_call_is_reused(site, start, provider):
    site.use_model(provider)
    provider.script = "Hi"
    stalled, thaw, tries = threading.Event(), threading.Event(), []

    def step(step):
        tries.append(mine := len(tries))
        text = ask_model(step)
        if mine == 0:
            stalled.set()
            thaw.wait(30)
        step.emit("message", {"text": text, "try": mine})

    run = start(step)
    assert stalled.wait(30)
    while len(tries) == 1:  # as another worker's sweep would
        Run.objects.filter(id=run).update(lease_until=timezone.now() - timedelta(seconds=1))
        engine.advance(Wakeup("run", str(run), "work"), take_over=True)
    site.wait(run, "waiting")
    thaw.set()
    eventually(lambda: not Worker.current.load())

    assert [event["data"] for event in site.events(run)] == [{"text": "Hi", "try": 1}]
    assert len(provider.requests) == 1


def test_a_step_that_keeps_losing_its_worker_is_given_up(site, start):
    run = start(echo, idle=True)
    Run.objects.filter(id=run).update(attempts=engine.MAX_ATTEMPTS, lease_until=timezone.now())

    assert site.wait(run)["error"] == engine.GAVE_UP


def test_parts_run_at_the_same_time_and_report_back_as_inputs(site, start):
    together = threading.Barrier(4, timeout=30)

    def square(part):
        together.wait()
        return part.payload["n"] ** 2

    def step(step):
        if "got" not in step.state:
            for n in range(4):
                step.spawn("square", f"n{n}", {"n": n})
        step.state["got"] = step.state.get("got", []) + [given.data["result"] for given in step.inputs]
        if len(step.state["got"]) == 4:
            step.succeed(sorted(step.state["got"]))

    assert site.wait(start(step, square=square))["result"] == [0, 1, 4, 9]


def test_a_question_holds_no_worker_and_is_answered_once(site, start):
    run = start(lambda step: step.succeed(step.ask("name", "input", "Who?")["text"]))
    question = site.wait(run, "waiting")["waiting_for"][0]
    assert (question["kind"], question["prompt"]) == ("input", "Who?")
    assert Run.objects.get(id=run).lease_until is None

    assert site.api.post(f"runs/{run}/answer", json={"question": question["id"]}).status_code == 400
    site.post(f"runs/{run}/answer", question=question["id"], text="Ada")

    assert site.wait(run)["result"] == "Ada"
    assert (
        site.api.post(f"runs/{run}/answer", json={"question": question["id"], "text": "x"}).status_code == 409
    )


def test_a_paused_run_keeps_its_inputs_until_it_is_resumed(site, start):
    run = start(echo, idle=True)
    assert site.post(f"runs/{run}/pause")["status"] == "paused"
    control.submit(run, "message", {"text": "later"})
    assert Run.objects.get(id=run).wake_at is None

    site.post(f"runs/{run}/resume")

    assert eventually(lambda: site.events(run, "message"))[0]["data"] == {"text": "later"}


def test_a_child_whose_parent_ended_without_telling_it_is_cancelled(site, start):
    parent, child = start(echo, idle=True), start(echo, idle=True)
    Run.objects.filter(id=child).update(parent=parent)
    Run.objects.filter(id=parent).update(status="cancelled")

    cancel_orphans()

    assert site.run(child)["status"] == "cancelled"


def test_a_spent_budget_pauses_the_run_and_raising_it_repeats_no_call(site, start, provider):
    site.use_model(provider, input_price=1, output_price=2)
    provider.script = Answer("Hi", usage=(60, 40))
    run = start(lambda step: step.succeed([ask_model(step, key) for key in "abc"]), budget={"tokens": 150})

    assert site.wait(run, "paused")["usage"]["total_tokens"] == 200
    assert provider.requests[1].body["max_tokens"] == 50
    site.post(f"runs/{run}/resume", budget={"tokens": 1000})

    assert site.wait(run)["usage"] == {"llm_calls": 3, "tool_calls": 0, "total_tokens": 300, "cost": 0.00042}
    assert len(provider.requests) == 3


def test_cancelling_stops_a_stream_and_keeps_its_text(site, start, provider):
    site.use_model(provider)
    provider.script = Answer("Once upon a time", hold=threading.Event())
    run = start(lambda step: step.inputs and ask_model(step, stream=step.stream("reply")), idle=True)

    with site.socket(f"/ws/runs/{run}?live=1") as socket:
        assert json.loads(socket.recv(30))["type"] == "run"
        control.submit(run, "go", {})
        assert next(frame for frame in map(json.loads, socket) if frame["type"] == "token")["text"] == "Once "
    site.post(f"runs/{run}/cancel")

    assert eventually(lambda: site.events(run, "message"))[0]["data"] == {"text": "Once ", "partial": True}
    assert site.run(run)["status"] == "cancelled"


def test_a_child_charges_its_parent_and_is_cancelled_with_it(site, start, provider):
    site.use_model(provider)
    provider.script = Answer("Hi", usage=(5, 5))
    start(lambda step: step.ask(ask_model(step), "input", "More?"), name="inner", idle=True)
    parent = start(lambda step: step.child("one", lambda: kinds.Launch("inner")))

    assert site.question(parent)["prompt"] == "More?"
    assert site.wait(parent, "waiting")["usage"]["total_tokens"] == 10
    site.post(f"runs/{parent}/cancel")

    assert site.wait(Run.objects.get(parent=parent).id)["status"] == "cancelled"


def test_runs_that_start_each_other_stop_at_the_depth_limit(site, start):
    run = start(lambda step: step.fail(step.child("again", lambda: kinds.Launch("trial")).error))

    assert "at most 5 levels" in site.wait(run)["error"]
    assert Run.objects.count() == 6


def test_each_feed_resumes_from_an_offset(site, start):
    def step(step):
        for n in range(1200):
            step.emit("message", {"n": n})
        step.succeed()

    run = site.wait(start(step))["id"]

    page = site.get(f"runs/{run}/events/", min_offset=100)
    assert (len(page["events"]), page["next_offset"]) == (1000, 1100)
    with site.socket(f"/ws/runs/{run}?min_offset=1198") as socket:
        assert [json.loads(socket.recv(30))["offset"] for _ in range(3)] == [1198, 1199, 1200]
    sent = site.api.get(
        f"runs/{run}/events", headers={"Accept": "text/event-stream", "Last-Event-ID": "1198"}
    )
    assert [line for line in sent.text.splitlines() if line.startswith("id:")] == ["id: 1199", "id: 1200"]


def test_an_ending_can_give_way_to_an_input_that_came_during_its_step(site, start):
    def step(step):
        if not step.inputs:
            control.submit(step.run.id, "late", {})
        step.succeed([each.kind for each in step.inputs], unless_input=True)

    assert site.wait(start(step))["result"] == ["late"]


def test_redacting_an_event_removes_its_text_from_other_events_and_the_result(site, start):
    from core.runs.models import Event
    from core.runs.redaction import redact

    def step(step):
        step.emit("message", {"text": "a card number"})
        step.emit("note", {"quote": "It was a card number."})
        step.succeed("a card number")

    run = site.wait(start(step))["id"]
    redact(Event.objects.get(kind="message"), "an operator")
    assert "card" not in str([site.events(run), site.run(run)])


def test_a_decision_typed_in_the_terminal_can_carry_a_comment(site, start, monkeypatch):
    from core import terminal
    from core.runs.models import Run

    monkeypatch.setattr("builtins.input", lambda prompt: "reject too long")
    run = Run.objects.get(id=start(lambda step: step.succeed(step.ask("q", "approval", "Send it?"))))
    answer = terminal.follow(run).result
    assert (answer["decision"], answer["text"]) == ("reject", "too long")


@pytest.mark.parametrize("stop", [lambda run: Paused(), BudgetSpent], ids=["pause", "budget"])
def test_a_resume_that_comes_just_as_a_part_is_stopped_is_not_lost(site, start, stop):
    tries = []

    def work(context):
        tries.append(context.run.id)
        if len(tries) == 1:
            control.resume(context.run.id, kinds.Budget(tokens=100))
            raise stop(context.run.id)

    def step(step):
        if not step.inputs:
            step.spawn("work", "work", {})
        elif any(each.kind == "part" for each in step.inputs):
            step.succeed()

    assert site.wait(start(step, budget={"tokens": 0}, work=work))["status"] == "succeeded"


@pytest.mark.parametrize("first", [control.pause, control.resume])
@pytest.mark.parametrize("overtaken_after", [0, 1, 3])
def test_of_a_pause_and_a_resume_that_overlap_the_later_holds_for_every_run_below(
    site, start, monkeypatch, first, overtaken_after
):
    def step(step):
        for key in "ab" if len(step.run.ancestors) < 2 else "":
            with contextlib.suppress(Suspended):
                step.child(key, lambda: kinds.Launch("trial"))

    root = start(step)
    eventually(lambda: Run.objects.filter(status="waiting").count() == 7)
    second = control.resume if first is control.pause else control.pause
    second(root)
    lock, locked = status.lock, []

    def lock_after_being_overtaken(run_id):
        """The second request comes whole between two of the first's transactions."""
        if threading.current_thread() is threading.main_thread() and run_id != root and run_id not in locked:
            locked.append(run_id)
            if len(locked) == overtaken_after + 1:
                second(root)
        return lock(run_id)

    monkeypatch.setattr(status, "lock", lock_after_being_overtaken)
    first(root)
    assert len(locked) > overtaken_after
    assert Run.objects.filter(status="paused").count() == (7 if second is control.pause else 0)


def test_a_part_for_a_queue_that_no_worker_knows_fails_its_run(site, start):
    run = start(lambda step: step.spawn("work", "one", {}, queue="wrok"), work=print)

    assert "There is no queue named 'wrok'" in site.wait(run, "failed")["error"]


def test_a_part_that_follows_its_step_at_once_sees_its_payload_as_stored(site, start):
    def step(step):
        if step.inputs:
            return step.succeed(step.inputs[0].data["result"])
        step.spawn("show", "one", {"pair": (1, 2), 3: "three"})

    run = start(step, show=lambda part: repr(part.payload))

    assert site.wait(run)["result"] == "{'pair': [1, 2], '3': 'three'}"


def test_a_chain_of_parts_needs_a_wake_up_only_to_begin(site, start, monkeypatch):
    def step(step):
        done = step.run.consumed + len(step.inputs)
        if done == 5:
            return step.succeed()
        step.spawn("link", f"link{done}", {})

    sent = []
    monkeypatch.setattr(courier, "local", lambda wakeup: (sent.append(wakeup), Worker.current.handle(wakeup)))
    monkeypatch.setattr(engine, "SLICE_SECONDS", 1000)

    assert site.wait(start(step, link=lambda part: None))["status"] == "succeeded"
    assert [wakeup.table for wakeup in sent] == ["run"]
