"""A condition on a number that a tool left out must not let a change through."""

import pytest

from tests.support.tabletop import Table, release

TOOLS = {"look": {"idempotent": True}, "refund": {}}
LARGE = {"to": "large", "if": "result.total > 100"}
STATES = {
    "large": {"reply": "Too large."},
    "sorry": {"reply": "Sorry.", "wait": False},
    "retry": {"reply": "Again?", "next": "start"},
    "ask": {"ask": "amount", "reply": "How much?", "next": "refund"},
    "refund": {"tool": "refund", "args": {}},
}


def refunding(edges, result, error=None, **start):
    states = {"start": {"tool": "look", "args": {}, "next": edges, **start}, **STATES}
    fields = {"amount": {"type": "integer"}, "total": {"type": "number"}}
    journey = {"slug": "refund", "examples": ["refund me"], "fields": fields, "states": states}
    answers = {"look": (result, error), "refund": ({}, None)}
    return Table(release([journey], TOOLS), tool=lambda name, _: answers[name]).say("refund me")


@pytest.mark.parametrize("result", [{"total": None}, {}, None])
@pytest.mark.parametrize(
    "edges",
    [
        [LARGE, "refund"],
        ["refund", LARGE],
        [LARGE, "ask"],
        [LARGE, {"to": "refund", "if": "not error"}],
        [{"to": "refund", "if": "not results.start.total * 2 > 100"}],
        [{"to": "large", "if": "total > 100"}, "refund"],
        [{"to": "large", "if": "variables.paid > 100"}, "refund"],
    ],
)
def test_a_missing_number_stops_the_way_to_a_change(edges, result):
    table = refunding(edges, result, set={"total": "{{ result.total }}", "paid": "{{ result.total }}"})

    assert table.frame.phase == "stuck"
    assert [name for name, _ in table.calls] == ["look"]
    assert table.alerts[0].endswith(" is null")


@pytest.mark.parametrize(
    ("edges", "result", "error", "refunds"),
    [
        ([LARGE, "refund"], {"total": 0}, None, True),
        ([LARGE, "sorry"], {}, None, False),
        ([LARGE, "retry"], {}, None, False),
        ([LARGE, {"to": "refund", "if": "error"}], None, "down", True),
        ([{"to": "refund", "if": "result.total == null"}, LARGE], {}, None, True),
        ([{"to": "large", "if": "get(result, 'total', 0) > 100"}, "refund"], {}, None, True),
        ([{"to": "large", "if": "amount > 100"}, "ask"], {}, None, False),
        ([{"to": "large", "if": "variables.tries + 1 > 3"}, "refund"], {}, None, True),
    ],
)
def test_null_is_otherwise_neither_larger_nor_smaller(edges, result, error, refunds):
    table = refunding(edges, result, error)

    assert not table.alerts
    assert (("refund", {}) in table.calls) == refunds
