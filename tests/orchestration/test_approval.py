import pytest

from orchestration.models import Plan
from tests.orchestration.support import plan, step, tell_the_story


@pytest.fixture
def proposed(site, shop):
    shop.tool("main")
    site.api.patch("task-settings", json={"approve_plan": True})
    run_id = shop.start_workflow(step("a", "main"))
    site.wait(run_id, "waiting")
    return run_id


def decide(site, run_id, decision):
    site.post(f"runs/{run_id}/answer", question=site.question(run_id)["id"], decision=decision)
    return site.wait(run_id)


def test_a_rejected_plan_runs_nothing(site, shop, proposed):
    assert (decide(site, proposed, "reject")["error"], shop.texts("main")) == ("The plan was rejected.", [])


def test_an_edited_plan_is_checked_and_is_the_one_that_runs(site, shop, proposed):
    address = f"tasks/{proposed}/plans/1"
    assert "cycle" in site.api.put(address, json=plan(step("a", "main", "x", "a"))).json()["error"]["message"]
    site.api.put(address, json=plan(step("a", "main", "new"), step("b", "main", "{{ steps.a.text }}!")))
    assert '"new"' in site.question(proposed)["prompt"]
    assert (decide(site, proposed, "approve")["status"], shop.texts("main")) == ("succeeded", ["new", "new!"])
    assert site.api.put(address, json=plan(step("a", "main"))).status_code == 409


def test_only_an_operator_edits_a_plan_or_waives_its_approval(site, proposed):
    runner = site.scoped("read", "run")
    assert runner.put(f"tasks/{proposed}/plans/1", json=plan(step("a", "main"))).status_code == 403
    assert (
        runner.post("tasks", json={"workflow": "job", "settings": {"approve_plan": False}}).status_code == 403
    )
    waived = site.post("tasks", workflow="job", settings={"approve_plan": False})
    assert site.wait(waived["id"])["status"] == "succeeded"


def test_a_task_is_hidden_from_a_key_that_neither_started_it_nor_reads_all(site, proposed):
    runner = site.scoped("run")
    assert {runner.get(f"tasks/{proposed}{rest}").status_code for rest in ("", "/history", "/plans/1")} == {
        404
    }


def test_a_plan_is_editable_in_admin_until_it_starts(site, shop, proposed):
    owner, address = site.visitor(), f"/admin/orchestration/plan/{Plan.objects.get().id}/change/"
    assert "there is no tool" in owner.post(address, data={"written": "- {id: a, tool: nope}"}).text
    assert (
        owner.post(address, data={"written": "- {id: a, tool: main, args: {text: edited}}"}).status_code
        == 302
    )
    decide(site, proposed, "approve")
    assert shop.texts("main") == ["edited"]
    assert owner.post(address, data={"written": "- {id: a, tool: main}"}).status_code == 403


def test_a_workflow_written_in_admin_is_checked_like_one_in_a_bundle(site):
    owner, address = site.visitor(), "/admin/orchestration/workflow/add/"
    form = {"slug": "sum", "steps": "- {id: 1, tool: calculate, args: {expression: 1+1}}"}
    assert "did you mean" in owner.post(address, data=form | {"steps": "- {id: a, tool: calculat}"}).text
    assert owner.post(address, data=form).status_code == 302
    assert site.wait(site.post("tasks", workflow="sum")["id"])["result"]["steps"] == {"1": 2}


def test_the_settings_are_edited_in_admin(site):
    owner, before = site.visitor(), site.get("task-settings")
    form = {name: value for name, value in before.items() if value is not False} | {"success_threshold": 60}
    owner.post(owner.get("/admin/orchestration/tasksettings/").headers["location"], data=form)
    assert site.get("task-settings") == before | {"success_threshold": 60}


def test_every_record_has_a_searchable_list_and_a_page(site, shop, planner):
    from django.apps import apps

    tell_the_story(shop, planner)
    site.examples()
    viewer = site.visitor("Viewers")
    for name in ("task", "plan", "step", "evaluation", "reflection", "lesson", "scene", "workflow"):
        row, address = apps.get_model("orchestration", name).objects.first(), f"/admin/orchestration/{name}/"
        assert f"{address}{row.pk}/change/" in viewer.get(address).text
        assert f"{address}{row.pk}/change/" not in viewer.get(address, params={"q": "zzzz"}).text
        assert viewer.get(f"{address}{row.pk}/change/").status_code == 200


def test_a_plan_that_is_edited_while_the_run_is_paused_shows_and_keeps_the_edit(site, shop, proposed):
    site.post(f"runs/{proposed}/pause")
    site.api.put(f"tasks/{proposed}/plans/1", json=plan(step("a", "main", "edited")))
    assert site.events(proposed, "plan")[-1]["data"]["steps"][0]["args"] == {"text": "edited"}

    site.post(f"runs/{proposed}/resume")
    decide(site, proposed, "approve")
    assert shop.texts("main") == ["edited"]
    assert site.post(f"runs/{proposed}/replay")["differences"] == []
