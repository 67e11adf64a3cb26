import json
import ntpath
import posixpath
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.rules.files.extraction import as_reply, one_file, several_files
from agents.rules.paths import MAX_LENGTH, Paths, confine, side_by_side

PIECES = [
    "..",
    ".",
    "/",
    "\\",
    "C:",
    "~",
    " ",
    "\x00",
    "\n",
    "．",
    "／",
    "a",
    "con",
    ".git",
    "é",
    "\u202e",
    "x" * 150,
]


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("src/game.js", "src/game.js"),
        ("../../x", "x"),
        ("/etc/passwd", "etc/passwd"),
        ("a/../../b.txt", "a/b.txt"),
        ("C:\\Windows\\system.ini", "Windows/system.ini"),
        ("\\\\host\\share\\x", "host/share/x"),
        ("~/.bashrc", ".bashrc"),
        ("．．／x", "x"),
        (".git/hooks/pre-commit", "_git/hooks/pre-commit"),
        ("NUL.txt", "_NUL.txt"),
        ("文档/设计.md", "文档/设计.md"),
        ("..", "untitled"),
    ],
)
def test_a_name_becomes_a_path_inside_the_run(name, path):
    assert confine(name) == path


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_name_leaves_its_folder_on_any_system(name):
    path = confine(name)
    assert posixpath.normpath(posixpath.join("/run", path)) == f"/run/{path}"
    assert ntpath.normpath(ntpath.join("D:\\run", path)).startswith("D:\\run\\")
    assert path.isprintable() and len(path) <= MAX_LENGTH
    assert confine(path) == path


@pytest.mark.parametrize(
    "pattern",
    ["长" * 34 + "{}篇.txt", "x" * 120 + "{}/a.txt", "a/" * 9 + "{}/b.txt", "a." + "x" * 120 + "{}"],
)
def test_names_that_differ_only_in_what_is_cut_off_stay_different(pattern):
    assert confine(pattern.format("上")) != confine(pattern.format("下"))


def test_names_that_are_alike_once_made_safe_are_numbered_but_spellings_of_one_path_are_not():
    paths = Paths()
    names = ["why?.txt", "why*.txt", "./why?.txt", "src/a.py", "src\\a.py"]
    assert [paths.of(name) for name in names] == [
        "why_.txt",
        "why_-2.txt",
        "why_.txt",
        "src/a.py",
        "src/a.py",
    ]


def test_files_that_would_overwrite_each_other_when_unpacked_get_other_names():
    names = side_by_side(["README.md", "readme.md", "src", "src/a.py"])
    assert list(names.values()) == ["README.md", "readme-2.md", "src-2", "src/a.py"]


@pytest.mark.parametrize(
    "reply",
    [
        "File: src/app.py\n```python\nCODE\n```",
        "**File:** `src/app.py`\n\n```python\nCODE\n```",
        "### 1. `src/app.py`\nThe entry point.\n```python\nCODE\n```",
        "## Code: `src/app.py`\n```\nCODE\n```",
        "**src/app.py**:\r\n```python\r\nCODE\r\n```",
        "Put this in `src/app.py`:\n```python\nCODE\n```\nRun it:\n```bash\npython src/app.py\n```",
        "文件：src/app.py\n```python\nCODE\n```",
        "```python src/app.py\nCODE\n```",
        "```python:src/app.py\nCODE\n```",
        '```python title="src/app.py"\nCODE\n```',
        "```src/app.py\nCODE\n```",
        "1. src/app.py\n   ```python\n   CODE\n   ```",
        "File: src/app.py\n```python\nCODE\n",
        json.dumps({"files": [{"path": "src/app.py", "content": "CODE\n"}]}),
        "```json\n" + json.dumps({"files": {"src/app.py": "CODE\n"}}) + "\n```",
    ],
)
def test_a_file_is_found_however_the_model_names_it(reply):
    assert several_files(reply, {}) == {"src/app.py": "CODE\n"}


def cases(text):
    marked = re.compile(r"^@@ (earlier )?(.+)\n((?:.*\n)*?)@@\n", re.MULTILINE)
    for case in re.split("^=== ", text, flags=re.MULTILINE)[1:]:
        name, body = case.split("\n", 1)
        reply = marked.sub(lambda file: "" if file[1] else file[3], body)
        earlier = {path: content for is_earlier, path, content in marked.findall(body) if is_earlier}
        files = {path: content for is_earlier, path, content in marked.findall(body) if not is_earlier}
        yield pytest.param(reply, earlier, files, id=name)


REPLIES = list(cases(Path(__file__).with_name("replies.txt").read_text()))


@pytest.mark.parametrize(("reply", "earlier", "files"), REPLIES)
def test_a_reply_gives_its_files_and_no_others(reply, earlier, files):
    assert several_files(reply, earlier, list(earlier)) == files
    assert several_files(reply.replace("\n", "\r\n"), earlier, list(earlier)).keys() == files.keys()


LINES = [
    "```",
    "````",
    "```python",
    "~~~",
    "File: b.py",
    "# Title",
    "",
    "    ```",
    "> ```",
    "- x",
    '"""',
    "Run:",
]
TEXTS = st.lists(st.sampled_from(LINES), max_size=12).map(
    lambda lines: "".join(f"{line}\n" for line in lines)
)


@settings(max_examples=200)
@given(TEXTS, TEXTS)
def test_any_reply_can_be_read_and_files_in_long_enough_fences_come_back_exactly(first, second):
    assert all(confine(path) == path for path in several_files(first + second, {}))
    files = {"README.md": f"start\n{first}", "a.py": f"start\n{second}"}
    assert several_files(as_reply(files), {}) == files


def test_a_name_in_the_first_comment_counts():
    reply = "```js\n// lib/grid.js\nlet a;\n```\n```html\n<!-- page.html -->\n<p>\n```"
    assert list(several_files(reply, {})) == ["lib/grid.js", "page.html"]


def test_unnamed_code_is_named_after_its_language_and_none_is_lost():
    reply = "```html\n<p>\n```\n```js\none\n```\n```js\ntwo\n```"
    assert several_files(reply, {}) == {"index.html": "<p>\n", "script.js": "one\n", "script-2.js": "two\n"}


def test_unnamed_code_revises_the_one_earlier_file_of_its_type():
    earlier = {"game.js": "old\n", "index.html": "<p>\n"}
    assert several_files("```js\nnew\n```", earlier, list(earlier)) == {"game.js": "new\n"}


def test_unnamed_code_in_a_bare_fence_revises_the_file_that_it_resembles_and_never_fills_an_empty_one():
    earlier = {"__init__.py": "", "a.json": '{"a": [1, 2],}\n'}
    assert several_files('```\n{"a": [1, 2]}\n```', earlier, list(earlier)) == {"a.json": '{"a": [1, 2]}\n'}
    assert list(several_files("```python\nA = 1\n```", earlier, list(earlier))) == ["main.py"]


def test_unnamed_tests_do_not_overwrite_the_file_that_they_import():
    assert list(several_files("```python\nimport main\n```", {"main.py": "A = 1\n"})) == ["main-2.py"]


@pytest.mark.parametrize(
    ("path", "reply", "content"),
    [
        ("main.py", "Here it is:\n```python\nA\n```\nEnjoy.", "A\n"),
        ("main.py", "A", "A"),
        ("main.py", "```\nA\n```\nIt prints:\n```\na long line of output\n```", "A\n"),
        ("main.py", "```python\nA\n```\nRun it:\n```bash\npython main.py --with --options\n```", "A\n"),
        ("main.py", "```python\nA\n```\nUsage:\n```python\nimport main\nmain.go()\n```", "A\n"),
        ("main.py", "```python\nA = 1 +\n```\nHere is the fixed version:\n```python\nA = 1\n```", "A = 1\n"),
        ("src/b.py", "File: a.py\n```python\nLONGER\n```\nFile: b.py\n```python\nB\n```", "B\n"),
        ("run.sh", "```bash\npython app.py\n```", "python app.py\n"),
        ("Dockerfile", "Sure:\n```dockerfile\nFROM a\n```\n```bash\ndocker build -t a .\n```", "FROM a\n"),
        ("requirements.txt", "Here is requirements.txt:\n```\nflask\n```", "flask\n"),
        ("design.md", "Here it is:\n```python\nA\n```\nEnjoy.", None),
        ("notes.txt", "It starts so:\n```\nA\n```\nEnjoy.", None),
        ("design.md", "```markdown\n# Design\n```", "# Design\n"),
        ("README.md", "File: README.md\n```markdown\n# A\n```sh\nmake\n```\n```", "# A\n```sh\nmake\n```\n"),
    ],
)
def test_one_code_file_loses_the_talk_around_it_but_a_document_keeps_its_code(path, reply, content):
    assert one_file(path, reply) == (content or reply)
