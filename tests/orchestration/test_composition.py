"""Workflows and free tasks as the tools of other runs."""

import threading

from core.runs.kinds import kind_named
from core.runs.models import Run
from tests.orchestration.support import Shop, plan, step
from tests.support.scripted import Answer
from tests.support.waiting import eventually


def offer_inner(site, *steps):
    inner = {
        "slug": "inner",
        "description": "The inner job",
        "inputs": {"text": {"type": "string"}},
        "steps": list(steps),
    }
    site.load({"workflows": [inner], "tools": [{"name": "inner", "workflow": "inner"}]})


def test_a_workflow_is_a_tool_whose_questions_and_progress_reach_the_parent(site, shop):
    shop.tool("main", approval=True)
    offer_inner(site, step("x", "main", "{{ inputs.text }}"))
    run_id = shop.start_workflow(step("a", "inner", 42))
    question = site.wait(run_id, "waiting")["waiting_for"][0]
    site.post(f"runs/{run_id}/answer", question=question["id"], decision="approve")
    run = site.wait(run_id)
    assert (run["result"]["steps"]["a"]["steps"], run["usage"]["tool_calls"]) == ({"x": {"text": "42"}}, 1)
    progress = [each for each in shop.told(run, "status") if each["status"] == "child_progress"]
    assert [(each["done"], each["total"]) for each in progress] == [(1, 1)]


def test_a_free_task_is_a_tool_that_spends_its_parents_budget(site, shop, planner):
    shop.tool("main")
    site.load({"tools": [{"name": "helper", "task": {"description": "Look into it", "tools": ["main"]}}]})
    planner.says(plan=plan(step("x", "main", "{{ inputs.text }}")))
    run_id = shop.start_workflow(step("a", "helper", "order 7"), budget={"tokens": 50})
    site.wait(run_id, "paused")
    site.post(f"runs/{run_id}/resume", budget={"tokens": 10_000})
    run = site.wait(run_id)
    assert (run["result"]["steps"]["a"]["answer"], run["usage"]["llm_calls"]) == ("Done.", 2)
    assert shop.texts("main") == ["order 7"]


def test_cancelling_the_parent_cancels_the_child(site, shop):
    shop.tool("slow", Answer(hold=threading.Event()))
    offer_inner(site, step("x", "slow"))
    run_id = shop.start_workflow(step("a", "inner"))
    eventually(lambda: shop.texts("slow"))
    site.post(f"runs/{run_id}/cancel")
    assert site.wait(Run.objects.get(parent_id=run_id).id)["status"] == "cancelled"


def test_a_workflow_that_calls_itself_stops_at_the_depth_limit(site, shop):
    offer_inner(site, step("x", "inner"))
    run = site.wait(site.post("tasks", workflow="inner", inputs={"text": "x"})["id"])
    assert (run["status"], Run.objects.count()) == ("failed", 6)
    assert "at most 5 levels deep" in run["error"]


def test_a_crash_in_a_child_loses_nothing_in_the_parent(embedded, service):
    shop, released = Shop(embedded, service), threading.Event()
    shop.tool("charge", idempotent=False)
    shop.tool("slow", Answer({"ok": True}, hold=released))
    offer_inner(embedded, step("x", "slow"))
    run_id = shop.start_workflow(step("a", "charge"), step("b", "inner", "x", "a"))
    eventually(lambda: shop.texts("slow"))
    embedded.kill()
    released.set()
    assert embedded.start().wait(run_id)["result"]["steps"]["b"]["steps"] == {"x": {"ok": True}}
    assert shop.texts("charge") == ["a"]


def test_workflows_are_offered_to_other_parts(site, shop):
    shop.tool("main")
    offer_inner(site, step("x", "main"))
    (offer,) = kind_named("workflow").offers()
    assert (offer.subject, offer.description, offer.parameters["required"]) == (
        "inner",
        "The inner job",
        ["text"],
    )
    assert kind_named("workflow").launch("inner", {"text": "hi"}).state["inputs"] == {"text": "hi"}


def test_the_terminal_runs_a_workflow_and_asks_for_approval(embedded):
    done = embedded.command(
        "task", "--workflow", "trip-budget", "--input", "travellers=2", "--approve", input="approve\n"
    )
    assert done.returncode == 0, done.stderr
    assert "Run plan 1?" in done.stdout
    assert "→ 167.04" in done.stdout


def test_a_tool_cannot_name_a_workflow_or_a_tool_that_is_not_there(site):
    tools = [{"name": "a", "workflow": "nope"}, {"name": "b", "task": {"tools": ["calculat"]}}]
    details = site.api.post("bundles", json={"format": 1, "tools": tools}).json()["error"]["details"]
    assert [each["message"] for each in details] == [
        "there is no workflow 'nope'",
        "there is no tool 'calculat'; did you mean 'calculate'?",
    ]
