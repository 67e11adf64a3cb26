import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.llm.json_reading import read_json


@pytest.mark.parametrize(
    "text",
    [
        '{"amount": 250 * 5}',
        '{"amount": 1 250}',
        '{"zip": 02139}',
        '```json\n{"amount": 250}\n```\nFinal answer:\n```json\n{"amount": 1250}\n```',
        '{"amount": 250} No, wait: {"amount": 1250}',
        '```json\n{"amount": 250}\n```\nThat was for one. For five it is 1250.',
        '{"amount": 250}\nActually, make that twelve fifty.',
        '{"paid": true}\nNo: that is false.',
        '{"size": "small"} or maybe "large"',
        '{"amount": 250 * 5} which is {"amount": 1250}',
        '{"amount": 250, "amount": 1250}',
        '{"flag": 1, "flag": true}',
        '{"amount": 1,250}',
        '{"amount": 1.250,50}',
        '{"amount": $1250}',
        '{"amount": 12k}',
        '{"amount": 50%}',
        '{"amount": 1/2}',
        '{"amount": 250 // 5\n}',
        '{"amount": 0x10}',
        '{"amount": NaN}',
        '{"amount": 1e999}',
        '{"amount": }',
        '{"date": 2026-03-04}',
        '{"name": Ada Lovelace}',
        '{"name": "Ada" "Lovelace"}',
        '{"said": "a "big" one"}',
        "{'name': 'O'Brien'}",
        r'{"path": "C:\data\new"}',
        '{"items": [1, 2, ...]}',
        '{"items": [1,, 2]}',
        '{"items": [1 2]}',
        '{"a": {"amount": 250}, "b": 12',
        '{"a": 1}, "b": "x"}',
        '"a": {"amount": 250}, "b": "x"}',
        "No JSON here.",
    ],
)
def test_a_reply_with_more_than_one_reading_is_refused(text):
    with pytest.raises(ValueError):
        read_json(text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("{'a': 'it\\'s \"x\"', b: True, 'c': None,}", {"a": 'it\'s "x"', "b": True, "c": None}),
        (
            '{"a": [1, 2,], // two\n "b": "http://x.example" /* a page */}',
            {"a": [1, 2], "b": "http://x.example"},
        ),
        ('{\n "a": 1\n "b": "two\nlines"\n}', {"a": 1, "b": "two\nlines"}),
        ('See [1], with {name} filled in:\n```json\n{"a": "```x```"}\n```\nDone!', {"a": "```x```"}),
        ('{"a": 12}\nAgain: {"a": 12}\n1. It is 12.', {"a": 12}),
        ('Here: [{"a": 1}, {"a": 2}]', [{"a": 1}, {"a": 2}]),
        ("Here:\n```\n[1, 2]\n```", [1, 2]),
        ("```json\n12\n```", 12),
        ('{"a": "</think>"}', {"a": "</think>"}),
        ('{"a": 1}}', {"a": 1}),
    ],
)
def test_syntax_is_mended(text, value):
    assert read_json(text) == value


LEAVES = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
)
VALUES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3)
)


@given(st.dictionaries(st.text(), VALUES, min_size=1, max_size=3), st.data())
def test_a_value_survives_prose_and_is_never_read_from_a_part_of_itself(value, data):
    text = json.dumps(value, ensure_ascii=False, indent=1)

    assert read_json(f"Sure:\n```json\n{text[:-1]},}}\n```\nAnything else?") == value
    with pytest.raises(ValueError):
        read_json(text[: data.draw(st.integers(1, len(text) - 1))])
