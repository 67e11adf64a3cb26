from datetime import UTC, datetime

import pytest

from core.tools import ToolContext, ToolError
from core.tools.specs import BUILT_IN
from orchestration.builtin.dates import add_to_date, current_time, days_between
from orchestration.builtin.numbers import calculate, convert_units
from orchestration.builtin.python import run_python
from orchestration.builtin.queries import query_csv, query_json
from orchestration.rules.arguments import fill
from orchestration.rules.scope import Scope


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1 + 0.2", 0.3),
        ("2^10 ÷ 4", 256),
        ("round(sqrt(2), 3)", 1.414),
        ("max(1, -2) * 10**20", 10**20),
        ('"12 * 17"', 204),
        ("17% of 240 =", 40.8),
    ],
)
def test_arithmetic_is_worked_out(expression, value):
    assert calculate(expression) == value


@pytest.mark.parametrize(
    "expression", ["1/0", "price * 2", "9**9**9", "'a' * 3", "(1).real", "", "(-1)**0.5", "1e308*10", "f(2)"]
)
def test_what_is_not_plain_arithmetic_is_a_tool_error(expression):
    with pytest.raises(ToolError):
        calculate(expression)


@pytest.mark.parametrize(
    ("given", "value"),
    [((26.2, "miles", "km"), 42.1648128), ((100, "C", "Fahrenheit"), 212), ((36, "km/h", "m/s"), 10),
     ((1, "m^2", "square centimeters"), 10_000)],
)  # fmt: skip
def test_units_are_converted(given, value):
    assert convert_units(*given) == value


@pytest.mark.parametrize("units", [("kg", "km"), ("blorp", "km"), ("m**9**9**9", "m"), ("", "m")])
def test_units_that_do_not_fit_are_a_tool_error(units):
    with pytest.raises(ToolError):
        convert_units(1, *units)


def test_dates_are_moved_and_compared():
    assert add_to_date("2028-01-31", months=1) == {"date": "2028-02-29", "weekday": "Tuesday"}
    assert days_between("2027-03-01", "2027-02-01") == -28
    assert (
        abs((datetime.fromisoformat(current_time("Asia/Tokyo")["iso"]) - datetime.now(UTC)).total_seconds())
        < 60
    )


def test_a_bad_date_or_zone_says_how_to_write_one():
    with pytest.raises(ToolError, match="YYYY-MM-DD"):
        days_between("1 May", "2027-01-01")
    with pytest.raises(ToolError, match="Asia/Shanghai"):
        current_time("Mars")


def test_json_is_queried_as_data_or_as_text():
    assert query_json({"items": [{"n": 1}, {"n": 5}]}, "items[?n > `2`].n") == [5]
    assert query_json('[{"n": 1}, {"n": 5}]', "sum([].n)") == 6


def test_a_query_cannot_double_its_way_out_of_memory():
    with pytest.raises(ToolError, match="too much"):
        query_json(["x" * 100_000], "|".join(["[@,@]"] * 40))


@pytest.mark.parametrize(
    "text",
    ["city,zip,sum\nOslo,0150,2.5\n\nOslo,0151,4", "\ufeffcity;zip;sum\r\nOslo;0150;2.5\r\nOslo;0151;4\r\n"],
)
def test_csv_has_numbers_but_keeps_leading_zeros(text):
    assert query_csv(text, "[sum([?city=='Oslo'].sum), [0].zip]") == [6.5, "0150"]


@pytest.mark.parametrize("above", ["Sales report\n\n", "sep=,\n", "```csv\n"])
def test_what_stands_above_a_header_is_skipped(above):
    assert query_csv(f"{above}city,day,sum\nOslo,1,1.5E+01", "[].{total: sum} | [0].total") == 15


def test_a_misspelt_column_is_an_error_and_not_a_zero():
    with pytest.raises(ToolError, match="The columns are: City, Sum"):
        query_csv("City,Sum\nOslo,4", "sum([].summ)")


def test_a_percentage_inside_a_sum_is_refused_rather_than_misread():
    with pytest.raises(ToolError):
        calculate("100 / 10% of 50")


@pytest.mark.parametrize(
    "expression", ["100 +  + 5", "100 -  - 5", " - 5", "2 * ( + 5)", "max(1, )", "100++5"]
)
def test_a_gap_where_a_number_should_be_is_refused(expression):
    with pytest.raises(ToolError, match="A number is missing"):
        calculate(expression)


def test_a_thousands_comma_is_not_taken_for_two_arguments():
    with pytest.raises(ToolError, match="whether 1,200 is one number or two"):
        calculate("max(1,200, 5)")
    assert calculate("max(1,200,5)") == 200


@pytest.mark.parametrize(
    ("expression", "cause"), [("2030-12-15 - 2030-11-10", "a date"), ("100 * 20% + 5", "a remainder")]
)
def test_a_date_or_a_percentage_is_not_taken_for_arithmetic(expression, cause):
    with pytest.raises(ToolError, match=cause):
        calculate(expression)


def test_a_negative_result_is_squared_with_its_sign():
    scope = Scope({"steps": {"a": -3}}, frozenset())
    assert calculate(fill(BUILT_IN["calculate"], "expression", "1 + {{ steps.a }}^2", scope)) == 10


def test_a_negative_number_is_no_gap():
    assert calculate("-1 - -5 * ( -2) + 1e+1") == -1


def test_the_clock_is_in_the_installations_time_zone_unless_one_is_given(settings):
    settings.TIME_ZONE = "Pacific/Kiritimati"
    assert current_time()["iso"].endswith("+14:00")
    assert current_time("UTC")["iso"].endswith("+00:00")


def python(code, **inputs):
    return run_python(code, ToolContext("run", "key"), inputs)


def test_python_computes_over_its_inputs_and_gives_plain_data():
    code = """
import collections, datetime, itertools, json, math, re
totals = collections.defaultdict(float)
for row in rows:
    print(row)
    totals[row["who"]] += row["sum"]
{"totals": dict(totals), "pair": (1, datetime.date(2030, 1, 5))}
"""
    rows = [{"who": "Ann", "sum": 0.1}, {"who": "Ann", "sum": 0.2}]
    assert python(code, rows=rows) == {"totals": {"Ann": 0.3}, "pair": [1, "2030-01-05"]}


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("x = 1", "must end with an expression"),
        ("print(1)", "End the code with the value"),
        ("x = {}\nx['totl']", "(?s)KeyError.*totl.*line 2"),
        ("1 +", "SyntaxError"),
        ("float('nan')", "not a finite number"),
        ("len", "Give numbers"),
        ("open('notes.txt').read()", "Error"),
        ("import socket\n1", "ModuleNotFoundError"),
        ("import subprocess\n1", "ModuleNotFoundError"),
        ("len('x' * 10**9)", "MemoryError"),
        ("while True:\n    pass\n1", "TimeoutError"),
    ],
)
def test_python_that_gives_no_value_or_passes_a_limit_is_a_tool_error(code, cause, monkeypatch):
    monkeypatch.setattr("orchestration.builtin.python.MAX_SECONDS", 0.5 if "while" in code else 10)
    with pytest.raises(ToolError, match=cause):
        python(code)
