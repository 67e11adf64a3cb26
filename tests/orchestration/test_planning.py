import pytest

from core.runs.models import Run
from tests.orchestration.support import TEXT, plan, reflection, refuse, rethink, step
from tests.support.waiting import eventually

TOPICS = "weather invoice parcel recipe flight museum guitar pension volcano chess dentist tractor".split()


@pytest.fixture
def many(site, shop, service, planner):
    url = service.on("/any", {})
    tools = [
        {"name": topic, "description": f"Look up a {topic}", "parameters": TEXT, "http": {"url": url}}
        for topic in TOPICS
    ]
    site.load({"tools": tools, "scenes": [
        {"slug": "travel", "keywords": ["旅行"], "planning": "Pack light.", "reflection": "Mind the gap."},
        {"slug": "general", "planning": "Be brief."},
    ]})  # fmt: skip
    shop.names = TOPICS
    planner.says(
        select={"task_type": "general", "scores": {"tractor": 70, "chess": 69, "magic": 100}},
        plan=plan(step("a", "tractor")),
    )


def test_many_tools_are_shortlisted_and_scored_before_planning(shop, planner, many):
    run = shop.task("Find a tractor for the chess club")
    selection = shop.told(run, "selection")[0]
    assert (len(selection["shortlist"]), selection["tools"], run["status"]) == (10, ["tractor"], "succeeded")
    assert "chess(" not in planner.prompt("plan")
    assert "Be brief." in planner.prompt("plan")


@pytest.mark.parametrize("settings", [{"enable_two_stage_planning": False}, {"two_stage_tool_threshold": 12}])
def test_otherwise_the_planner_sees_every_tool(shop, planner, many, settings):
    shop.task(settings=settings)
    assert planner.asked == ["plan", "answer"]
    assert all(f"{topic}(" in planner.prompt("plan") for topic in TOPICS)


def test_a_selection_that_cannot_be_read_leaves_the_whole_shortlist(shop, planner, many):
    planner.says(select="They all look fine.")
    assert len(shop.told(shop.task("Find a tractor"), "selection")[0]["tools"]) == 10


def test_a_declared_intent_overrides_the_model_and_its_scene_guides_both_stages(shop, service, planner, many):
    service.on("/any", refuse())
    planner.says(reflect=reflection("external_error", "stop"))
    selection = shop.told(shop.task("意图: 周末旅行, 用户输入: find a tractor"), "selection")[0]
    assert (selection["task_type"], selection["scene"]) == ("周末旅行", "travel")
    assert "Pack light." in planner.prompt("plan")
    assert "Mind the gap." in planner.prompt("reflect")


def test_a_saved_workflow_that_fits_is_named_and_run(site, shop, planner, many):
    site.load(
        {"workflows": [{"slug": "farm", "description": "Plough a field", "steps": [step("a", "tractor")]}]}
    )
    planner.says(select={"scores": {"workflow_farm": 95}}, plan=plan({"id": "w", "tool": "workflow_farm"}))
    run = shop.task("Plough the north field")
    assert shop.told(run, "selection")[0]["workflow"] == "farm"
    assert run["result"]["steps"]["w"]["steps"] == {"a": {}}
    site.post(f"tasks/{run['id']}/workflow", slug="north")
    assert site.wait(site.post("tasks", workflow="north")["id"])["status"] == "succeeded"


@pytest.mark.parametrize("terms", [{"settings": {"enable_builtin_workflows": False}}, {"tools": TOPICS[:-1]}])
def test_a_workflow_is_not_offered_if_switched_off_or_beyond_the_tasks_tools(
    site, shop, planner, many, terms
):
    site.load(
        {"workflows": [{"slug": "farm", "description": "Plough a field", "steps": [step("a", "tractor")]}]}
    )
    shop.task("Plough the north field", **terms)
    assert "workflow_farm" not in planner.prompt("select")


def test_an_argument_is_inferred_from_earlier_outputs_when_its_step_starts(shop, planner):
    shop.tool("list", {"cities": ["Oslo", "Lima"]})
    shop.tool("visit")
    planner.says(plan=plan(step("a", "list"), step("b", "visit", "?")), other={"text": "Lima"})
    assert (shop.task()["status"], shop.texts("visit")) == ("succeeded", ["Lima"])
    assert '["Oslo","Lima"]' in planner.prompt("other")


def test_a_wrong_guess_at_an_output_is_inferred_once_and_saved_as_a_reference(site, shop, planner):
    shop.tool("find", {"home": {"town": "Lima"}})
    shop.tool("visit")
    planner.says(
        plan=plan(step("a", "find", "Ann"), step("b", "visit", "{{ steps.a.city }}")), other={"text": "Lima"}
    )
    saved = site.post(f"tasks/{shop.task()['id']}/workflow", slug="trip", inputs={"who": "a.text"})
    assert [each["args"]["text"] for each in saved["steps"]] == [
        "{{ inputs.who }}",
        "{{ steps.a.home.town }}",
    ]
    again = site.wait(site.post("tasks", workflow="trip", inputs={"who": "Bo"})["id"])
    assert (again["usage"]["llm_calls"], shop.texts("find"), shop.texts("visit")) == (
        0,
        ["Ann", "Bo"],
        ["Lima"] * 2,
    )


def test_only_a_task_that_succeeded_is_saved_and_never_over_another_workflow(site, shop):
    shop.tool("good")
    shop.tool("bad", refuse())
    for tool, slug in [("bad", "new"), ("good", "job")]:
        run = shop.workflow(step("a", tool))
        assert site.api.post(f"tasks/{run['id']}/workflow", json={"slug": slug}).status_code == 409


def test_context_is_shown_to_the_planner_and_can_be_referred_to(shop, planner):
    shop.tool("visit")
    planner.says(plan=plan(step("a", "visit", "{{ inputs.city }}")))
    shop.task(context={"city": "Lima"})
    assert ('{"city":"Lima"}' in planner.prompt("plan"), shop.texts("visit")) == (True, ["Lima"])


def test_lessons_are_kept_once_editable_and_recalled_for_similar_tasks(site, shop, planner):
    shop.tool("publish", refuse())
    planner.says(
        plan=plan(step("a", "publish")), reflect=reflection("external_error", "stop"), rethink=rethink(False)
    )
    shop.task("Publish the weekly sales report")
    shop.task("Water my tomatoes")
    assert "Draft before" not in planner.prompt("plan")
    (lesson,) = site.get("lessons")["results"]
    site.api.patch(f"lessons/{lesson['id']}", json={"text": "Ask the editor."})
    shop.task("Publish the monthly sales report")
    assert "Ask the editor." in planner.prompt("plan")


def test_a_huge_output_is_fitted_to_a_small_context(site, shop, planner):
    site.api.patch(f"models/{site.get('models')['results'][0]['id']}", json={"context_tokens": 2048})
    shop.tool("big", {"log": "word " * 100_000, "job": "J-7"})
    shop.tool("bad", refuse())
    planner.says(reflect=reflection("server_error", "stop"))
    shop.workflow(step("a", "big"), step("b", "bad", "x", "a"))
    assert len(planner.prompt("reflect")) < 2048 * 3
    assert 'Key fields: {"job":"J-7"}' in planner.prompt("reflect")


def test_a_task_pauses_at_its_budget_and_goes_on_with_more(site, shop, planner):
    shop.tool("main")
    planner.says(plan=plan(step("a", "main")))
    run_id = shop.start(budget={"tokens": 50})
    site.wait(run_id, "paused")
    site.post(f"runs/{run_id}/resume", budget={"tokens": 10_000})
    assert (site.wait(run_id)["status"], planner.asked, shop.texts("main")) == (
        "succeeded",
        ["plan", "answer"],
        ["a"],
    )


def test_the_model_summarises_and_extracts_as_a_tool(shop, planner):
    planner.says(other=["Ann owes 12.", {"owed": 12, "extra": 1}])
    run = shop.workflow(
        step("a", "summarise", "A long letter"),
        {"id": "b", "tool": "extract", "args": {"text": "{{ steps.a }}", "fields": ["owed", "due"]}},
    )
    assert run["result"]["steps"] == {"a": "Ann owes 12.", "b": {"owed": 12, "due": None}}


def test_without_a_model_those_tools_say_that_they_need_one(shop):
    assert "needs a model" in shop.workflow(step("a", "summarise"))["error"]


@pytest.mark.live
def test_a_real_model_plans_and_answers(site, live_model):
    task = site.post("tasks", description="What is 1234 times 17?", tools=["calculate", "days_between"])
    assert 20978 in site.wait(task["id"], seconds=170)["result"]["steps"].values()


def test_without_embeddings_the_model_scores_every_tool(site, shop, service, planner):
    url = service.on("/any", {})
    tools = [
        {"name": f"tool{n}", "description": f"Find money owed {n}", "http": {"url": url}} for n in range(250)
    ]
    site.load(
        {"tools": [*tools, {"name": "ledger", "description": "Lists unpaid bills", "http": {"url": url}}]}
    )
    shop.names = [*(tool["name"] for tool in tools), "ledger"]
    planner.says(
        select=lambda request: {"scores": {"ledger": 95} if "- ledger:" in request.prompt else {}},
        plan=plan({"id": "a", "tool": "ledger"}),
    )
    run = shop.task("Find the money that is owed")
    selection = shop.told(run, "selection")[0]
    assert (run["status"], selection["tools"], len(selection["shortlist"])) == ("succeeded", ["ledger"], 10)


def test_a_planner_may_plan_as_far_as_it_sees_and_that_is_no_failure(site, shop, planner):
    shop.tool("look", {"town": "Lima"})
    shop.tool("write", idempotent=False)
    planner.says(
        plan=[
            plan(step("a", "look"), step("b", "write", "begun")) | {"more": True},
            plan(step("c", "write", "{{ steps.a.town }}")) | {"more": True},
            plan(),
        ]
    )
    run = shop.task()
    assert (run["status"], shop.texts("write")) == ("succeeded", ["begun", "Lima"])
    assert planner.asked == ["plan", "plan", "plan", "answer"]
    assert '{"town":"Lima"}' in planner.prompt("plan", 1)
    assert site.get(f"tasks/{run['id']}/history")["replans"] == 0


def test_a_planner_that_always_wants_more_is_stopped(shop, planner):
    shop.tool("look")
    planner.says(plan=lambda request: plan(step(f"s{len(planner.asked)}", "look")) | {"more": True})
    assert shop.task()["result"]["rounds"] == 11


def test_a_large_output_is_shown_as_a_sample_and_inferred_as_a_reference(shop, planner):
    shop.tool("list", {"rows": [{"n": n, "note": "x" * 50} for n in range(2000)]})
    shop.names.append("query_json")
    total = {"id": "b", "tool": "query_json", "args": {"data": "?", "query": "sum([].n)"}}
    planner.says(
        plan=plan(step("a", "list"), total),
        other=[{"data": [{"n": 0}, "… (2,000 items in all)"]}, {"data": "{{ steps.a.rows }}"}],
    )
    assert shop.task()["result"]["steps"]["b"] == 1_999_000
    assert "2,000 items in all" in planner.prompt("other", 0)
    assert len(planner.prompt("other", 0)) < 2500


def test_a_lesson_from_a_customers_conversation_is_recalled_for_nobody_else(site, shop, planner):
    shop.tool("find", refuse())
    planner.says(plan=plan(step("a", "find")), reflect=reflection("external_error", "stop"))
    planner.says(rethink=rethink(False, "ann@example.com has no parcel."))
    look = {"tool": "look", "args": {}, "next": [{"to": "end", "if": "error or result"}]}
    journey = {"slug": "parcel", "examples": ["Find my parcel"], "states": {"look": look}}
    task = {"name": "look", "idempotent": True, "task": {"description": "Find the parcel", "tools": ["find"]}}
    site.load({"tools": [task], "agents": [{"slug": "post", "journeys": [journey]}]})

    ann, bo, stranger = (
        site.post("sessions", agent="post", **who) for who in ({"customer": "ann"}, {"customer": "bo"}, {})
    )

    def planned_for(session):
        before = Run.objects.filter(kind="task", status="failed").count()
        site.post(f"sessions/{session['id']}/messages", text="Find my parcel")
        eventually(lambda: Run.objects.filter(kind="task", status="failed").count() > before)
        site.wait(session["id"], "waiting")
        return planner.prompt("plan")

    planned_for(ann)
    assert [
        "ann@example.com" in planned_for(each)
        for each in (site.post("sessions", agent="post", customer="ann"), bo, stranger)
    ] == [True, False, False]
    shop.task("Find the parcel")
    assert "ann@example.com" not in planner.prompt("plan")


def test_a_planned_step_waits_for_the_variable_that_its_tool_binds_and_never_sees_it(shop, planner):
    shop.tool("sign_in", {"ok": True, "n": 41}, sets={"user": "u{{ result.n + 1 }}"})
    shop.tool("orders", {"count": 2}, bind={"text": "{{ variables.user }}"})
    planner.says(plan=plan(step("a", "sign_in"), step("b", "orders", "someone else")))
    assert (shop.task()["status"], shop.texts("orders")) == ("succeeded", ["u42"])
    assert "u42" not in planner.prompt("answer")


def test_a_replan_may_follow_a_stage_that_planned_nothing(shop, planner):
    shop.tool("look")
    planner.says(
        plan=[plan(step("a", "look")) | {"more": True}, plan(), plan(step("b", "look"))],
        answer=[{"answer": "Not yet.", "achieved": False}, {"answer": "Done.", "achieved": True}],
        rethink=rethink(True),
    )
    assert (shop.task()["status"], shop.texts("look")) == ("succeeded", ["a", "b"])


def test_a_text_that_outgrows_the_context_is_read_in_pieces(site, shop, planner):
    site.api.patch(f"models/{site.get('models')['results'][0]['id']}", json={"context_tokens": 2048})
    filler = "Nothing to see here.\n" * 300
    planner.says(other=lambda request: {"owed": 12 if "12" in request.prompt else None})
    args = {"text": f"{filler}Ann owes 12.\n{filler}", "fields": ["owed"]}
    assert shop.workflow({"id": "a", "tool": "extract", "args": args})["result"]["steps"]["a"] == {"owed": 12}
    planner.asked.clear()
    run = shop.workflow(
        {"id": "a", "tool": "extract", "args": args | {"text": filler * 40}},
        settings={"enable_step_level_reflection": False},
    )
    assert ("The text is too long" in run["error"], "other" in planner.asked) == (True, False)
