import threading

from core.runs.models import Run
from tests.platform.test_inspector import TEAM
from tests.support.scripted import Answer
from tests.support.waiting import eventually


def chain(slow):
    """`outer` runs `inner`, which pays once and then waits on a slow tool."""
    return {
        "tools": [
            {"name": "pay", "http": {"method": "POST", "url": slow.replace("/slow", "/pay")}},
            {"name": "slow", "http": {"url": slow}},
            {"name": "inner", "workflow": "inner"},
        ],
        "workflows": [
            {
                "slug": "inner",
                "steps": [{"id": "pay", "tool": "pay"}, {"id": "slow", "tool": "slow", "after": ["pay"]}],
            },
            {
                "slug": "outer",
                "steps": [{"id": "own", "tool": "pay"}, {"id": "inner", "tool": "inner", "after": ["own"]}],
            },
        ],
    }


def statuses(node):
    return [(node["kind"], node["status"]), *(each for child in node["children"] for each in statuses(child))]


def test_cancelling_a_parent_cancels_its_children_of_every_kind(site, service, provider):
    service.on("/pay", {})
    site.load(chain(service.on("/slow", Answer({}, hold=threading.Event()))))
    site.use_model(provider)
    provider.script = Answer("Never finished", hold=threading.Event())
    steps = [{"id": "a", "tool": "outer"}, {"id": "b", "tool": "poets", "args": {"idea": "Rain"}}]
    tools = [{"name": "outer", "workflow": "outer"}, {"name": "poets", "team": "poets"}]
    site.load({**TEAM, "tools": tools, "workflows": [{"slug": "both", "steps": steps}]})
    run = site.post("tasks", workflow="both", inputs={})["id"]
    eventually(lambda: service.calls("/slow") and provider.requests)
    site.post(f"runs/{run}/cancel")
    expected = [("team", "cancelled"), *[("workflow", "cancelled")] * 3]
    eventually(lambda: sorted(statuses(site.get(f"runs/{run}/tree"))) == expected)


def test_a_crash_in_a_child_loses_nothing_in_the_parent(embedded, service):
    released = threading.Event()
    service.on("/pay", lambda request: {"receipt": len(service.calls("/pay"))})
    embedded.load(chain(service.on("/slow", Answer({"done": True}, hold=released))))
    run = embedded.post("tasks", workflow="outer", inputs={})["id"]
    eventually(lambda: service.calls("/slow"))
    before = embedded.events(run)
    embedded.kill()
    released.set()
    steps = embedded.start().wait(run, "succeeded")["result"]["steps"]
    assert steps["own"] == {"receipt": 1}
    assert steps["inner"]["steps"] == {"pay": {"receipt": 2}, "slow": {"done": True}}
    assert embedded.events(run)[: len(before)] == before and len(service.calls("/pay")) == 2
    assert len(embedded.get(f"runs/{run}/tree")["children"]) == 1
    assert embedded.post(f"runs/{run}/replay")["same"]


def test_runs_that_call_each_other_in_a_circle_stop_at_the_depth_limit(site):
    site.load(
        {
            "tools": [{"name": "ask_team", "team": "echo"}, {"name": "ask_workflow", "workflow": "echo"}],
            "workflows": [
                {"slug": "echo", "steps": [{"id": "a", "tool": "ask_team", "args": {"idea": "Again"}}]}
            ],
            "roles": [{"slug": "echo", "actions": [{"name": "Pass", "tool": "ask_workflow"}]}],
            "teams": [{"slug": "echo", "roles": ["echo"]}],
        }
    )
    run = site.wait(site.post("tasks", workflow="echo", inputs={})["id"], "failed")
    assert "at most 5 levels deep" in run["error"]
    assert statuses(site.get(f"runs/{run['id']}/tree")) == [("workflow", "failed"), ("team", "failed")] * 3
    assert site.post(f"runs/{run['id']}/replay")["same"]


def test_a_parents_budget_covers_its_children(site, provider):
    provider.script = Answer("A reply", usage=(90, 10))
    site.use_model(provider)
    workflow = {"slug": "verse", "steps": [{"id": "a", "tool": "poets", "args": {"idea": "Rain"}}]}
    site.load({**TEAM, "tools": [{"name": "poets", "team": "poets"}], "workflows": [workflow]})
    run = site.post("tasks", workflow="verse", inputs={}, budget={"tokens": 100})["id"]
    assert site.wait(run, "paused")["usage"]["total_tokens"] == 100 and len(provider.requests) == 1
    site.post(f"runs/{run}/resume", budget={"tokens": 1000})
    assert (
        site.wait(run, "succeeded")["usage"]["total_tokens"]
        == 200
        == Run.objects.get(kind="team").total_tokens
    )
