import json
import ntpath
import posixpath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.rules.files import one_file, several_files
from agents.rules.paths import MAX_LENGTH, confine, side_by_side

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
    assert several_files(reply, "Write.md") == [("src/app.py", "CODE\n")]


def test_a_name_in_the_first_comment_counts():
    reply = "```js\n// lib/grid.js\nlet a;\n```\n```html\n<!-- page.html -->\n<p>\n```"
    assert [path for path, _ in several_files(reply, "Write.md")] == ["lib/grid.js", "page.html"]


def test_unnamed_code_is_named_after_its_language_and_none_is_lost():
    reply = "```html\n<p>\n```\n```js\none\n```\n```js\ntwo\n```"
    assert several_files(reply, "Write.md") == [
        ("index.html", "<p>\n"),
        ("script.js", "one\n"),
        ("script-2.js", "two\n"),
    ]


def test_unnamed_code_revises_the_one_earlier_file_of_its_type():
    assert several_files("```js\nnew\n```", "Write.md", ["game.js", "index.html"]) == [("game.js", "new\n")]


def test_a_reply_without_code_is_kept_whole():
    assert several_files("I need more detail.", "Write.md") == [("Write.md", "I need more detail.")]


def test_one_code_file_loses_the_talk_around_it_but_a_document_keeps_its_code():
    reply = "Here it is:\n```python\nprint(1)\n```\nEnjoy."
    assert one_file("main.py", reply) == ("main.py", "print(1)\n")
    assert one_file("design.md", reply) == ("design.md", reply)
    assert one_file("design.md", "```markdown\n# Design\n```") == ("design.md", "# Design\n")
