"""Single answers to a field's question, played through a journey that then calls a tool that changes things."""

from datetime import date, timedelta

from tests.support.tabletop import Table, release

TODAY = date(2030, 1, 7)


def expected_of(case):
    expected = case["expected"]
    if not isinstance(expected, dict):
        return expected
    if "days" in expected:
        return (TODAY + timedelta(expected["days"])).isoformat()
    return TODAY.replace(month=TODAY.month + 1, day=expected["next_month_day"]).isoformat()


def answer(case, model=None):
    states = {
        "start": {"ask": "value", "reply": case["question"], "next": "act"},
        "act": {"tool": "act", "args": {"value": "{{ value }}"}},
    }
    journey = {"slug": "demo", "examples": ["#"], "fields": {"value": case["field"]}, "states": states}
    table = Table(
        release([journey], {"act": {}}, language=case["language"], region="US"), at=f"{TODAY}T12:00:00"
    )
    table.say("#").model = model
    return table.say(case["typed"])


def sent(table):
    return [arguments["value"] for _, arguments in table.calls]
