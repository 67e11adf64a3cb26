"""A misspelt key in an `if` or a `for_each` is an error, while a test for a key is not."""

import pytest

from core.expressions import ExpressionError
from orchestration.rules.files import File
from orchestration.rules.scope import Scope

ROWS = [{"amount": 5, "state": "open"}, {"amount": 7, "state": "paid", "coupon": "X"}]
SCOPE = Scope(
    {
        "steps": {"a": {"rows": ROWS, "status": "ok"}, "list": ROWS, "skipped": None},
        "inputs": {"file": File.of("a.csv", "", lambda: {"rows": ROWS})},
    },
    frozenset({("steps", "skipped")}),
)


@pytest.mark.parametrize(
    ("source", "key"),
    [
        ("len(steps.a.rowz)", "rowz"),
        ("steps.a.rowz", "rowz"),
        ("len(steps.a.entries) > 0", "entries"),
        ("len(steps.a['entries']) == 0", "entries"),
        ("len(steps.list.rows) > 0", "rows"),
        ("len(inputs.file.records) > 0", "records"),
        ("steps.a.outcome != 'ok'", "outcome"),
        ("'x' in steps.a.tags", "tags"),
        ("steps.a.entries[0].amount == 5", "entries"),
        ("any(row.amount > 1 for row in steps.a.entries)", "entries"),
        ("[row for row in steps.list if row.kind == 'open']", "kind"),
        ("sum(row.price for row in steps.list) > 1", "price"),
    ],
)
def test_a_key_that_is_used_and_not_there_is_named(source, key):
    with pytest.raises(ExpressionError, match=f"no key '{key}'"):
        SCOPE.evaluate(source)


@pytest.mark.parametrize(
    "source",
    [
        "steps.a.error",
        "steps.a.error.code",
        "steps.a.error != null",
        "steps.a.errors and len(steps.a.errors) > 0",
        "len(steps.a.errors or []) > 0",
        "get(steps.a, 'outcome') == 'failed'",
        "any(row.urgent for row in steps.list)",
        "[row for row in steps.list if row.coupon == 'Y']",
        "len(steps.skipped.rows) > 0",
    ],
)
def test_a_key_may_be_tested_for(source):
    assert not SCOPE.evaluate(source)


def test_an_item_may_lack_a_key_that_another_has():
    assert not SCOPE.with_item(ROWS, 0).evaluate("item.coupon == 'X'")
    with pytest.raises(ExpressionError, match="no key 'voucher'"):
        SCOPE.with_item(ROWS, 0).evaluate("item.voucher == 'X'")
