import threading

import pytest

from core.runs.models import Event, Run
from core.runs.redaction import redact
from tests.orchestration.support import refuse, step
from tests.support.scripted import Answer
from tests.support.waiting import eventually

ORDER_STATUS = """
format: 1
workflows:
  - slug: order-status
    description: Where an order is
    inputs: {number: {type: string}}
    steps:
      - {id: parcel, tool: track_parcel, args: {code: "{{ steps.order.tracking }}"}}
      - {id: order, tool: find_order, args: {number: "{{ inputs.number }}"}}
"""


@pytest.fixture
def orders(site, shop):
    shop.tool("find_order", lambda request: {"tracking": int(request.body["number"]) + 1})
    shop.tool("track_parcel")
    site.load(ORDER_STATUS)


def test_a_workflow_runs_with_no_model_and_references_keep_their_type(site, orders):
    started = site.api.post("tasks", json={"workflow": "order-status", "inputs": {"number": "41"}})
    run = site.wait(started.json()["id"])
    assert (started.status_code, run["status"], run["usage"]["tool_calls"]) == (202, "succeeded", 2)
    assert run["result"]["steps"] == {"order": {"tracking": 42}, "parcel": {"code": 42}}
    first = site.events(run["id"], "tool_call")[0]["data"]
    assert (first["tool_name"], first["tool_params"], first["tool_result"]) == (
        "find_order",
        {"number": "41"},
        {"tracking": 42},
    )


@pytest.mark.quick
def test_the_example_runs_with_no_model_and_no_network(site):
    site.examples()
    assert site.wait(site.post("tasks", workflow="trip-budget")["id"])["result"]["steps"]["each"] == 124.77
    assert site.get("scenes")["count"] == 6


def test_loading_twice_or_from_a_dump_changes_nothing(site, orders):
    site.load({"scenes": [{"slug": "billing", "keywords": "invoice"}]})
    assert site.load(ORDER_STATUS)["unchanged"] == ["workflows/order-status"]
    changes = site.load(site.get("bundles"))
    assert (changes["created"], changes["updated"]) == ([], [])


def test_a_faulty_workflow_is_refused_with_its_lines(site, orders):
    faulty = ORDER_STATUS.replace("steps.order", "steps.ordre").replace("tool: find_order", "tool: find")
    reply = site.api.post("bundles", content=faulty, headers={"Content-Type": "application/yaml"})
    assert [(each["line"], each["path"]) for each in reply.json()["error"]["details"]] == [
        (8, "workflows[0].steps[0].args.code"),
        (9, "workflows[0].steps[1].tool"),
    ]


@pytest.mark.parametrize(
    ("body", "status", "complaint"),
    [
        ({"workflow": "order-staus"}, 404, "did you mean 'order-status'"),
        ({"workflow": "order-status"}, 400, "'number' is a required property"),
        ({"workflow": "order-status", "inputs": {"number": "1", "numbr": "1"}}, 400, "unknown input 'numbr'"),
        ({"workflow": "order-status", "inputs": {"number": []}}, 400, "not of type 'string'"),
        ({"workflow": "order-status", "description": "x"}, 400, "not both"),
        ({"description": "x", "settings": {"aprove_plan": True}}, 400, "did you mean 'approve_plan'"),
        ({"description": "x" * 32_001}, 400, "32,000"),
        ({"description": "x", "tools": ["nope"]}, 400, "there is no tool 'nope'"),
        ({"description": "Where is my order?"}, 409, "needs a model"),
        ([], 400, "expected keys and values"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(site, orders, body, status, complaint):
    reply = site.api.post("tasks", json=body)
    assert (reply.status_code, Run.objects.count()) == (status, 0)
    assert complaint in reply.json()["error"]["message"]


def test_a_workflow_whose_tool_was_deleted_does_not_start(site, orders):
    site.api.delete("tools/track_parcel")
    reply = site.api.post("tasks", json={"workflow": "order-status", "inputs": {"number": "1"}})
    assert "there is no tool 'track_parcel'" in reply.json()["error"]["message"]


def test_twenty_independent_steps_are_all_under_way_at_once(shop):
    together = threading.Barrier(20, timeout=25)
    shop.tool("meet", lambda request: {"place": together.wait()}, idempotent=False)
    assert shop.workflow(*(step(f"s{n}", "meet") for n in range(20)))["status"] == "succeeded"


def test_a_step_does_not_wait_for_a_slow_one_that_it_does_not_need(shop):
    released = threading.Event()
    shop.tool("slow", Answer({}, hold=released), idempotent=False)
    shop.tool("fast")
    shop.tool("release", lambda request: released.set() or {})
    run = shop.workflow(step("a", "slow"), step("b", "fast"), step("c", "release", "x", "b"))
    assert run["status"] == "succeeded"


def test_a_failed_step_skips_what_needs_it_and_nothing_else(shop):
    shop.tool("bad", refuse("Gone", 404))
    shop.tool("good")
    run = shop.workflow(
        step("a", "bad"), step("b", "good", "b", "a"), step("c", "good"), step("d", "good", "d", "c")
    )
    assert (run["status"], list(run["result"]["steps"])) == ("failed", ["c", "d"])
    assert run["error"].startswith("Step 'a' (bad) failed: HTTP 404")


def test_a_template_that_breaks_fails_its_step(shop):
    shop.tool("good")
    run = shop.workflow(step("a", "good"), step("b", "good", "{{ steps.a.text / 2 }}"))
    assert "could not be filled in" in run["error"]


def test_outputs_are_data_and_stay_out_of_the_state(shop):
    text = "{{ 7 * 7 }}" + "x" * 50_000
    shop.tool("big", {"text": text})
    shop.tool("echo")
    run = shop.workflow(step("a", "big"), step("b", "echo", "{{ steps.a.text }}"))
    assert shop.texts("echo") == [text]
    assert len(str(Run.objects.get(id=run["id"]).state)) < 2000


def test_a_run_keeps_the_steps_and_tools_that_it_began_with(site, shop):
    released = threading.Event()
    shop.tool("slow", Answer({}, hold=released))
    shop.tool("next")
    run_id = shop.start_workflow(step("a", "slow"), step("b", "next", "x", "a"))
    site.api.delete("workflows/job")
    site.api.delete("tools/next")
    released.set()
    assert site.wait(run_id)["result"]["steps"]["b"] == {"text": "x"}


def test_the_time_limit_ends_a_run_and_names_what_may_have_happened(shop):
    shop.tool("charge", Answer(hold=threading.Event()), idempotent=False)
    run = shop.workflow(step("a", "charge"), settings={"task_timeout_secs": 0.3})
    assert run["status"] == "failed"
    assert (
        "task_timeout_secs is 0.3. Step 'a' (charge) was under way, and may have taken effect" in run["error"]
    )


def test_waiting_for_a_person_does_not_use_up_the_time(site, shop):
    shop.tool("charge", approval=True)
    run_id = shop.start_workflow(step("a", "charge"), settings={"task_timeout_secs": 3})
    question = site.question(run_id)
    eventually(lambda: Run.objects.get(id=run_id).state.get("waited", 0) > 4)
    site.post(f"runs/{run_id}/answer", question=question["id"], decision="approve")
    assert site.wait(run_id)["status"] == "succeeded"


def test_cancelling_closes_the_plan_and_its_steps(site, shop):
    shop.tool("slow", Answer(hold=threading.Event()))
    run_id = shop.start_workflow(step("a", "slow"), step("b", "slow", "x", "a"))
    eventually(lambda: shop.texts("slow"))
    site.post(f"runs/{run_id}/cancel")
    plan = site.get(f"tasks/{run_id}/plans/1")
    assert (plan["status"], [each["status"] for each in plan["steps"]]) == (
        "cancelled",
        ["interrupted", "skipped"],
    )


def test_a_page_is_fetched_as_text(site, service):
    page = "<title>A &amp; B</title><script>x()</script><h1>Prices</h1><table><tr><td>Tea</td><td>3 &lt; 4</td></table>"
    url = service.on("/page", Answer(page, headers={"Content-Type": "text/html"}))
    site.load(
        {"workflows": [{"slug": "get", "steps": [{"id": "a", "tool": "fetch_page", "args": {"url": url}}]}]}
    )
    found = site.wait(site.post("tasks", workflow="get")["id"])["result"]["steps"]["a"]
    assert (found["title"], found["text"]) == ("A & B", "Prices\nTea 3 < 4")


def test_a_long_table_is_fetched_whole(shop, service):
    table = "item,amount\n" + "Tea,1\n" * 5000
    url = service.on("/sales", Answer(table, headers={"Content-Type": "text/csv"}))
    run = shop.workflow(
        {"id": "a", "tool": "fetch_page", "args": {"url": url}},
        {"id": "b", "tool": "query_csv", "args": {"text": "{{ steps.a.text }}", "query": "sum([].amount)"}},
    )
    assert run["result"]["steps"]["b"] == 5000


def test_a_private_page_is_not_fetched(shop, service, settings):
    settings.REPERTORY_TOOL_HOSTS = []
    run = shop.workflow({"id": "a", "tool": "fetch_page", "args": {"url": service.on("/page", "secret")}})
    assert ("private address" in run["error"], service.requests) == (True, [])


def test_redacting_events_clears_the_rows_that_copy_them(site, shop):
    shop.tool("main")
    run = shop.workflow(step("a", "main"))
    for event in Event.objects.filter(kind__in=["task", "tool_call"]):
        redact(event, "owner")
    task = site.get(f"tasks/{run['id']}")
    assert {task["description"], task["plans"][0]["steps"][0]["output"]} == {"[redacted]"}


def test_a_misspelt_key_fails_its_step_and_lists_the_keys(shop):
    shop.tool("order", {"total": 30, "tax": 5})
    for expression in (
        "100 + {{ steps.a.totl }} + 5",
        "{{ steps.a.totl }}",
        "{{ steps.a.totl | length }} + 1",
    ):
        run = shop.workflow(
            step("a", "order"), {"id": "b", "tool": "calculate", "args": {"expression": expression}}
        )
        assert "steps.a has no key 'totl'; its keys are: total, tax" in run["error"]
    counted = "{{ [steps.a] | selectattr('totl') | list | length }}"
    run = shop.workflow(step("a", "order"), {"id": "b", "tool": "calculate", "args": {"expression": counted}})
    assert "no key 'totl'" in run["error"]


def test_a_missing_key_may_be_tested_defaulted_or_leave_an_optional_argument_out(shop):
    shop.tool("order", {"total": 30})
    shop.tool("note")
    text = "{% if steps.a.gift %}Gift. {% endif %}{{ steps.a.tax | default(0) }}"
    run = shop.workflow(step("a", "order"), step("b", "note", text), step("c", "note", "{{ steps.a.gift }}"))
    assert (run["result"]["steps"]["b"], run["result"]["steps"]["c"]) == ({"text": "0"}, {})


def test_the_state_grows_by_little_for_each_step(shop):
    chain = [
        {
            "id": f"s{n}",
            "tool": "calculate",
            "args": {"expression": f"{{{{ steps.s{n - 1} }}}} + 1" if n else "1"},
        }
        for n in range(20)
    ]
    run = shop.workflow(*chain)
    assert run["result"]["steps"]["s19"] == 20
    assert len(str(Run.objects.get(id=run["id"]).state)) < 400 + 20 * 45
