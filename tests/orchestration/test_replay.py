import threading

from core.llm.models import Model
from core.runs.models import Run
from tests.orchestration.support import plan, step, tell_the_story
from tests.support.scripted import Answer
from tests.support.waiting import eventually


def differences(site, run_id):
    report = site.post(f"runs/{run_id}/replay")
    assert report["complete"] and report["compared"] > 5
    return report["differences"]


def test_a_task_that_reflected_and_replanned_replays_with_no_model_and_no_tool(site, shop, planner, service):
    run = tell_the_story(shop, planner)
    before = len(planner.asked), len(service.requests)
    Model.objects.all().delete()
    assert differences(site, run["id"]) == []
    assert (len(planner.asked), len(service.requests)) == before


def test_a_plan_that_was_edited_waited_past_its_limit_and_then_ran_out_of_time_replays(site, shop):
    shop.tool("slow", Answer(hold=threading.Event()))
    run_id = shop.start_workflow(step("a", "slow"), settings={"approve_plan": True, "task_timeout_secs": 2})
    question = site.question(run_id)
    site.api.put(f"tasks/{run_id}/plans/1", json=plan(step("b", "slow")))
    eventually(lambda: Run.objects.get(id=run_id).state.get("looks"))
    site.post(f"runs/{run_id}/answer", question=question["id"], decision="approve")
    assert "ran out of time" in site.wait(run_id)["error"]
    assert differences(site, run_id) == []


def test_a_fork_goes_on_with_the_outputs_that_its_source_had(site, shop):
    shop.tool("first")
    shop.tool("second")
    run = shop.workflow(
        step("a", "first"), step("b", "second", "x", "a"), step("c", "second", "{{ steps.a.text }}", "b")
    )
    offset = site.events(run["id"], "tool_call")[1]["offset"]
    fork = site.wait(site.post(f"runs/{run['id']}/fork", offset=offset)["id"])
    assert (fork["result"]["steps"], shop.texts("first")) == (run["result"]["steps"], ["a"])
    assert [each["status"] for each in site.get(f"tasks/{fork['id']}/plans/1")["steps"]] == ["succeeded"] * 3
