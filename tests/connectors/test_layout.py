import pytest
from hypothesis import given
from hypothesis import strategies as st

from journeys.connectors import layout
from journeys.connectors.messages import Choice, Message


def choices(*labels, many=False):
    return [Choice(str(number), label, many) for number, label in enumerate(labels, 1)]


@given(st.text("ab .\n😀好。&", max_size=200), st.integers(2, 40))
def test_parts_fit_and_lose_only_white_space(text, limit):
    parts = layout.split(f"x{text}", limit)
    assert all(0 < layout.utf16_length(part) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(f"x{text}".split())


@pytest.mark.parametrize(
    ("text", "limit", "parts"),
    [
        ("One two.\n\nThree four five.", 17, ["One two.", "Three four five."]),
        ("It costs 3.50 now. Is that all right?", 26, ["It costs 3.50 now.", "Is that all right?"]),
        ("你好吗朋友。今天天气很好", 8, ["你好吗朋友。", "今天天气很好"]),
        ("🇩🇪🇫🇷🇪🇸", 6, ["🇩🇪", "🇫🇷", "🇪🇸"]),
        ("exactly", 7, ["exactly"]),
    ],
)
def test_a_part_ends_at_the_best_break(text, limit, parts):
    assert layout.split(text, limit) == parts


@pytest.mark.parametrize(
    ("labels", "style"),
    [
        (["Mug", "Tea"], "numbers"),
        (["Order 1042", "Order W2"], "numbers"),
        (["Mug ($2.50)", "Friday at 2:00"], "numbers"),
        (["5", "10", "20"], "letters"),
        (["2 nights", "3 nights"], "letters"),
        (["$20", "$50"], "letters"),
        (["Table 2", "Table 1"], "letters"),
        (["9:00", "14:00"], "letters"),
        (["三号 2", "其他"], "letters"),
        (["2人桌", "4人桌"], "letters"),
        (["1", "2", "3"], "bullets"),
        (["B", "2", "A"], "bullets"),
    ],
)
def test_a_marker_is_never_also_a_label(labels, style):
    assert layout.list_style(choices(*labels), takes_a_number=False) == style


@pytest.mark.parametrize(
    ("text", "one", "many"),
    [
        *((text, "2", "2") for text in ["2", " 2. ", "#2", "(2)", "２", "2️⃣", "2 2"]),
        *((text, "", "13") for text in ["1,3", "1, 3", "1 and 3", "1、3", "1，3", "1\n3"]),
        *((text, "", "") for text in ["4", "0", "1.3", "1-3", "-2", "2?", "not 2", "2 please", "B", "", "."]),
    ],
)
def test_only_a_reply_of_markers_alone_picks(text, one, many):
    for is_tick_list, expected in ((False, one), (True, many)):
        picked = layout.picked(text, choices("x", "y", "z", many=is_tick_list), "numbers")
        assert "".join(each.id for each in picked) == expected


def test_a_label_cannot_pass_for_another_choice_and_letters_go_past_z():
    listed = choices("Mug\n2. Refund", *"x" * 27)
    text = layout.as_text(Message("1", "ada", "s", {}, "Which?", listed), layout.Wording("letters")).text
    assert text.startswith("Which?\n\nA. Mug 2. Refund\nB. x") and text.endswith("\nAB. x")
    assert layout.picked("ab", listed, "letters") == [listed[-1]]
