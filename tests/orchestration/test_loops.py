"""`for_each` and `if`."""

import threading
from collections import Counter

import pytest

from core.runs.models import Run
from tests.orchestration.support import Shop, call, plan, reflection, refuse, rethink, step
from tests.support.waiting import eventually

NO_STEP_REFLECTION = {"enable_step_level_reflection": False}


def loop(id, tool, over="steps.list.ids", text="{{ item }}", **more):
    return step(id, tool, text) | {"for_each": over, **more}


def refusing(*bad):
    return lambda request: refuse("No such id") if request.body["text"] in bad else request.body


def texts(outputs):
    return [output and output["text"] for output in outputs]


@pytest.fixture
def listing(shop):
    shop.tool("list", {"ids": ["a", "b", "c", "d"]})
    return step("list", "list")


def test_a_loop_gives_its_results_in_order_and_a_condition_passes_a_step_over(site, shop, listing):
    last_began = threading.Event()

    def first_is_slow(request):
        (last_began.wait if request.body["text"] == "a" else lambda seconds: None)(20)
        if request.body["text"] == "d":
            last_began.set()
        return request.body

    shop.tool("get", first_is_slow)
    shop.tool("notify")
    run = shop.workflow(
        loop("each", "get"),
        step("many", "notify") | {"if": "len(steps.each) > 10"},
        step("few", "notify") | {"if": "len(steps.each) <= 10"},
        step("then", "notify", "[{{ steps.many.deep.key }}]"),
        loop("none", "get", "steps.many.rows"),
        loop("some", "get", **{"if": "item > 'b'"}),
        listing,
    )

    outputs = run["result"]["steps"]
    assert (run["status"], run["result"]["not_achieved"]) == ("succeeded", [])
    assert (texts(outputs["each"]), outputs["many"], outputs["none"]) == (["a", "b", "c", "d"], None, [])
    assert texts(outputs["some"]) == [None, None, "c", "d"]
    assert sorted(shop.texts("notify")) == ["[]", "few"]
    rows = {row["id"]: row for row in site.get(f"tasks/{run['id']}/plans/1")["steps"]}
    assert (rows["each"]["items_done"], rows["each"]["items_total"], rows["each"]["after"]) == (
        4,
        4,
        ["list"],
    )
    assert (rows["many"]["status"], rows["many"]["if"]) == ("passed_over", "len(steps.each) > 10")
    assert site.post(f"runs/{run['id']}/replay")["differences"] == []


@pytest.mark.parametrize(("given", "expected"), [({}, 8), ({"concurrency": 2}, 2)])
def test_items_run_side_by_side_and_no_more_than_the_concurrency(shop, given, expected):
    together = threading.Barrier(expected, timeout=20)
    under_way = []

    def meet(request):
        under_way.append(1)
        count = len(under_way)
        together.wait()
        under_way.pop()
        return {"count": count}

    shop.tool("meet", meet)
    run = shop.workflow(loop("each", "meet", list(range(16)), **given))
    assert max(each["count"] for each in run["result"]["steps"]["each"]) == expected


@pytest.mark.parametrize(
    ("over", "cause"),
    [
        ("steps.list.idz", "steps.list has no key 'idz'; its keys are: ids"),
        ("[x for x in [steps.list] if x.idss == 1]", "no key 'idss'"),
        ("[x for x in steps.list.idz]", "no key 'idz'"),
        ("steps.list", "is a map, not a list; its keys are: ids"),
        ("steps.list.ids[0]", "is the text 'a', not a list"),
        ("[1] * 1001", "1,001 items, and the limit is 1,000"),
    ],
)
def test_a_loop_over_what_is_no_list_fails_and_calls_nothing(shop, listing, over, cause):
    shop.tool("get")
    assert cause in shop.workflow(listing, loop("each", "get", over))["error"]
    assert shop.texts("get") == []


def test_a_condition_that_cannot_be_worked_out_fails_and_a_missing_key_is_noted(shop):
    shop.tool("order", {"total": "1,200"})
    shop.tool("pay", idempotent=False)
    run = shop.workflow(
        step("a", "order"),
        step("b", "pay") | {"if": "not steps.a.total > 100"},
        step("c", "pay") | {"if": "steps.a.urgent and steps.a.urgent > 1"},
        step("d", "pay") | {"if": "not steps.a.amount > 100"},
        step("e", "pay") | {"if": "steps.a.totl != 'x'"},
    )
    assert ("'1,200' is not a plain number" in run["error"], shop.texts("pay")) == (True, [])
    assert "no key 'amount'" in run["error"] and "no key 'totl'" in run["error"]
    assert "no key 'urgent'" in shop.told(run, "notice")[0]["text"]


def test_a_failed_item_fails_the_step_once_the_others_are_done(shop, listing):
    shop.tool("get", refusing("b"))
    run = shop.workflow(listing, loop("each", "get", concurrency=1), step("then", "get", "x", "each"))
    assert '1 of 4 items failed, and 3 are done. Item 2 {"text":"b"}: HTTP 400' in run["error"]
    assert shop.texts("get") == ["a", "b", "c", "d"]


def test_a_failed_item_is_reflected_on_and_retried_alone(site, shop, planner, listing):
    shop.tool("get", refusing("b"), idempotent=False)
    planner.says(reflect=reflection("parameter_error", "retry_with_params"), correct=call("get", "B"))
    run = shop.workflow(listing, loop("each", "get"))
    assert texts(run["result"]["steps"]["each"]) == ["a", "B", "c", "d"]
    assert (sorted(shop.texts("get")), planner.asked) == (["B", "a", "b", "c", "d"], ["reflect", "correct"])
    assert shop.told(run, "reflection")[0]["item"] == 1
    assert site.post(f"runs/{run['id']}/replay")["differences"] == []


def test_a_correction_that_repeats_another_items_change_must_ask(site, shop, planner, listing):
    shop.tool("pay", refusing("a"), idempotent=False)
    planner.says(reflect=reflection("parameter_error", "retry_with_params"), correct=call("pay", "c"))
    run_id = shop.start_workflow(listing, loop("each", "pay", concurrency=1))
    assert "has already been called" in site.question(run_id)["prompt"]
    assert shop.texts("pay") == ["a", "c", "b"]


def test_items_that_all_fail_alike_are_not_all_reflected_on(shop, planner):
    shop.tool("get", refuse("The service has closed"))
    planner.says(reflect=reflection("external_error", "stop"))
    run = shop.workflow(loop("each", "get", list(range(40)), concurrency=2))
    assert "40 of 40 items failed" in run["error"]
    assert planner.asked.count("reflect") <= 4
    assert len(Run.objects.get(id=run["id"]).state["failures"]) <= 11


def test_a_new_plan_calls_no_finished_item_again(shop, planner, listing):
    shop.tool("open")
    shop.tool("get", lambda request: request.body if shop.texts("open") else refusing("c")(request))
    planner.says(
        plan=[plan(listing, loop("each", "get")), plan(step("o", "open"), loop("again", "get", after=["o"]))],
        rethink=rethink(True),
    )
    run = shop.task(settings=NO_STEP_REFLECTION)
    assert texts(run["result"]["steps"]["again"]) == ["a", "b", "c", "d"]
    assert sorted(shop.texts("get")) == ["a", "b", "c", "c", "d"]


def test_a_planners_wrong_guesses_at_a_list_are_mended_with_one_inference(site, shop, planner):
    shop.tool("list", {"count": 3, "data": [{"key": name} for name in "abc"]})
    shop.tool("get")
    guess = loop("each", "get", "{{ steps.list.customers }}", "{{ item.id }}")
    planner.says(plan=plan(step("list", "list"), guess), other={"text": "a"})
    run = shop.task()
    assert (sorted(shop.texts("get")), planner.asked) == (["a", "b", "c"], ["plan", "other", "answer"])
    saved = site.post(f"tasks/{run['id']}/workflow", slug="all")["steps"][1]
    assert (saved["for_each"], saved["args"]) == ("steps.list.data", {"text": "{{ item.key }}"})


def test_a_planners_condition_on_a_key_that_is_not_there_is_no_silent_no(shop, planner, listing):
    shop.tool("notify")
    planner.says(plan=plan(listing, step("warn", "notify") | {"if": "steps.list.count > 2"}))
    assert "no key 'count'; its keys are: ids" in shop.task()["error"]


def test_a_loop_of_200_that_is_killed_half_way_calls_no_finished_item_again(embedded, service):
    shop = Shop(embedded, service)
    released = threading.Event()
    shop.tool("get", lambda request: (int(request.body["text"]) < 100 or released.wait(60)) and request.body)
    run_id = shop.start_workflow(loop("each", "get", list(range(200))))
    eventually(lambda: len(shop.texts("get")) == 108, seconds=90)

    embedded.kill()
    released.set()
    embedded.start()

    assert texts(embedded.wait(run_id, seconds=120)["result"]["steps"]["each"]) == list(map(str, range(200)))
    again = [text for text, count in Counter(shop.texts("get")).items() if count > 1]
    assert sorted(again) == [str(number) for number in range(100, 108)]  # those that were in flight
