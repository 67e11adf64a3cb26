"""Files are checked without being run, sent back once, and written through tools."""

import pytest

from agents.rules.files.syntax import syntax_error
from core.runs.models import Call, Event, Input
from core.runs.redaction import redact
from tests.agents.teams import IDEA, action, load, messages, newest_files, prompts, role, script, start
from tests.support.scripted import Answer, Use, calling


@pytest.mark.parametrize(
    ("path", "sound", "broken", "complaint"),
    [
        ("a.py", "\ufeffraise SystemExit", "x = 1\ndef f(:\n", "line 2"),
        ("a.py", "", "return 1", "outside function"),
        ("a.py", "x = ((1))", "x = " + "-" * 100_000 + "1", "nested too deeply"),
        ("a.js", "import a from './a.js'; class B { #c = a?.b ?? 1n }", "let a;\nlet b = ;", "line 2"),
        ("a.mjs", "#!/usr/bin/env node\nawait f();", "function f() {\n  if (a) {\n    b();\n", "line"),
        ("a.jsx", "const a = <p>{b}</p>;", "const a = 'open;", "line 1"),
        ("a.json", '{"a": [1]}', '{\n"a": 1,\n}', "line 3"),
        ("a.JSON", "null", "[NaN]", "NaN"),
        ("a.yml", "a: !Ref b\n---\n- 2020-13-45", "a: 1\n b: 2", "line 2"),
        ("a.toml", "[a]\nb = 1", "[a]\nb = yes", "line 2"),
        ("a.html", '<p>a<![b]><script type="text/x">{</script>', "<p>\n<script\n>\nf(;</script>", "line 4"),
        ("a.html", "<script>let a = {{ a | tojson }};</script>", "<script>let a;", "never closed"),
    ],
)
def test_a_sound_file_parses_and_a_broken_one_gets_its_error(path, sound, broken, complaint):
    assert syntax_error(path, sound) == ""
    assert complaint in syntax_error(path, broken)


def test_other_languages_and_json_with_comments_are_not_judged():
    assert not any(syntax_error(path, "// {") for path in ("a.rs", "Makefile", "web/tsconfig.json"))


def reply(**files):
    return "\n".join(
        f"File: {name.replace('_', '.')}\n```\n{content}\n```" for name, content in files.items()
    )


def run_coder(site, model, *answers, **more):
    model.script = script(Code=list(answers))
    load(site, role("coder", IDEA, action("Code", **(more or {"files": True}))), role("reader", "Code"))
    return site.wait(start(site), "succeeded")


def test_a_file_that_does_not_parse_goes_back_once_and_only_the_mended_one_is_published(site, model):
    run = run_coder(site, model, reply(a_py="A = (", b_py="B = 1"), reply(a_py="A = ()"))

    assert "Your a.py does not parse: SyntaxError on line 1" in prompts(model, "Code")[1]
    assert "A = (\n" in prompts(model, "Code")[1]
    assert newest_files(site, run["id"]) == {"a.py": "A = ()\n", "b.py": "B = 1\n"}
    assert [file["version"] for file in messages(site, run["id"])[1]["files"]] == [1, 1]
    assert "A = ()" in prompts(model, "Reader")[0] and "B = 1" in prompts(model, "Reader")[0]
    assert run["result"]["problems"] == []


@pytest.mark.parametrize("saving", [{"files": True}, {"file": "a.json"}])
@pytest.mark.parametrize("second", [reply(a_json="{"), "Sorry, I cannot.", Answer(status=401)])
def test_a_file_that_is_not_mended_is_kept_and_is_a_problem(site, model, saving, second):
    run = run_coder(site, model, reply(a_json="{"), second, **saving)

    assert len(prompts(model, "Code")) == 2
    assert newest_files(site, run["id"]) == {"a.json": "{\n"}
    [problem] = run["result"]["problems"]
    assert problem == {"path": "a.json", "message": messages(site, run["id"])[1]["files"][0]["problem"]}


def test_a_pages_local_files_must_exist_by_the_end_of_the_run(site, model):
    sources = ["js/a.js?v=2", "/static/b.js", "../gone.js", "https://example.com/c.js", "{{ url }}"]
    page = (
        "".join(f'<script src="{source}"></script>' for source in sources)
        + "<link rel=stylesheet href=s.css>"
    )
    later = "File: web/js/a.js\n```\na\n```\nFile: static/b.js\n```\nb\n```"
    model.script = script(Page=page, More=[later, "File: gone.js\n```\n```\nFile: web/s.css\n```\n```"])
    more = role("b", "Page", action("More", files=True))
    load(site, role("a", IDEA, action("Page", file="web/index.html")), more)
    run = site.wait(start(site), "succeeded")
    assert run["result"]["problems"] == [
        {"path": "web/index.html", "message": f"it loads {path}, which was never written"}
        for path in ("gone.js", "web/s.css")
    ]

    site.post(f"runs/{run['id']}/messages", text="Write the rest", send_to="b")
    assert site.wait(run["id"], "succeeded")["result"]["problems"] == []


def test_a_model_writes_and_edits_files_through_tools(site, model):
    exact = "# Tool\r\n```sh\nrun\n```"
    writes = [Use("write_file", {"path": "../README.md", "content": exact})]
    writes.append(Use("write_file", {"path": "a.py", "content": "A = 1\nB = 1 +\n"}))
    run = run_coder(
        site,
        model,
        Answer(calls=writes),
        calling("edit_file", path="b.py", old_text="1", new_text="2"),
        calling("edit_file", path="a.py", old_text="1", new_text="2"),
        calling("edit_file", path="a.py", old_text="C", new_text="2"),
        calling("edit_file", path="a.py", old_text="1 +", new_text="2"),
        calling("write_file", path="src/", content=""),
        "Done. Here is the gist of `a.py`:\n```python\nA, B = 1, 2\n```",
        calling("edit_file", path="a.py", old_text="A = 1", new_text="A = 3"),
        "",
    )
    expected = [
        "Saved README.md",
        "does not parse",
        "did you mean 'a.py'",
        "more than once",
        "is not in",
        "Saved",
        "name",
    ]
    assert all(piece in result for piece, result in zip(expected, model.requests[6].results, strict=True))
    assert newest_files(site, run["id"]) == {"README.md": exact, "a.py": "A = 1\nB = 2\n"}
    assert "B = 2" in prompts(model, "Reader")[0]

    site.post(f"runs/{run['id']}/messages", text="Make it three")
    site.wait(run["id"], "succeeded")
    assert newest_files(site, run["id"]) == {"README.md": exact, "a.py": "A = 3\nB = 2\n"}
    assert site.post(f"runs/{run['id']}/replay")["same"]


def test_a_model_that_keeps_writing_the_same_file_is_stopped_and_redaction_leaves_no_copy(site, model):
    run = run_coder(site, model, calling("write_file", path="key.py", content='KEY = "a secret välue"\n'))
    assert len(prompts(model, "Code")) == 2

    redact(Event.objects.get(id=site.events(run["id"], "message")[1]["id"]), "an operator")
    stored = [*Call.objects.values_list("request", "response"), *Input.objects.values_list("data")]
    assert "secret" not in str([stored, newest_files(site, run["id"]), site.events(run["id"])])


def test_calls_that_save_nothing_get_no_more_than_the_roles_steps(site, model):
    cut_off = Answer(calls=[Use("write_file", '{"path": "a.py", "content": "A')], finish="length")
    run = run_coder(site, model, lambda request: cut_off if request.tools else reply(a_py="A = 1"))
    assert len(prompts(model, "Code")) == 6
    assert newest_files(site, run["id"]) == {"a.py": "A = 1\n"}


def test_a_provider_without_tool_calling_is_asked_for_fenced_files(site, model):
    refusal = Answer({"error": {"message": "This model does not support tools"}}, 400)
    run = run_coder(site, model, lambda request: refusal if request.tools else reply(a_py="A = 1"))
    site.wait(start(site), "succeeded")

    assert newest_files(site, run["id"]) == {"a.py": "A = 1\n"}
    assert "write_file" not in prompts(model, "Code")[-1] and '"File: "' in prompts(model, "Code")[-1]


def test_a_reply_without_files_is_kept_whole(site, model):
    text = "What should it do? Meanwhile:\n```bash\nnpm start\n```"
    assert newest_files(site, run_coder(site, model, text)["id"]) == {"Code.md": text}
