import threading

import pytest

from tests.agents.teams import (
    IDEA,
    action,
    causes,
    completed,
    load,
    messages,
    prompts,
    role,
    script,
    start,
)  # fmt: skip
from tests.support.scripted import Answer


@pytest.mark.quick
def test_roles_pass_their_work_along_and_the_run_ends_when_all_are_idle(site, model):
    prompt = "<Code> {{ idea }} | {{ latest.Plan }} | {{ context }}"
    coder = role(
        "code", "Design", action("Code", prompt=prompt), name="Carol", profile="Engineer", goal="Ship"
    )
    load(site, role("plan"), role("design", "Plan"), coder)
    run = site.wait(start(site, "a game"))

    assert run["status"] == "succeeded"
    assert (run["result"]["text"], run["result"]["rounds"], run["usage"]["llm_calls"]) == (
        "Code is done",
        3,
        3,
    )
    assert [(m["role"], m["cause_by"], m["send_to"], m["round"]) for m in messages(site, run["id"])] == [
        ("user", IDEA, [], 0), ("plan", "Plan", [], 1), ("design", "Design", [], 2), ("code", "Code", [], 3),
    ]  # fmt: skip
    assert prompts(model, "Code") == [
        "You are Carol, Engineer.\nYour goal: Ship\n<Code> a game | Plan is done | Design is done"
    ]
    assert [event["kind"] for event in site.events(run["id"])][1:8] == [
        "round_start", "thinking", "action_start", "action_executing", "action_complete", "message", "round_end",
    ]  # fmt: skip
    assert site.events(run["id"], "round_end")[-1]["data"]["total_tokens"] == run["usage"]["total_tokens"]


def test_roles_work_at_the_same_time_and_are_published_in_the_teams_order(site, model):
    slow = threading.Event()
    model.script = script(First=Answer("slow", hold=slow))
    load(site, role("first"), role("second"), role("third"))
    run = start(site)
    completed(site, run, 2)
    assert causes(site, run) == [IDEA]
    slow.set()

    site.wait(run, "succeeded")
    assert causes(site, run) == [IDEA, "First", "Second", "Third"]


def test_a_run_out_of_rounds_pauses_and_goes_on_to_a_new_total(site, model):
    load(site, role("ping", [IDEA, "Pong"]), role("pong", "Ping"))
    run = start(site, rounds=2)
    assert site.wait(run, "paused")["reason"] == "rounds"
    assert "work left for ping" in site.events(run, "status")[-1]["data"]["message"]

    site.post(f"runs/{run}/resume", rounds=3)
    site.wait(run, "paused")
    assert causes(site, run) == [IDEA, "Ping", "Pong", "Ping"]


def test_a_run_whose_last_round_finishes_the_work_succeeds(site, model):
    load(site, role("one"), role("two", "One"), rounds=2)
    assert site.wait(start(site))["status"] == "succeeded"


def test_a_role_that_waits_for_all_acts_once_on_news_from_different_rounds(site, model):
    load(site, role("a"), role("b", "A"), role("join", ["A", "B"], wait_for="all"))
    run = site.wait(start(site))

    assert causes(site, run["id"]) == [IDEA, "A", "B", "Join"]
    assert "[a: A]\nA is done\n\n[b: B]\nB is done" in prompts(model, "Join")[0]


def test_a_run_that_ends_with_a_role_still_waiting_says_so(site, model):
    load(site, role("a"), role("join", ["A", "Never"], wait_for="all"))
    result = site.wait(start(site), "succeeded")["result"]
    assert result["waiting"] == [{"role": "join", "name": "join", "missing": ["Never"]}]
    assert result["note"] == "join is still waiting for Never."


def test_by_order_runs_every_action_and_each_sees_the_one_before(site, model):
    polish = action("Polish", prompt="<Polish> {{ latest.Draft }}")
    load(site, role("writer", IDEA, action("Draft"), polish, mode="by_order"))
    run = site.wait(start(site))

    assert (causes(site, run["id"]), run["result"]["rounds"]) == ([IDEA, "Draft", "Polish"], 1)
    assert prompts(model, "Polish")[0].endswith("<Polish> Draft is done")


def test_react_takes_the_actions_that_the_model_picks_until_it_stops(site, model):
    model.reply({"action": "Dance"}, {"action": "Fix"}, "fixed", {"action": "stop"})
    load(site, role("worker", IDEA, action("Look"), action("Fix", description="mend it"), mode="react"))
    run = site.wait(start(site), "succeeded")

    assert causes(site, run["id"]) == [IDEA, "Fix"]
    assert "Fix: mend it (done already)" in model.requests[-1].prompt


def test_react_stops_at_its_limit(site, model):
    model.script = lambda request: {"action": "Look"} if request.schema else "looked"
    load(site, role("worker", IDEA, action("Look"), mode="react", max_steps=2))
    assert causes(site, site.wait(start(site))["id"]) == [IDEA, "Look", "Look"]


def test_a_message_posted_in_a_round_reaches_its_addressee_in_the_next(site, model):
    hold = threading.Event()
    model.script = script(A=Answer("busy", hold=hold))
    load(site, role("a"), role("b", "Nothing", name="Bob"))
    run = start(site)
    site.post(f"runs/{run}/messages", text="look at this", send_to=["Bob"])
    hold.set()

    site.wait(run, "succeeded")
    assert causes(site, run) == [IDEA, "UserMessage", "A", "B"]
    assert prompts(model, "B")[0].endswith("look at this")


def test_editing_a_team_does_not_change_a_run_that_has_started(site, model):
    load(site, role("a"), role("b", "A"), rounds=1)
    run = site.wait(start(site), "paused")["id"]
    load(site, role("a"), role("b", "A", action("Other")))

    site.post(f"runs/{run}/resume", rounds=5)
    site.wait(run, "succeeded")
    assert causes(site, run) == [IDEA, "A", "B"]


def test_a_failed_action_fails_the_run_and_a_retry_repeats_nothing_else(site, model):
    model.script = script(Second=[Answer(status=401), "mended"])
    load(
        site,
        role("a", IDEA, action("First"), action("Second"), mode="by_order"),
        role("b"),
        role("c", "Second"),
    )
    run = site.wait(start(site), "failed")
    assert "a could not finish Second" in run["error"] and "401" in run["error"]
    assert causes(site, run["id"]) == [IDEA, "First", "B"]

    site.post(f"runs/{run['id']}/retry")
    site.wait(run["id"], "succeeded")
    assert causes(site, run["id"]) == [IDEA, "First", "B", "Second", "C"]
    assert len(model.requests) == 5
