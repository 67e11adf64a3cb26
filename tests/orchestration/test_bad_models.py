"""However the model behaves, the run ends, and its status is honest."""

import itertools

import pytest

from tests.orchestration.support import call, only, plan, reflection, refuse, rethink, step
from tests.support.scripted import Answer

RETRY = reflection("parameter_error", "retry_with_params")


def fresh_words():
    return ("".join(letters) for letters in itertools.permutations("abcdefg"))


def never_gives_up(planner):
    words = fresh_words()
    planner.says(
        plan=lambda request: plan(step("a", "main", next(words))),
        reflect=RETRY,
        correct=lambda request: call("main", next(words)),
        rethink=rethink(True),
    )


def test_a_model_that_never_gives_up_is_stopped_by_the_same_error(shop, planner):
    shop.tool("main", lambda request: refuse(f"Unknown item {request.body['text']}"))
    never_gives_up(planner)
    run = shop.task()
    assert (run["status"], len(shop.texts("main"))) == ("failed", 3)
    assert "The same error came 3 times" in run["error"]
    second = shop.told(run, "reflection")[1]
    assert (second["suggested_action"], second["action"], second["repeat"]) == (
        "retry_with_params",
        "replan",
        True,
    )
    assert second["analysis"].startswith("Repeat")
    assert planner.requests["reflect"][1].schema["properties"]["suggested_action"]["enum"] == [
        "replan",
        "stop",
    ]


def test_a_model_that_never_gives_up_is_stopped_by_rounds_without_gain(shop, planner):
    errors = fresh_words()
    shop.tool("main", lambda request: refuse(f"x{next(errors)}"))
    never_gives_up(planner)
    run = shop.task(settings={"enable_step_level_reflection": False})
    assert (run["status"], run["result"]["rounds"]) == ("failed", 6)
    assert "5 rounds brought no gain" in run["error"]


def test_endless_retries_with_ever_new_errors_meet_the_budget_and_the_clock(site, shop, planner):
    errors = fresh_words()
    shop.tool("main", lambda request: refuse(f"x{next(errors)}"))
    never_gives_up(planner)
    assert site.wait(shop.start(budget={"tokens": 3000}), "paused")["reason"] == "budget"
    assert "ran out of time" in shop.task(settings={"task_timeout_secs": 0.7})["error"]


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        (plan(step("a", "mian")), "there is no tool 'mian'; did you mean 'main'?"),
        (plan(step("a", "main", "x", "b"), step("b", "main", "{{ steps.a }}")), "cycle"),
        (plan(step("a", "main", "{{ steps.z.text }}")), "there is no step 'z'"),
        (plan(step("a", "main", ["x"])), "is not of type 'string'"),
        ("First I would call main, and then report back.", "no complete JSON"),
        ({"steps": [7]}, "expected keys and values"),
    ],
)
def test_a_bad_plan_is_sent_back_and_nothing_runs_if_it_stays_bad(shop, planner, bad, complaint):
    shop.tool("main")
    planner.says(plan=bad)
    run = shop.task()
    assert (run["status"], shop.texts("main"), planner.asked) == ("failed", [], ["plan"] * 3)
    assert complaint in planner.prompt("plan")
    assert complaint in run["error"]


def test_a_plan_that_is_repaired_runs(shop, planner):
    shop.tool("main")
    planner.says(plan=[plan(step("a", "mian")), plan(step("a", "main"))])
    assert shop.task()["status"] == "succeeded"


def test_a_plan_with_no_steps_is_not_a_success(shop, planner):
    shop.tool("main")
    planner.says(plan=plan())
    assert shop.task()["error"] == "The tools offer no way to do this."


@pytest.mark.parametrize(
    ("action", "correction", "complaint"),
    [
        ("retry_with_tool", call("magic", "x"), "must be one of: spare"),
        ("retry_with_params", call("main", "a"), "failed already"),
    ],
)
def test_a_retry_may_not_invent_a_tool_or_repeat_the_call(shop, planner, action, correction, complaint):
    shop.tool("main", refuse())
    shop.tool("spare")
    planner.says(plan=plan(step("a", "main")), reflect=reflection("tool_error", action), correct=correction)
    run = shop.task()
    assert (run["status"], shop.texts("main")) == ("failed", ["a"])
    assert complaint in shop.told(run, "reflection")[0]["overruled"]


def test_a_plan_that_failed_is_refused_under_new_ids(shop, planner):
    shop.tool("main", refuse())
    planner.says(plan=[plan(step("a", "main", "x")), plan(step("b", "main", "x"))], rethink=rethink(True))
    run = shop.task(settings={"enable_step_level_reflection": False})
    assert (run["status"], shop.texts("main")) == ("failed", ["x"])
    assert "failed already" in run["error"]


def test_a_failed_call_is_refused_when_it_comes_back_behind_a_reference(shop, planner):
    shop.tool("main", refuse())
    shop.tool("echo")
    planner.says(
        plan=[
            plan(step("a", "main", "x")),
            plan(step("b", "echo", "x"), step("c", "main", "{{ steps.b.text }}")),
        ],
        rethink=[rethink(True), rethink(False)],
    )
    run = shop.task(settings={"enable_step_level_reflection": False})
    assert (run["status"], shop.texts("main")) == ("failed", ["x"])
    assert "Refused: this very call has failed before" in run["error"]


@pytest.mark.parametrize(
    ("idempotent", "status", "calls"), [(True, "succeeded", ["x", "x"]), (False, "failed", ["x"])]
)
def test_only_a_safe_call_is_repeated_after_a_step_that_was_missing(shop, planner, idempotent, status, calls):
    shop.tool("sign_in")
    shop.tool("main", lambda request: {} if shop.texts("sign_in") else refuse("Sign in first."), idempotent)
    planner.says(
        plan=[plan(step("a", "main", "x")), plan(step("b", "sign_in"), step("c", "main", "x", "b"))],
        rethink=[rethink(True), rethink(False)],
    )
    run = shop.task(settings={"enable_step_level_reflection": False})
    assert (run["status"], shop.texts("main")) == (status, calls)


def test_a_finished_step_under_a_new_id_is_no_reason_to_repeat_a_call(shop, planner):
    shop.tool("sign_in")
    shop.tool("main", refuse())
    planner.says(
        plan=[
            plan(step(first, "sign_in", "s"), step(then, "main", "x", first)) for first, then in ("ab", "cd")
        ],
        rethink=rethink(True),
    )
    run = shop.task(settings={"enable_step_level_reflection": False})
    assert (run["status"], shop.texts("main")) == ("failed", ["x"])


def test_a_reflection_in_prose_is_asked_for_again_and_then_read(shop, planner):
    shop.tool("main", only("right"))
    planner.says(
        plan=plan(step("a", "main")),
        reflect="The text was wrong. That is a parameter error.",
        correct=call("main", "right"),
        answer="It is done.",
    )
    run = shop.task()
    assert (run["status"], run["result"]["answer"]) == ("succeeded", "It is done.")
    assert shop.told(run, "reflection")[0]["root_cause"] == "The text was wrong"


def test_a_model_that_only_chatters_cannot_turn_a_failure_into_success(shop, planner):
    shop.tool("main", refuse())
    planner.says(**dict.fromkeys(["reflect", "evaluate", "rethink"], "All went well!"))
    assert shop.workflow(step("a", "main"))["status"] == "failed"


def test_a_perfect_score_does_not_hide_a_failed_step(shop, planner):
    shop.tool("main", refuse())
    planner.says(evaluate={"completeness": 100, "correctness": 100, "efficiency": 100})
    run = shop.workflow(step("a", "main"), settings={"enable_step_level_reflection": False})
    assert (run["status"], shop.told(run, "evaluation")[0]["passed"]) == ("failed", False)


def test_a_plan_that_was_cut_off_is_not_run(shop, planner):
    shop.tool("main")
    planner.says(plan=Answer(plan(step("a", "main")), finish="length"))
    assert (shop.task()["status"], shop.texts("main")) == ("failed", [])
