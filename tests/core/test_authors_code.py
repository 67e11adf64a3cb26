import pytest

from core.expressions import ExpressionError, evaluate
from core.templating import TemplateError, render, render_value

NAMES = {"result": {"items": [1, 2], "name": "Ada"}, "count": 3}


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("len(result.items) == 2 and not result.missing", True),
        ("result.missing.deeper == null", True),
        ("unset > 3", False),
        ("count * 2 + 1", 7),
        ("'Ad' in result.name", True),
        ("result.__class__", None),
    ],
)
def test_expressions_read_plain_data(source, value):
    assert evaluate(source, NAMES) == value


@pytest.mark.parametrize(
    "source", ["count = 3", "open('x')", "9 ** 9 ** 9", "'a' * 10 ** 9", "[x for x in 'a']"]
)
def test_expressions_refuse_what_they_do_not_have(source):
    with pytest.raises(ExpressionError):
        evaluate(source, NAMES)


def test_a_lone_placeholder_keeps_its_type_and_a_missing_key_is_empty():
    assert render_value({"a": "{{ result.items }}", "b": "{{ count }}!"}, NAMES) == {"a": [1, 2], "b": "3!"}
    assert render("{{ result.items }}/{{ result.no.such }}/{{ ''.__class__ }}", NAMES) == "1, 2//"


@pytest.mark.parametrize(
    "source",
    [
        "{{ 'a' * 200000 }}",
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% set a = 'x' * 90000 %}" + "{% set a = a ~ a %}" * 30,
        "{{ result.name.upper() }}",
        "{% include 'x' %}",
        "{{ oops",
    ],
    ids=range(6),
)
def test_templates_are_bounded(source):
    with pytest.raises(TemplateError):
        render(source, NAMES)
