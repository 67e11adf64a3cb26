"""A plan that is saved as a workflow is right on other inputs too."""

import pytest

from orchestration.rules.nodes import Node
from orchestration.rules.progress import Progress
from orchestration.rules.reuse import Choices, reusable
from orchestration.rules.schema import PlanStep
from tests.orchestration.support import plan, reflection, step

FOUND = {"total": 12.5, "id": "ORD-7", "count": 3, "lines": [{"sku": "lamp"}, {"sku": "desk"}]}
INFERRED = object()


def saved_after_a_look(*later, description="Add 10% to the order of Ann", inputs=None, **choices):
    look = Node(step=PlanStep(id="a", tool="look"), needs=[], status="succeeded", guessed=True, planned=1)
    nodes = [
        Node(
            step=PlanStep(**{"id": f"b{n}", "tool": "act"} | each),
            needs=[],
            status="succeeded",
            guessed=True,
            planned=2,
        )
        for n, each in enumerate(later)
    ]
    progress = Progress(description=description, inputs=inputs or {})
    progress.adopt([look, *nodes])
    return reusable(progress, {"a": FOUND} | {node.id: None for node in nodes}, Choices(**choices))


@pytest.mark.parametrize(
    ("written", "saved"),
    [
        (12.5, "{{ steps.a.total }}"),
        ("ORD-7", "{{ steps.a.id }}"),
        (FOUND["lines"], "{{ steps.a.lines }}"),
        ({"order": "ORD-7", "who": "Ann"}, {"order": "{{ steps.a.id }}", "who": "Ann"}),
        ("12.5 * (1 + 10 / 100)", "{{ steps.a.total }} * (1 + 10 / 100)"),
        ("Order ORD-7 comes to 12.5.", "Order {{ steps.a.id }} comes to {{ steps.a.total }}."),
        ("round({{ steps.a.total }} / 100, 3)", "round({{ steps.a.total }} / 100, 3)"),
        ("Ann", "Ann"),
        (10, 10),
        (13.75, INFERRED),
        ("13.75", INFERRED),
        ("{{ steps.a.total }} + 1.25", INFERRED),
        ("lamp", INFERRED),
        (["lamp"], INFERRED),
        (2, INFERRED),
        ("3 * 10", INFERRED),
        ("urgent", INFERRED),
    ],
)
def test_a_value_written_after_seeing_results_becomes_a_reference_or_is_inferred(written, saved):
    step = saved_after_a_look({"args": {"x": written}}).steps[1]
    if saved is INFERRED:
        assert (step.args, step.infer, step.after) == ({}, ["x"], ["a"])
    else:
        assert (step.args, step.infer) == ({"x": saved}, [])


def test_code_stays_unless_a_result_was_copied_into_it():
    own, copied = (
        {"tool": "run_python", "args": {"code": code}} for code in ("x['lamp'] * 1.19 + 3", "12.5 * 2")
    )
    steps = saved_after_a_look(own, copied).steps
    assert [step.infer for step in steps[1:]] == [[], ["code"]]


def test_a_list_that_was_copied_follows_its_source_or_stands_in_the_way():
    whole, part = ({"for_each": items, "args": {"x": "{{ item }}"}} for items in (["lamp", "desk"], ["desk"]))
    found = saved_after_a_look(whole, part)
    assert (found.steps[1].for_each, list(found.obstacles)) == (
        "[each.sku for each in steps.a.lines]",
        ["b1.for_each"],
    )
    unrolled = [{"args": {"x": "lamp"}}, {"args": {"x": "desk"}}]
    assert list(saved_after_a_look(*unrolled).obstacles) == ["b0.x", "b1.x"]
    assert saved_after_a_look(*unrolled, fixed=["b0.x", "b1.x"]).obstacles == {}


def test_a_value_copied_from_the_context_or_made_an_input_follows_it_everywhere():
    steps = [{"args": {"city": "Lima", "miles": 420}}, {"args": {"x": "420 * 2"}}]
    found = saved_after_a_look(*steps, description="Drive 420 miles, 2 times", inputs={"to": "Lima"})
    assert found.steps[1].args == {"city": "{{ inputs.to }}", "miles": 420}
    progress = Progress(description="Drive 420 miles, 2 times")
    progress.adopt([Node.of(PlanStep(id=f"b{n}", tool="t", **each), True, 1) for n, each in enumerate(steps)])
    lifted = reusable(progress, {}, Choices(inputs={"far": "b0.miles"}))
    assert lifted.steps[1].args == {"x": "{{ inputs.far }} * 2"}


def test_a_corrected_argument_is_not_frozen(site, shop, planner):
    shop.tool("price", lambda request: {"net": {"small": 12, "large": 20}[request.body["text"]]})
    shop.names.append("calculate")
    gross = {"id": "b", "tool": "calculate", "args": {"expression": "{{ steps.a.net }} plus tax"}}
    planner.says(
        plan=plan(step("a", "price", "small"), gross),
        reflect=reflection("parameter_error", "retry_with_params"),
        correct={"call": {"tool": "calculate", "args": {"expression": "12 * 1.1"}}},
        other=lambda request: {"expression": "20 * 1.1" if '"net":20' in request.prompt else "0"},
    )
    first = shop.task("What does the small one cost with tax?")
    address = f"tasks/{first['id']}/workflow"
    assert [(each["place"], each["kind"]) for each in site.get(address)["arguments"]] == [
        ("a.text", "fixed"),
        ("b.expression", "infer"),
    ]

    site.post(address, slug="gross", inputs={"size": "a.text"})
    again = site.wait(site.post("tasks", workflow="gross", inputs={"size": "large"})["id"])
    assert (first["result"]["steps"]["b"], again["result"]["steps"]["b"]) == (13.2, 22)
    kept = site.post(address, slug="frozen", fixed=["b.expression"])
    assert kept["steps"][1]["args"] == {"expression": "12 * 1.1"}
    assert site.api.post(address, json={"slug": "x", "fixed": ["b.nothing"]}).status_code == 400
