"""A team as a tool."""

import threading

from core.runs.kinds import KINDS
from core.tools.registry import find_tool
from tests.agents.teams import IDEA, action, load, prompts, role, script, start
from tests.support.scripted import Answer
from tests.support.waiting import eventually


def nest(site, *roles, **more):
    load(site, *roles, slug="inner", **more)
    delegate = action("Delegate", tool="inner", args={"idea": "do {{ idea }}", "tone": "calm"})
    load(site, role("boss", IDEA, delegate), tools=[{"name": "inner", "team": "inner"}])


def child_of(site, run):
    return eventually(lambda: [e["data"]["run"] for e in site.events(run, "status") if "run" in e["data"]])[0]


def test_a_team_called_as_a_tool_gives_its_result_and_its_usage_to_the_caller(site, model):
    nest(site, role("writer", IDEA, action("Write", file="letter.md")))
    run = site.wait(start(site, "a letter"), "succeeded")

    assert prompts(model, "Write")[0].endswith("do a letter\ntone: calm")
    assert run["result"]["text"] == "Write is done"
    assert site.events(run["id"], "tool_call")[0]["data"]["tool_result"]["files"] == ["letter.md"]
    assert run["usage"]["llm_calls"] == 1


def test_a_model_is_told_that_a_team_takes_an_idea(site):
    nest(site, role("a"))
    assert find_tool("inner").parameters["required"] == ["idea"]
    assert [offer.subject for offer in KINDS["team"].offers()] == ["inner", "team"]


def test_the_callers_budget_stops_the_child_and_raising_it_lets_both_finish(site, model):
    model.script = Answer("done", usage=(50, 50))
    nest(site, role("a"), role("b", "A"))
    run = start(site, budget={"tokens": 100})
    assert (site.wait(run, "paused")["reason"], len(model.requests)) == ("budget", 1)

    site.post(f"runs/{run}/resume", budget={"tokens": 1000})
    assert site.wait(run, "succeeded")["usage"]["total_tokens"] == 200


def test_cancelling_the_caller_cancels_the_team(site, model):
    model.script = script(A=Answer("never ends", hold=threading.Event()))
    nest(site, role("a"))
    run = start(site)
    eventually(lambda: model.requests)
    site.post(f"runs/{run}/cancel")
    assert site.wait(child_of(site, run))["status"] == "cancelled"


def test_a_child_out_of_rounds_asks_on_the_callers_run(site, model):
    nest(site, role("ping", [IDEA, "Pong"]), role("pong", "Ping"), rounds=1)
    run = start(site)
    for decision in ("approve", "reject"):
        site.post(f"runs/{run}/answer", question=site.question(run)["id"], decision=decision)
    assert "The rounds ran out after 2" in site.wait(run, "failed")["error"]


def test_a_team_that_calls_itself_stops_at_the_depth_limit(site):
    again = action("Again", tool="self", args={"idea": "{{ idea }}"})
    load(site, role("a", IDEA, again), tools=[{"name": "self", "team": "team"}])
    assert "at most 5 levels" in site.wait(start(site), "failed")["error"]
