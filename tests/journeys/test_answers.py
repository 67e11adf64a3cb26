import json
from pathlib import Path

import pytest

from tests.journeys.answers import answer, expected_of, sent

CASES = json.loads(Path(__file__).with_name("values.json").read_text())


def test_with_no_model_no_wrong_value_is_sent_and_plain_answers_are_taken_at_once():
    played = [(case, sent(answer(case))) for case in CASES]
    assert [case["typed"] for case, values in played if values not in ([], [expected_of(case)])] == []
    assert [case["typed"] for case, values in played if not (values or case["may_ask"])] == []


@pytest.mark.parametrize("quoting", [False, True])
def test_with_a_model_that_is_always_right_every_value_arrives_after_at_most_one_question(quoting):
    missed = []
    for case in CASES:
        value = expected_of(case)
        line = (
            "chat"
            if value is None
            else f"set value = {value}" + (f' from "{case["typed"]}"' if quoting else "")
        )
        table = answer(case, lambda prompt, values, line=line: line)
        if value is not None and not table.calls and table.labels:
            is_choice = str(value) in table.labels
            table.press(str(value) if is_choice else table.labels[0])
        if sent(table) != ([] if value is None else [value]):
            missed.append((case["typed"], table.said))
    assert missed == []


@pytest.mark.slow
def test_a_model_that_takes_every_reply_for_the_value_sends_nothing_wrong():
    for case in CASES:
        for claim in [case["typed"], *case["typed"].split(), "yes"]:
            table = answer(case, lambda prompt, values, claim=claim: f"set value = {claim}")
            assert sent(table) in ([], [expected_of(case)]), (case["typed"], claim)
