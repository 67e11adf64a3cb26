"""A tool that is not idempotent is never called twice unless a person says so."""

import threading

import pytest

from tests.orchestration.support import Shop, call, only, plan, reflection, refuse, rethink, step
from tests.support.scripted import Answer
from tests.support.waiting import eventually

NO_STEP_REFLECTION = {"enable_step_level_reflection": False}


def answer(site, run_id, decision, **more):
    site.post(f"runs/{run_id}/answer", question=site.question(run_id)["id"], decision=decision, **more)
    return site.wait(run_id)


def test_after_a_kill_in_mid_call_a_person_retries_supplies_or_fails_it(deployment, service):
    shop, released = Shop(deployment, service), threading.Event()
    shop.tool("look")
    shop.tool("charge", Answer({"receipt": "second"}, hold=released), idempotent=False)
    steps = [
        step("a", "look"),
        step("b", "charge", "{{ inputs.who }}", "a"),
        step("c", "look", "{{ steps.b.receipt }}"),
    ]
    deployment.load({"workflows": [{"slug": "pay", "inputs": {"who": {}}, "steps": steps}]})
    runs = {
        who: deployment.post("tasks", workflow="pay", inputs={"who": who})["id"]
        for who in ("retry", "succeeded", "fail")
    }
    eventually(lambda: len(shop.texts("charge")) == 3)

    deployment.kill()
    released.set()
    deployment.start()

    for run_id in runs.values():
        assert [each["kind"] for each in deployment.wait(run_id, "waiting")["waiting_for"]] == [
            "unknown_outcome"
        ]
    assert len(shop.texts("charge")) == 3
    ended = {who: answer(deployment, id, who, result={"receipt": "by hand"}) for who, id in runs.items()}
    assert ended["retry"]["result"]["steps"]["c"] == {"text": "second"}
    assert ended["succeeded"]["result"]["steps"]["c"] == {"text": "by hand"}
    assert ended["fail"]["status"] == "failed"
    assert sorted(shop.texts("charge")) == ["fail", "retry", "retry", "succeeded"]
    assert shop.texts("look").count("a") == 3


@pytest.mark.parametrize(
    "reply", [Answer(hold=threading.Event()), refuse(status=502)], ids=["time-out", "5xx"]
)
def test_an_unknown_outcome_goes_to_a_person_and_never_to_the_model(site, shop, planner, settings, reply):
    settings.REPERTORY_TOOL_SECONDS = 1
    shop.tool("charge", reply, idempotent=False)
    run_id = shop.start_workflow(step("a", "charge"))
    assert site.question(run_id)["kind"] == "unknown_outcome"
    assert answer(site, run_id, "fail")["status"] == "failed"
    assert (planner.asked, shop.texts("charge")) == ([], ["a"])


def replans_with(shop, planner, *steps):
    shop.tool("charge", idempotent=False)
    shop.tool("ship", only("right"))
    first = plan(step("a", "charge", "10"), step("b", "ship", "wrong", "a"))
    planner.says(plan=[first, plan(*steps)], rethink=rethink(True))
    return shop.start(settings=NO_STEP_REFLECTION)


def test_a_replan_that_repeats_a_finished_call_gets_its_old_result(site, shop, planner):
    run = site.wait(replans_with(shop, planner, step("x", "charge", "10"), step("y", "ship", "right", "x")))
    assert (run["result"]["steps"]["x"], shop.texts("charge")) == ({"text": "10"}, ["10"])


@pytest.mark.parametrize(("decision", "charges"), [("reject", ["10"]), ("approve", ["10", "10.00"])])
def test_a_replan_that_calls_it_again_in_other_words_must_ask(site, shop, planner, decision, charges):
    run_id = replans_with(shop, planner, step("x", "charge", "10.00"), step("y", "ship", "right", "x"))
    assert "has already been called" in site.question(run_id)["prompt"]
    answer(site, run_id, decision)
    assert shop.texts("charge") == charges


def test_a_call_that_was_plainly_refused_may_be_corrected_without_asking(shop, planner):
    shop.tool("charge", only("right"), idempotent=False)
    planner.says(reflect=reflection("parameter_error", "retry_with_params"), correct=call("charge", "right"))
    assert shop.workflow(step("a", "charge"))["status"] == "succeeded"


def test_a_child_run_that_failed_halfway_is_not_started_again_without_asking(site, shop, planner):
    shop.tool("charge", idempotent=False)
    shop.tool("ship", refuse())
    inner = {
        "slug": "order",
        "inputs": {"text": {}},
        "steps": [step("a", "charge"), step("b", "ship", "x", "a")],
        "settings": NO_STEP_REFLECTION,
    }
    site.load({"workflows": [inner], "tools": [{"name": "order", "workflow": "order"}]})
    planner.says(reflect=reflection("parameter_error", "retry_with_params"), correct=call("order", "again"))
    assert answer(site, shop.start_workflow(step("a", "order")), "reject")["status"] == "failed"
    assert shop.texts("charge") == ["a"]


def test_a_replan_waits_for_the_calls_in_flight_and_keeps_their_results(site, shop, planner):
    released = threading.Event()
    shop.tool("charge", Answer({"paid": True}, hold=released), idempotent=False)
    shop.tool("ship", only("right"))
    planner.says(
        plan=[
            plan(step("a", "charge"), step("b", "ship")),
            plan(step("a", "charge"), step("c", "ship", "right")),
        ],
        reflect=reflection("decomposition_error", "replan"),
        rethink=rethink(True),
    )
    run_id = shop.start()
    eventually(lambda: site.events(run_id, "reflection"))
    released.set()
    assert (site.wait(run_id)["result"]["steps"]["a"], shop.texts("charge")) == ({"paid": True}, ["a"])


def test_the_model_is_not_asked_for_a_way_round_a_rejected_call(site, shop, planner):
    shop.tool("charge", idempotent=False, approval=True)
    run = answer(site, shop.start_workflow(step("a", "charge")), "reject", text="Too much.")
    assert (run["status"], planner.asked, shop.texts("charge")) == ("failed", [], [])
    assert "Too much." in run["error"]


def test_a_model_that_plans_the_same_change_twice_must_ask(site, shop, planner):
    shop.tool("charge", idempotent=False)
    planner.says(plan=plan(step("a", "charge", "10"), step("b", "charge", "10", "a")))
    answer(site, shop.start(), "reject")
    assert shop.texts("charge") == ["10"]


def test_it_worked_needs_the_result_that_later_steps_read(site, shop):
    shop.tool("charge", refuse(status=502), idempotent=False)
    shop.tool("mail")
    run_id = shop.start_workflow(step("a", "charge"), step("b", "mail", "{{ steps.a.receipt }}"))
    question = site.question(run_id)
    assert "later steps need result.receipt" in question["prompt"]

    for result in (None, "", {}, '{"receipt": 7', {"reciept": 7}):
        body = {"question": question["id"], "decision": "succeeded", "result": result}
        reply = site.api.post(f"runs/{run_id}/answer", json=body)
        assert (reply.status_code, reply.json()["error"]["message"][:16]) == (400, "Later steps need")

    answer(site, run_id, "succeeded", result={"receipt": "R7"})
    assert shop.texts("mail") == ["R7"]


def test_it_worked_needs_no_result_that_nothing_reads(site, shop):
    shop.tool("charge", refuse(status=502), idempotent=False)
    shop.tool("mail")
    run_id = shop.start_workflow(step("a", "charge"), step("b", "mail", "done", "a"))
    assert answer(site, run_id, "succeeded")["status"] == "succeeded"
