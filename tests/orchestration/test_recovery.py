import itertools

import pytest

from tests.orchestration.support import call, only, plan, reflection, refuse, rethink, step, tell_the_story
from tests.support.scripted import Answer


def test_a_task_mends_one_step_replans_for_another_and_keeps_its_finished_work(site, shop, planner):
    run = tell_the_story(shop, planner)

    assert (run["status"], run["result"]["rounds"]) == ("succeeded", 2)
    assert planner.asked == ["plan", "reflect", "correct", "reflect", "evaluate", "rethink", "plan", "answer"]
    assert {name: shop.texts(name) for name in shop.names} == {
        "fetch": ["load"],
        "clean": ["load"],
        "train": ["weekly", "hourly"],
        "forecast": ["hourly"],
        "publish": ["forecast", "draft"],
        "draft": ["draft"],
    }
    task = site.get(f"tasks/{run['id']}")
    assert [[each["status"] for each in version["steps"]] for version in task["plans"]] == [
        ["succeeded"] * 4 + ["failed"],
        ["kept"] * 4 + ["succeeded"] * 2,
    ]
    assert [(each["step"], each["action"]) for each in task["reflections"]] == [
        ("s3", "retry_with_params"),
        ("s5", "replan"),
        (None, "replan"),
    ]
    assert [each["round"] for each in task["evaluations"]] == [1]
    assert list(run["result"]["steps"]) == ["s1", "s2", "s3", "s4", "s6", "s7"]


def test_reflections_are_given_the_history_and_it_can_be_downloaded(site, shop, planner):
    run = tell_the_story(shop, planner)

    for prompt in (planner.prompt("reflect"), planner.prompt("rethink")):
        assert 's2 (after s1): clean {"text":"load"} returned {"text":"load"}' in prompt
        assert "Cause: It is a parameter_error. Action: retry_with_params" in prompt
    history = site.get(f"tasks/{run['id']}/history")
    assert (history["round"], history["retries"], history["replans"]) == (2, 1, 1)
    assert history["succeeded"][1]["key_fields"] == {"text": "load"}
    assert [(each["step"], each["action"]) for each in history["failed"]] == [
        ("s3", "retry_with_params"),
        ("s5", "replan"),
    ]


@pytest.mark.parametrize(
    ("category", "action", "recoverable", "status", "spare_calls"),
    [
        ("parameter_error", "retry_with_params", True, "succeeded", []),
        ("dependency_error", "retry_with_params", True, "succeeded", []),
        ("tool_error", "retry_with_tool", True, "succeeded", ["retried"]),
        ("decomposition_error", "replan", False, "succeeded", ["replanned"]),
        ("server_error", "stop", False, "failed", []),
        ("external_error", "stop", False, "failed", []),
    ],
)
def test_each_category_leads_to_its_usual_action(
    shop, planner, category, action, recoverable, status, spare_calls
):
    shop.tool("main", only("right"))
    shop.tool("spare")
    planner.says(
        plan=[plan(step("a", "main")), plan(step("b", "spare", "replanned"))],
        reflect=reflection(category, "I am not sure"),
        correct=call("spare", "retried") if category == "tool_error" else call("main", "right"),
        rethink=rethink(True),
    )
    run = shop.task()
    found = shop.told(run, "reflection")[0]
    assert (found["action"], found["is_recoverable"], run["status"]) == (action, recoverable, status)
    assert shop.texts("spare") == spare_calls


def test_a_transient_error_is_retried_without_the_model(shop, planner):
    replies = iter([refuse(status=503), {"ok": True}])
    shop.tool("main", lambda request: next(replies))
    assert shop.workflow(step("a", "main"))["result"]["steps"] == {"a": {"ok": True}}
    assert planner.asked == []


def test_a_failed_workflow_step_is_mended_by_the_model(shop, planner):
    shop.tool("main", only("right"))
    planner.says(reflect=reflection("parameter_error", "retry_with_params"), correct=call("main", "right"))
    assert shop.workflow(step("a", "main"))["status"] == "succeeded"
    assert planner.asked == ["reflect", "correct"]


def test_a_workflow_recovers_only_with_its_own_tools(shop, planner):
    shop.tool("main", refuse())
    shop.tool("other")
    planner.says(reflect=reflection("tool_error", "retry_with_tool"), correct=call("other", "x"))
    assert shop.workflow(step("a", "main"))["status"] == "failed"
    assert shop.texts("other") == []


def test_with_reflection_off_a_failure_is_evaluated_and_reported(shop, planner):
    shop.tool("main", refuse("Out of stock"))
    shop.tool("look")
    planner.says(plan=plan(step("a", "look"), step("b", "main", "x", "a"), step("c", "look", "y", "b")))
    run = shop.task(settings={"enable_step_level_reflection": False, "enable_auto_reflection": False})
    assert planner.asked == ["plan", "evaluate", "answer"]
    assert run["status"] == "failed"  # although the model said "achieved"
    assert "Not achieved. Step 'b' (main) failed" in run["result"]["answer"]
    assert [(each["step"], each["status"]) for each in run["result"]["not_achieved"]] == [
        ("b", "failed"),
        ("c", "skipped"),
    ]


@pytest.mark.parametrize(
    ("completeness", "threshold", "status"), [(60, 84, "succeeded"), (60, 85, "failed"), (50, 80, "failed")]
)
def test_an_evaluation_must_reach_the_threshold_and_be_more_than_half_complete(
    shop, planner, completeness, threshold, status
):
    shop.tool("main")
    scores = {"completeness": completeness, "correctness": 100, "efficiency": 100}
    planner.says(plan=plan(step("a", "main")), evaluate=scores)
    run = shop.task(settings={"enable_post_task_evaluation": True, "success_threshold": threshold})
    assert run["status"] == status


def test_a_task_whose_results_miss_the_goal_has_failed(shop, planner):
    shop.tool("main", {"found": False})
    planner.says(plan=plan(step("a", "main")), answer={"answer": "Nothing was found.", "achieved": False})
    run = shop.task()
    assert (run["status"], run["result"]["steps"]) == ("failed", {"a": {"found": False}})
    assert planner.asked == ["plan", "answer", "rethink"]
    assert run["result"]["answer"].startswith("Nothing was found.")


def test_an_answer_that_the_goal_was_missed_leads_to_a_new_plan(shop, planner):
    shop.tool("main")
    planner.says(
        plan=[plan(step("a", "main")), plan(step("b", "main"))],
        answer=[{"answer": "Only half.", "achieved": False}, {"answer": "All of it.", "achieved": True}],
        rethink=rethink(True),
    )
    run = shop.task()
    assert (run["status"], run["result"]["answer"], shop.texts("main")) == (
        "succeeded",
        "All of it.",
        ["a", "b"],
    )
    assert "Only half." in planner.prompt("rethink")


def test_replans_for_a_goal_that_is_never_met_come_to_an_end(shop, planner):
    shop.tool("main")
    numbers = itertools.count()
    planner.says(
        plan=lambda request: plan(step(f"s{next(numbers)}", "main")),
        answer={"answer": "No.", "achieved": False},
        rethink=rethink(True),
    )
    run = shop.task()
    assert (run["status"], run["result"]["rounds"]) == ("failed", 6)
    assert "brought no gain" in run["error"]


def test_a_correction_keeps_an_argument_that_is_too_long_to_retype(shop, planner):
    shop.tool("fetch", {"csv": "item,amount\n" + "Tea,1\n" * 20_000})
    query = {"id": "b", "tool": "query_csv", "args": {"text": "{{ steps.a.csv }}", "query": "sum([].amont)"}}
    retyped = {"text": "item,amount\nTea,1", "query": "sum([].amount)"}
    planner.says(
        reflect=reflection("parameter_error", "retry_with_params"),
        correct={"call": {"tool": "query_csv", "args": retyped}},
    )
    run = shop.workflow(step("a", "fetch"), query)
    assert run["result"]["steps"]["b"] == 20_000
    assert len(str(shop.told(run, "step"))) < 10_000


def test_rounds_go_on_past_five_with_a_warning_while_they_bring_gain(shop, planner):
    words, gain = "one two three four five six seven".split(), itertools.count(10, 10)
    shop.tool(
        "main", lambda request: refuse(request.body["text"][::-1]) if request.body["text"] != "seven" else {}
    )
    planner.says(
        plan=[plan(step(word, "main")) for word in words],
        evaluate=lambda request: {"completeness": next(gain), "correctness": 0, "efficiency": 0},
        rethink=rethink(True),
    )
    run = shop.task(settings={"enable_step_level_reflection": False})
    assert (run["status"], run["result"]["rounds"]) == ("succeeded", 7)
    assert ["This is round" in each.prompt for each in planner.requests["rethink"]] == [False] * 5 + [True]


def test_retries_go_on_past_three_with_a_warning_while_the_error_changes(shop, planner):
    shop.tool(
        "main", lambda request: refuse(request.body["text"][::-1]) if request.body["text"] != "six" else {}
    )
    planner.says(
        plan=plan(step("one", "main")),
        reflect=reflection("parameter_error", "retry_with_params"),
        correct=[call("main", word) for word in ("two", "three", "four", "five", "six")],
    )
    assert shop.task()["status"] == "succeeded"
    assert ["Warning" in each.prompt for each in planner.requests["reflect"]] == [False] * 4 + [True]


def test_a_provider_that_goes_down_leaves_the_tools_error_as_the_cause(shop, planner):
    shop.tool("main", refuse("Out of stock"))
    down = Answer({"error": {"message": "Bad key"}}, 401)
    planner.says(reflect=down, evaluate=down, rethink=down)
    run = shop.workflow(step("a", "main"))
    assert run["status"] == "failed"
    assert "Out of stock" in run["error"]
    assert "could not be analysed" in shop.told(run, "notice")[0]["text"]


def test_a_retry_is_offered_the_tools_that_its_reflection_proposed(shop, planner):
    shop.tool("main", refuse())
    shop.tool("other")
    shop.tool("spare")
    advice = reflection("tool_error", "retry_with_tool") | {"alternative_solutions": ["Use spare."]}
    planner.says(
        plan=plan(step("a", "main")), reflect=advice, correct=[call("other", "x"), call("spare", "x")]
    )
    assert (shop.task()["status"], shop.texts("other"), shop.texts("spare")) == ("succeeded", [], ["x"])


def test_corrected_code_keeps_its_references_when_it_runs_and_when_it_is_saved(site, shop, planner):
    shop.tool("order", {"amounts": ["1.5", "2"]})
    shop.names.append("run_python")
    args = {"code": "sum(x)", "inputs": {"x": "{{ steps.a.amounts }}"}}
    mended = args | {"code": "sum([float(each) for each in x])"}
    planner.says(
        plan=plan(step("a", "order"), {"id": "b", "tool": "run_python", "args": args}),
        reflect=reflection("parameter_error", "retry_with_params"),
        correct={"call": {"tool": "run_python", "args": mended}},
    )
    run = shop.task()
    assert run["result"]["steps"]["b"] == 3.5
    assert site.post(f"tasks/{run['id']}/workflow", slug="sum")["steps"][1]["args"] == mended
