import pytest

from core.jsonutil import dumps
from orchestration.rules import history, verdicts
from orchestration.rules.nodes import Node
from orchestration.rules.progress import Progress
from orchestration.rules.samples import sample
from orchestration.rules.scenes import scene_for, split_intent
from orchestration.rules.schema import PlanStep

SCENES = [
    {"slug": "general", "name": "General", "keywords": []},
    {"slug": "plc-control", "name": "PLC control", "keywords": ["plc", "控制器"]},
    {"slug": "load-forecasting", "name": "Load forecasting", "keywords": ["负荷预测", "plc control"]},
]


@pytest.mark.parametrize(
    ("description", "task_type", "rest"),
    [
        ("Intent: PLC control\nStop pump 2", "PLC control", "Stop pump 2"),
        ("intent: billing. Refund 12.5 euros", "billing", "Refund 12.5 euros"),
        ("意图: 负荷预测, 用户输入: 预测明天, 按小时", "负荷预测", "预测明天, 按小时"),
        ("意图：负荷预测，用户输入：预测明天", "负荷预测", "预测明天"),
        ("意图: 负荷预测", "负荷预测", "意图: 负荷预测"),
        ("My intent: nothing", "", "My intent: nothing"),
    ],
)
def test_a_description_may_begin_with_its_type(description, task_type, rest):
    assert split_intent(description) == (task_type, rest)


@pytest.mark.parametrize(
    ("task_type", "description", "scene"),
    [
        ("plc_control", "", "plc-control"),
        ("短期负荷预测", "", "load-forecasting"),
        ("", "重启PLC", "plc-control"),
        ("", "Read the HPLC log", "general"),
        ("billing", "Restart the PLC", "general"),
    ],
)
def test_a_scene_is_matched_exactly_then_by_keyword_then_generally(task_type, description, scene):
    assert scene_for(task_type, description, SCENES) == scene


def test_a_reflection_in_sentences_is_read():
    found = verdicts.read_prose(verdicts.StepReflection, "The city is misspelt. This is a parameter error.")
    assert (found.root_cause, found.root_cause_category) == ("The city is misspelt", "parameter_error")
    assert found.action_among(verdicts.ACTIONS) == "retry_with_params"


def test_a_reflection_in_labelled_lines_is_read():
    text = "**Root cause:** It is down\n**Root cause category**: server_error\nSuggested action: replan\nConfidence: 85"
    found = verdicts.read_prose(verdicts.StepReflection, text)
    assert (found.root_cause, found.suggested_action, found.confidence) == ("It is down", "replan", 85)


def test_prose_that_decides_nothing_is_not_taken_for_a_decision():
    assert verdicts.read_prose(verdicts.StepReflection, "Sorry about that!") is None
    assert verdicts.read_prose(verdicts.TaskReflection, "Perhaps replan, perhaps not.") is None
    assert verdicts.read_prose(verdicts.TaskReflection, "Bad id. Should replan: no").should_replan is False


@pytest.mark.parametrize(("written", "score"), [(0.9, 90), ("75/100", 75), (250, 100), (-3, 0)])
def test_scores_are_brought_into_range(written, score):
    assert verdicts.read(verdicts.Selection, {"scores": {"a": written}}).scores == {"a": score}


def long_history(steps):
    nodes = [Node(step=PlanStep(id=f"s{n}", tool="t"), needs=[], status="succeeded") for n in range(steps)]
    outcome = {"arguments": {}, "result": {"log": "x" * 50_000, "job": {"id": "J-7"}}}
    progress = Progress(description="d")
    progress.adopt(nodes)
    return history.assemble(progress, {node.id: outcome for node in nodes})


def test_key_fields_survive_when_an_output_is_cut():
    cut = history.sampled_to_fit(long_history(2), lambda shown: len(dumps(shown)) < 2000)
    assert [(each["cut"], each["key_fields"]) for each in cut["succeeded"]] == [(True, {"job.id": "J-7"})] * 2


def test_the_oldest_entries_go_when_cutting_values_is_not_enough():
    cut = history.sampled_to_fit(long_history(100), lambda shown: len(dumps(shown)) < 2000)
    assert len(dumps(cut)) < 2000
    assert cut["succeeded"][-1]["step"] == "s99"
    assert cut["left_out"] + len(cut["succeeded"]) == 100


def test_a_sample_keeps_the_shape_and_tells_the_whole_size_however_often_it_is_cut():
    value = {"note": "x" * 5000, "rows": [{"id": n} for n in range(1000)], "total": 7}

    again = sample(sample(value, 2000), 100)

    assert again["rows"][0] == {"id": 0}
    assert again["rows"][-1] == "… (1,000 items in all)"
    assert again["note"].endswith("x… (5,000 characters in all)")
    assert again["total"] == 7
