import pytest

from core.runs.models import Event, Input
from core.runs.redaction import redact
from tests.agents.teams import IDEA, action, causes, load, newest_files, prompts, role, script, start
from tests.support.scripted import Answer


def files(**contents):
    return "\n".join(f"File: {name}.js\n```js\n{content}\n```" for name, content in contents.items())


def test_a_follow_up_revises_the_files_that_change_and_keeps_every_version(site, model):
    model.script = script(
        Code=[files(game="score = 0", grid="size = 4"), files(game="best = 0", grid="size = 4")]
    )
    load(site, role("a", IDEA, action("Code", files=True)), rounds=1)
    run = site.wait(start(site), "succeeded")["id"]
    assert site.api.post(f"runs/{run}/messages", json={"text": "add a high score"}).status_code == 202
    assert site.wait(run, "succeeded")["result"]["rounds"] == 2

    assert all(piece in prompts(model, "Code")[1] for piece in ("score = 0", "add a high score"))
    listed = site.get(f"runs/{run}/artifacts")["artifacts"]
    assert {file["path"]: file["version"] for file in listed} == {"game.js": 2, "grid.js": 1}
    assert site.get(f"runs/{run}/artifacts/game.js", version=1)["content"] == "score = 0\n"
    assert site.get(f"runs/{run}/artifacts/game.js", compare=1)["diff"].endswith("-score = 0\n+best = 0")
    assert newest_files(site, run) == {"game.js": "best = 0\n", "grid.js": "size = 4\n"}


def test_names_that_point_outside_stay_inside_the_run_and_its_zip(site, model, tmp_path):
    names = ["../../x", f"{tmp_path}/absolute.txt", "..\\..\\windows.txt", "C:/drive.txt"]
    model.script = script(Code="\n".join(f"File: {name}\n```\ncontent\n```" for name in names))
    load(site, role("a", IDEA, action("Code", files=True)), role("b", IDEA, action("B", file="{{ idea }}")))
    run = site.wait(start(site, "../../from-the-idea"), "succeeded")

    inside = {"x", f"{str(tmp_path)[1:]}/absolute.txt", "windows.txt", "drive.txt", "from-the-idea"}
    assert set(newest_files(site, run["id"])) == set(run["result"]["files"]) == inside
    assert not list(tmp_path.iterdir())


def test_a_generated_page_is_only_ever_sent_as_a_download(site, model):
    model.script = "<script>alert(1)</script>"
    load(site, role("a", IDEA, action("Page", file="页面/index.html")))
    run = site.wait(start(site))["id"]
    response = site.api.get(f"runs/{run}/artifacts/页面/index.html?download=1")

    assert response.text == "<script>alert(1)</script>"
    assert response.headers["Content-Type"] == "application/octet-stream"
    assert response.headers["Content-Disposition"].startswith("attachment")
    assert site.api.get(f"runs/{run}/artifacts/页面/index.html?version=2").status_code == 404


def test_a_prompt_can_read_another_roles_file(site, model):
    reader = role("b", "A", action("B", prompt="<B> {{ files['notes.md'] }}"))
    load(site, role("a", IDEA, action("A", file="notes.md")), reader)
    site.wait(start(site), "succeeded")
    assert prompts(model, "B")[0].endswith("<B> A is done")


def test_redacting_a_message_empties_the_files_that_it_carried(site, model):
    model.script = files(keys="a secret value")
    load(site, role("a", IDEA, action("Code", files=True)))
    run = site.wait(start(site), "succeeded")["id"]
    redact(Event.objects.get(id=site.events(run, "message")[1]["id"]), "an operator")
    assert "secret" not in str([newest_files(site, run), site.events(run), site.run(run)])
    assert "secret" not in str(list(Input.objects.values_list("data")))


def test_for_each_writes_a_file_a_call_and_a_retry_goes_on_from_the_one_that_failed(site, model):
    model.script = script(
        Plan={"files": ["a.py", "b.py", "c.py"]}, Write=["A = 1", Answer(status=401), "B = 2", "C = 3"]
    )
    write = action("Write", for_each="latest.Plan.files", file="src/{{ item }}")
    planner = role("planner", IDEA, action("Plan", output={"type": "object"}))
    load(site, planner, role("coder", "Plan", write, action("Sum"), mode="by_order"))
    run = site.wait(start(site), "failed")["id"]
    site.post(f"runs/{run}/retry")
    site.wait(run, "succeeded")

    assert newest_files(site, run) == {"src/a.py": "A = 1", "src/b.py": "B = 2", "src/c.py": "C = 3"}
    assert causes(site, run)[2:] == ["Write", "Write", "Write", "Sum"]
    assert "A = 1" in prompts(model, "Write")[-1]


def test_for_each_passes_on_an_empty_list_and_names_a_value_that_is_not_one(site, model):
    model.script = script(Plan=[{"files": []}, {"files": "a.py"}])
    planner = role("planner", IDEA, action("Plan", output={"type": "object"}))
    load(site, planner, role("coder", "Plan", action("Write", for_each="latest.Plan.files")))
    assert "nothing to do" in site.wait(start(site), "succeeded")["result"]["text"]
    assert 'needs a list, and latest.Plan.files is "a.py"' in site.wait(start(site), "failed")["error"]


@pytest.mark.parametrize("titles", [["长" * 34 + "上篇", "长" * 34 + "下篇"], ["Why?", "Why*"]])
def test_titles_that_are_alike_once_cut_or_made_safe_give_two_files(site, model, titles):
    model.script = script(Plan={"titles": titles}, Write=["one", "two"])
    write = action("Write", for_each="latest.Plan.titles", file="{{ item }}.txt")
    load(
        site, role("planner", IDEA, action("Plan", output={"type": "object"})), role("writer", "Plan", write)
    )
    run = site.wait(start(site), "succeeded")
    assert sorted(newest_files(site, run["id"]).values()) == ["one", "two"]
