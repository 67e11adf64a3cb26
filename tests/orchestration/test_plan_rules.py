import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.templating import TemplateError, render_value
from core.tools.specs import ToolSpec
from orchestration.rules import arguments, guards
from orchestration.rules.drafts import DraftContext, read_draft
from orchestration.rules.nodes import Node
from orchestration.rules.references import literal
from orchestration.rules.schema import PlanStep, with_quoted_names
from orchestration.rules.scope import Scope
from orchestration.rules.signatures import arguments_schema
from orchestration.rules.validation import plan_problems

PARAMETERS = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "days": {"type": "integer", "maximum": 7}},
    "required": ["city"],
}
WEATHER = ToolSpec("weather", "", PARAMETERS, "http")
TOOLS = {"weather": WEATHER}


def step(id, city="Oslo", after=(), **args):
    return {"id": id, "tool": "weather", "args": {"city": city, **args}, "after": list(after)}


def problems(*steps, limit=500):
    return [
        str(each) for each in plan_problems([PlanStep(**each) for each in steps], TOOLS, ["place"], limit)
    ]


def finished(id, city):
    call = guards.fingerprint("weather", {"city": city})
    return Node(step=PlanStep(**step(id, city)), needs=[], status="succeeded", call=call)


@pytest.mark.parametrize(
    ("steps", "complaint"),
    [
        ([step("a") | {"tool": "wether"}], "there is no tool 'wether'; did you mean 'weather'?"),
        ([step("a") | {"args": {}}], "'city' is a required property"),
        ([step("a", days=9)], "args.days: weather: 9 is greater than the maximum of 7"),
        ([step("a", "{{ steps.b.city }}")], "there is no step 'b'"),
        ([step("a", after=["b"])], "there is no step 'b'"),
        ([step("a", "{{ inputs.plaec }}")], "there is no input 'plaec'; did you mean 'place'?"),
        ([step("a"), step("b", "{{ a.city }}")], "write steps.a"),
        ([step("a", "{{ steps[inputs.place] }}")], "name the step"),
        ([step("a", "{{ steps.a }")], "cannot read the template"),
        ([step("a"), step("a")], "used twice"),
        ([step("a", "{{ item.city }}")], "'item' is known only in"),
        ([step("a") | {"for_each": "item.cities"}], "'item' is known only in"),
        ([step("a") | {"for_each": "steps.b.cities"}], "for_each: there is no step 'b'"),
        ([step("a") | {"if": "inputs.place = 1"}], "compare with =="),
        ([step("a") | {"if": "steps.b"}, step("b") | {"for_each": "steps.a"}], "cycle"),
        ([step("a") | {"file": "a.csv"}, step("b") | {"file": "a.csv"}], "two steps are saved as"),
        ([step("a", after=["a"])], "cycle: a → a"),
        ([step("a", "{{ steps.b }}"), step("b", after=["a"])], "cycle"),
    ],
)
def test_a_faulty_plan_is_refused_with_its_cause(steps, complaint):
    assert [complaint in problem for problem in problems(*steps)] == [True]


def test_a_plan_past_the_limit_is_told_the_limit():
    assert problems(step("a"), step("b"), limit=1) == ["a plan may have at most 1 steps, and this has 2"]


def test_a_reference_may_stand_for_a_value_of_any_type():
    assert problems(step("a"), step("b", days="{{ steps.a.days }}")) == []


def test_dependencies_come_from_after_and_from_references_at_any_depth():
    args = {"x": [{"y": "{% for day in steps.b.days %}{{ day }}{{ steps['c'].z }}{% endfor %}"}]}
    assert PlanStep(id="d", tool="t", args=args, after=["a"]).needs == ["a", "b", "c"]


@pytest.mark.parametrize("id", ["find-city", "1", "查询", "items"])
def test_any_id_can_follow_a_dot(id):
    steps = with_quoted_names([PlanStep(**step(id)), PlanStep(**step("b", f"{{{{ steps.{id}.city }}}}"))], [])
    assert steps[1].needs == [id]
    assert render_value(steps[1].args, {"steps": {id: {"city": "Lima"}}}) == {"city": "Lima"}


@given(st.text(alphabet='{}%#-"\\ a\n天'))
def test_a_corrected_value_is_never_read_as_a_template(text):
    assert render_value(literal(text), {}) == text


def test_a_question_mark_is_inferred_after_all_earlier_steps():
    steps = read_draft({"steps": [step("a"), step("b", "?")]}, DraftContext(TOOLS, [], 500))
    assert (steps[1].args, steps[1].infer, steps[1].after) == ({}, ["city"], ["a"])


def test_a_question_mark_is_refused_when_inference_is_off():
    with pytest.raises(ValueError, match="'city' needs a value"):
        read_draft({"steps": [step("a", "?")]}, DraftContext(TOOLS, [], 500, may_infer=False))


def test_a_model_may_not_invent_an_argument():
    with pytest.raises(ValueError, match="weather has no argument 'day'; did you mean 'days'"):
        read_draft({"steps": [step("a", day=1)]}, DraftContext(TOOLS, [], 500))


def test_a_replan_drops_restated_steps_and_renames_those_that_reuse_an_id():
    context = DraftContext(TOOLS, [], 500, kept=[finished("a", "Oslo"), finished("b", "Rome")])
    steps = read_draft(
        {"steps": [step("a"), step("b", "Lima"), step("c", "{{ steps.b.x }}", ["a"])]}, context
    )
    assert [(each.id, each.needs) for each in steps] == [("b_2", []), ("c", ["a", "b_2"])]


def test_a_replan_must_do_something_new():
    with pytest.raises(ValueError, match="already done"):
        read_draft({"steps": [step("a")]}, DraftContext(TOOLS, [], 500, kept=[finished("a", "Oslo")]))


def test_a_call_is_the_same_whatever_its_key_order_or_decimal_point():
    assert guards.fingerprint("t", {"a": 1, "b": 2}) == guards.fingerprint("t", {"b": 2.0, "a": 1})
    assert guards.fingerprint("t", {"a": 1}) != guards.fingerprint("t", {"a": 1.5})


def test_errors_are_the_same_if_only_quoted_values_and_ids_differ():
    first = guards.signature("t", {"city": "Oslo"}, "HTTP 404: no Oslo (request 8f3a-11)")
    assert first == guards.signature("t", {"city": "Lima"}, "HTTP 404: no Lima (request 77c0-12)")
    assert first != guards.signature("t", {"city": "Oslo"}, "HTTP 400: no Oslo (request 8f3a-11)")


def test_a_whole_output_is_unwrapped_by_code_when_one_field_can_be_meant():
    node = Node.of(PlanStep(**step("b", "{{ steps.a }}")), guessed=True)
    scope = Scope({"steps": {"a": {"town": "Lima"}}}, frozenset())
    resolved = arguments.resolve(node, WEATHER, scope)
    arguments.learn(node, resolved.mended, scope)
    assert (resolved.known, node.step.args) == ({"city": "Lima"}, {"city": "{{ steps.a.town }}"})


def test_only_a_models_guess_at_a_missing_key_is_left_open():
    written, names = PlanStep(**step("b", "In {{ steps.a.city }}")), {"steps": {"a": {"town": "Lima"}}}
    scope = Scope(names, frozenset())
    assert arguments.resolve(Node.of(written, guessed=True), WEATHER, scope).unknown == ["city"]
    with pytest.raises(TemplateError, match="has no key"):
        arguments.resolve(Node.of(written, guessed=False), WEATHER, scope)


def test_a_model_may_leave_out_the_word_steps():
    steps = read_draft(
        {"steps": [step("a"), step("b", "{{a.city}} and {{ a }}")]}, DraftContext(TOOLS, [], 500)
    )
    assert steps[1].args == {"city": "{{ steps.a.city}} and {{ steps.a }}"}


def test_a_tool_that_takes_nothing_leaves_a_model_no_room_for_arguments():
    bare = ToolSpec("ping", "", {"type": "object", "properties": {}, "additionalProperties": False}, "python")
    assert arguments_schema(bare)["additionalProperties"] is False
