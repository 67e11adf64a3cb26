from datetime import UTC, datetime

import pytest

from core.expressions import ExpressionError, evaluate, names_in_expression, paths_in_expression
from core.templating import TemplateError, paths_in_template, render, render_checked, render_value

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
    "source",
    [
        "count = 3",
        "open('x')",
        "9 ** 9 ** 9",
        "'a' * 10 ** 9",
        "{x for x in 'a'}",
        "len(1, 2)",
        "result.name.upper()",
    ],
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


ORDER = {
    "order": {
        "total": "250.00",
        "tax": "9.5",
        "count": "3",
        "boxes": "12",
        "note": None,
        "lines": [{"id": "a", "price": "100.10"}, {"id": "b", "price": "9.2"}, {"id": "c", "price": 20}],
        "stock": {"x": 1, "y": 2},
    },
    "odd": {"grouped": "1,200", "dollars": "$250.00", "comma": "2,5", "word": "N/A", "unit": "250 EUR"},
    "now": "2030-01-31T12:00:00+01:00",
}


def both(source, names=ORDER, **options):
    """Ways to work out one source: as an expression and as a template."""
    return [
        lambda: evaluate(source, names, **options),
        lambda: render_value("{{ " + source + " }}", names, **options),
    ]


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("order.total > 100 and 1000 > order.total > order.tax", True),
        ("order.total == 250 and order.total != 25 and order.total in [250, 300]", True),
        ("order.total + order.tax", 259.5),
        (
            "[order.total - 50, order.count * 2, order.total / 2, -order.count, order.count % 2]",
            [200, 6, 125, -3, 1],
        ),
        ("[round(order.total), round('2.346', 2), abs('-2')]", [250, 2.35, 2]),
        ("sum(['0.1', 0.2])", 0.3),
        ("sorted(['100', '9', 20])", ["9", 20, "100"]),
        ("[max(['100', '9']), min(order.total, 99), min([], default=0)]", ["100", 99, 0]),
        ("sorted(order.lines, key='price', reverse=true)[:2][-1].id", "c"),
        ("order.lines['1'].id", "b"),
        ("['007' == '7', odd.word == 0, '2030-01-31' > '2030']", [False, False, True]),
        ("['0' * 3, '44' + order.count, order.count + '' + order.boxes]", ["000", "443", "312"]),
        ("[any(values(order.stock)), all([]), len(order.lines)]", [True, True, 3]),
        ("[get(order, 'gift', 5), get(order.note, 'x'), get(order, 'count', 1)]", [5, None, "3"]),
        ("[now == now(), now > '2030-01-31T11:30:00Z']", [True, False]),
        ("hours_between('2030-01-31T09:30:00Z', now)", 1.5),
        (
            "[days_between('2030-01-01', now), days_between('2030-01-02T12:00', '2030-01-01T00:00')]",
            [30, -1.5],
        ),
    ],
)
def test_expressions_and_templates_share_functions_and_read_numbers_in_text(source, value, strict):
    assert [work() for work in both(source, strict=strict)] == [value, value]


@pytest.mark.parametrize(
    "source",
    [
        *(f"odd.{key} > 100" for key in ORDER["odd"]),
        *(f"odd.{key} > order.total" for key in ORDER["odd"]),
        "odd.grouped == 1200",
        "250 in [odd.dollars]",
        "odd.dollars * 2",
        "odd.comma + order.tax",
        "order.count + order.boxes",
        "sum([1, odd.word])",
        "max(['10', odd.word])",
        "sorted([odd.grouped, '30'])",
        "days_between('last week', now)",
    ],
)
def test_text_that_is_no_plain_number_stops_the_work(source):
    for work in both(source):
        with pytest.raises((ExpressionError, TemplateError), match="the text '"):
            work()


def test_filters_read_numbers_in_text():
    source = (
        "{{ order.lines | sum(attribute='price') }} {{ order.lines | sort(attribute='price') | join('', 'id') }} "
        "{{ (order.lines | max(attribute='price')).id }} {{ order.tax | round }} {{ order.total | int }} "
        "{{ order.lines | selectattr('price', 'gt', 10) | map(attribute='id') }} {{ '%.1f' | format(order.total) }}"
    )

    assert render(source, ORDER) == "129.3 bca a 10.0 250 a, c 250.0"
    with pytest.raises(TemplateError, match="1,200"):
        render("{{ odd.grouped | int }}", ORDER)


def test_comprehensions_filter_nest_and_keep_their_variables_to_themselves():
    assert evaluate("[line.id for line in order.lines if line.price > 10]", ORDER) == ["a", "c"]
    assert evaluate("sum(a * b for a in [1, 2] for b in values(order.stock))", ORDER) == 9
    assert evaluate("[[order for order in [1]], order.count]", ORDER) == [[1], "3"]
    assert evaluate("[x for x in order.nothing]", ORDER) == []


@pytest.mark.parametrize(
    "source",
    [
        "any(false for a in 'x' * 9999 for b in 'x' * 9999)",
        "[big for big in ['x' * 99999] for copy in 'x' * 9999]",
        "[[[a, a, a, a] for a in [[b, b, b, b]]] for b in ['x' * 99999] for c in 'xxxx']",
    ],
)
def test_comprehensions_are_bounded(source):
    with pytest.raises(ExpressionError, match="at most"):
        evaluate(source, {})


def test_a_name_of_the_authors_wins_over_a_new_one_and_the_function_stays():
    names = {"min": 4, "values": [7, 2], "now": "yes"}

    assert [work() for work in both("[min(values) + min, now]", names)] == [[6, "yes"]] * 2
    for work in [*both("now()", names), *both("now", {}, strict=True)]:
        assert abs(datetime.fromisoformat(work()) - datetime.now(UTC)).total_seconds() < 60


def test_what_is_read_can_be_listed():
    source = (
        "sum(x.n for x in args.lines if x.k == kind) > get(args, 'cap', limits[0]) and now() > rows[i].at"
    )

    assert paths_in_expression(source) == (
        ("args", "lines"),
        ("kind",),
        ("args", "cap"),
        ("limits", 0),
        ("rows",),
        ("i",),
    )
    assert names_in_expression("max(min, now)") == {"min", "now"}
    assert paths_in_template(
        {"a": ["{% for x in args.lines %}{{ x.n }}{{ round(get(args, 'cap', d)) }}{% endfor %}"]}
    ) == (
        ("args", "lines"),
        ("args", "cap"),
        ("d",),
    )


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("ordr.total", "no 'ordr'; the names are: order, odd, now"),
        ("not order.totl", "order has no key 'totl'; its keys are: total, tax"),
        ("order.lines[3]", "order.lines has no item 3; it is a list of 3"),
        ("order.note.x == null", "order.note has no key 'x'; it is null"),
        ("get(ordr, 'total', 0)", "no 'ordr'"),
        ("not order.note > 3", "null"),
        ("order.note + 1", "null"),
        ("'x' not in order.note", "null"),
        ("len(order.note) == 0", "null"),
        ("max([]) == null", "empty list"),
    ],
)
def test_strict_work_fails_closed(source, cause):
    for work in both(source, strict=True):
        with pytest.raises((ExpressionError, TemplateError), match=cause):
            work()


def test_a_strict_template_checks_its_tests_and_loops_but_takes_a_default():
    assert (
        render("{{ order.a.b | default('none') }} {{ order.a is defined }}", ORDER, strict=True)
        == "none false"
    )
    assert (
        render("{% for l in order.lines %}{{ loop.index }}{{ l.id }}{% endfor %}", ORDER, strict=True)
        == "1a2b3c"
    )
    for source in (
        "{% if order.gift %}x{% endif %}",
        "{% for x in order.note %}{% endfor %}",
        "{{ order.lines | rejectattr('sold') | list }}",
        "{{ odd.word | int }}",
    ):
        with pytest.raises(TemplateError):
            render(source, ORDER, strict=True)


@pytest.mark.parametrize(
    "source",
    [
        "1 + {{ order.totl }}",
        "{{ order.totl | length }} lines",
        "{{ order.lines | map(attribute='totl') | join('+') }}",
        "{% set t = order.totl %}{{ t }}!",
        "{% for l in order.lines %}{{ l.totl }}{% endfor %}",
        "{{ order.totl if order.total else 0 }}",
    ],
)
def test_a_checked_template_does_not_print_a_missing_key(source):
    with pytest.raises(TemplateError, match="no key 'totl'; its keys are"):
        render_checked(source, ORDER)


def test_a_checked_template_may_test_for_a_missing_key():
    source = (
        "{% if order.x | length > 0 %}no{% endif %}{{ order.x or 'a' }}{{ order.x.y | default('b') }}"
        "{% set t = order.x %}{{ t if t else 'c' }}{{ order.note }}{{ order.note.x.y }}"
    )

    assert render_checked(source, ORDER, nullable={("order", "note")}) == "abc"


@pytest.mark.parametrize("fill", [render_value, render_checked])
@pytest.mark.parametrize(
    "path",
    ["count", "result", "result.items", "result['items'][1]", "result.items.0", "result.name[0]", "empty"],
)
def test_a_plain_template_gives_what_jinja_gives(fill, path):
    names = {**NAMES, "empty": None}
    through_jinja = f"({path} if true)"

    assert fill(f"{{{{ {path} }}}}", names) == fill(f"{{{{ {through_jinja} }}}}", names)
    assert fill(f"a\r\n {{{{- {path} }}}}\n", names) == fill(f"a\r\n {{{{- {through_jinja} }}}}\n", names)
