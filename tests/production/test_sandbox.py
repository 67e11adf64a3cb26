"""What authors write cannot reach Python, hang a worker or use up its memory."""

import resource
import subprocess
import sys

import pytest

from core.expressions import ExpressionError, evaluate
from core.schema import schema_problems
from core.templating import TemplateError, render

NAMES = {"text": "abc", "row": {"a": 1}, "rows": [1]}
MEGA = "{% set m = 'a' * 100000 %}{% set m = m ~ m ~ m ~ m ~ m ~ m ~ m ~ m ~ m %}"
GREEDY = [
    "{{ range(99999) | select('in', range(-99999, 0) | list) | list }}",
    "{{ range(0, 99999 * (2 ** 61 - 1), 2 ** 61 - 1) | unique | list | length }}",
    "{{ range(99999) | sort(attribute='a.' * 40000) }}",
    "{{ range(99999) | map('default', 'a' * 99999) | map('string') | map('replace', '1', 'a' * 99999) | list }}",
    MEGA + "{{ m | replace('a', m) }}",
    MEGA + "{{ m | list | join(m) }}",
    MEGA + "{{ m | trim(m | replace('a', 'b') ~ 'a') }}{{ m }}",
    "{% set a = [1] %}" + "{% set a = [a, a] %}" * 60 + "{{ a }}",
    "{% set a = 9 %}" + "{% set a = a * a %}" * 60,
    "{{ '%999999999s' | format('a') }}",
    "{{ range(10 ** 9) | list }}",
    "{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}",
]
RENDER_ALL = """
import sys
from core.templating import TemplateError, render
for source in sys.stdin.read().splitlines():
    try:
        print("rendered", len(render(source, {})), source[-70:], flush=True)
    except TemplateError as error:
        print("refused", str(error) or "MemoryError", flush=True)
"""


@pytest.mark.slow
def test_greedy_templates_are_refused_within_a_memory_cap_and_a_processor_time_cap():
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (300 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    done = subprocess.run(
        [sys.executable, "-c", RENDER_ALL],
        input="\n".join(GREEDY),
        capture_output=True,
        text=True,
        preexec_fn=cap,
    )

    lines = done.stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["refused"] * len(GREEDY), done.stdout + done.stderr
    assert not [line for line in lines if line.endswith("template: ")], "that was the cap, not the guard"


@pytest.mark.parametrize(
    "source",
    [
        "text.__class__", "text['__class__']", "row.keys", "rows.__len__", "range.__globals__", "lipsum", "cycler",
        "text | attr('__class__')", "[text] | map(attribute='__class__') | list", "'{0.__class__}'.format(text)",
        "self._TemplateReference__context", "[row] | sum(attribute='__class__')", "().__class__.__base__",
    ],
)  # fmt: skip
def test_neither_templates_nor_expressions_reach_a_python_object(source):
    for work in (lambda: render("{{ " + source + " }}", NAMES), lambda: evaluate(source, NAMES)):
        try:
            assert work() in ("", None)
        except (TemplateError, ExpressionError):
            continue


@pytest.mark.parametrize(
    "source", ["(2 ** 2000) ** 2000", "[[0] * 9999] * 9999", "'%9999999999s' % 1", "-" * 3000]
)
def test_greedy_expressions_are_refused(source):
    with pytest.raises(ExpressionError):
        evaluate(source, NAMES)


def test_a_schemas_pattern_cannot_backtrack_for_ever():
    schema = {"properties": {"code": {"pattern": "^(a|aa)+$"}}}

    assert [problem.path for problem in schema_problems(schema, {"code": "a" * 200 + "!"})] == [("code",)]
    assert not list(schema_problems(schema, {"code": "aaa"}))
