"""Actions that run a command, and the shipped team that tests its code."""

import re
from pathlib import Path

from core.runs.models import Part
from tests.agents.teams import (
    IDEA,
    action,
    causes,
    load,
    messages,
    newest_files,
    play_2048,
    prompts,
    role,
    script,
    start,
)
from tests.support.scripted import Answer, Use, calling
from tests.support.waiting import eventually

TEST = """import unittest, calc
class Test(unittest.TestCase):
    def test(self):
        self.assertEqual(calc.ONE, 1)"""
ROUTES = [
    {"cause_by": "Passed", "if": "output.exit_code == 0"},
    {"cause_by": "Failed", "send_to": ["engineer"], "limit": 2},
]


def command(*words, **more):
    return {"name": "Run", "run": words, **more}


def load_tested_team(site):
    engineer = role("engineer", IDEA, action("Code", prompt="<Code> {{ idea }}", files=True))
    runner = role("runner", "Code", command("python3", "-m", "unittest", "discover", routes=ROUTES))
    load(site, engineer, runner, rounds=10)


def code(value):
    return f"File: calc.py\n```python\nONE = {value}\n```\nFile: test_calc.py\n```python\n{TEST}\n```"


def test_failing_tests_go_back_to_the_engineer_and_a_replay_runs_nothing(site, model, sandbox_on, settings):
    model.script = script(Code=[code(2), code(1)])
    load_tested_team(site)
    run = site.wait(start(site), "succeeded")

    assert causes(site, run["id"]) == [IDEA, "Code", "Failed", "Code", "Passed"]
    assert "exit code 1" in prompts(model, "Code")[1] and "2 != 1" in prompts(model, "Code")[1]
    output = run["result"]["output"]
    assert output == {"exit_code": 0, "stdout": "", "stderr": output["stderr"], "timed_out": False}
    assert "note" not in run["result"]
    assert [call["name"] for call in site.get(f"runs/{run['id']}/calls")["results"]].count("sandbox") == 2

    settings.REPERTORY_SANDBOX = "off"
    assert site.post(f"runs/{run['id']}/replay")["same"]


def test_a_run_whose_tests_never_pass_says_so(site, model, sandbox_on):
    model.script = script(Code=code(2))
    load_tested_team(site)
    run = site.wait(start(site), "succeeded")
    assert causes(site, run["id"]).count("Failed") == 2
    assert run["result"]["note"] == "Run ended with exit code 1 the last time that it ran."


def test_a_command_needs_no_model_takes_text_as_one_word_and_changes_only_its_copy(site, sandbox_on):
    write = command("echo", "first", name="Write", file="log.txt")
    read = {
        "name": "Read",
        "run": """sh -c 'cat log.txt; rm log.txt; printf %s "$0"' {{ idea | default("a b") }}""",
    }
    slow = command("sh", "-c", "seq 5000; sleep 20", name="Slow", seconds=0.5)
    load(site, role("a", IDEA, write, read, slow, mode="by_order"))
    run = site.wait(start(site, "it's $(echo x); *"), "succeeded")

    _, written, read, slow = messages(site, run["id"])
    assert read["output"]["stdout"] == written["text"] + "it's $(echo x); *"
    assert newest_files(site, run["id"]) == {"log.txt": written["text"]}
    assert slow["output"]["timed_out"] and "timed out" in slow["text"]
    assert "\n5000\n" in slow["text"] and len(slow["text"]) < 4000


def test_without_the_setting_nothing_starts_or_goes_on(site, sandbox_on, settings):
    load(site, {"slug": "you", "human": True, "watch": IDEA}, role("a", "Reply", command("true")))
    run = start(site)
    question = site.question(run)
    settings.REPERTORY_SANDBOX = "off"
    site.post(f"runs/{run}/answer", question=question["id"], text="Go on")
    assert "REPERTORY_SANDBOX=bubblewrap" in site.wait(run, "failed")["error"]

    requests = {
        "teams/team/runs": {"idea": "x"},
        f"runs/{run}/messages": {"text": "x"},
        f"runs/{run}/retry": {},
        f"runs/{run}/fork": {"offset": 3},
    }
    for path, body in requests.items():
        response = site.api.post(path, json=body)
        assert response.status_code == 409 and "REPERTORY_SANDBOX" in response.json()["error"]["message"]
    assert site.get("runs")["count"] == 1
    assert "the sandbox is off" in site.visitor().get("/teams/").text


def test_a_cancel_frees_the_worker(site, sandbox_on):
    load(site, role("a", IDEA, command("sleep", 30)))
    run = start(site)
    eventually(lambda: Part.objects.filter(lease_until__isnull=False).exists())
    site.post(f"runs/{run}/cancel")
    eventually(lambda: not Part.objects.exists(), 15)


def software_script(language, written, repair):
    """Plays every role of `software-tested`."""
    tasks = [{"file": path, "task": "Do it"} for path in list(written)[:-1]]

    def answer(request):
        if request.schema:
            return {"language": language, "tasks": tasks}
        if request.tools:
            return "Mended." if request.results else repair
        if "Write a short test" in request.prompt:
            return f"```\n{list(written.values())[-1]}```"
        if file := re.search(r"Write (\S+): Do it", request.prompt):
            return f"```\n{written[file[1]]}```"
        return "A document."

    return answer


def test_software_tested_repairs_a_python_program(site, model, sandbox_on):
    repair = Answer(calls=[Use("write_file", {"path": "calc.py", "content": "ONE = 1"})])
    model.script = software_script("python", {"calc.py": "ONE = 2\n", "tests": f"{TEST}\n"}, repair)
    site.examples()
    run = site.wait(start(site, "A calculator in Python", "software-tested"), "succeeded")

    assert causes(site, run["id"])[1:] == [
        "WriteRequirements", "WriteInterfaces", "PlanTasks", "WriteFile", "WriteTests", "Failed", "Repair", "Passed",
    ]  # fmt: skip
    assert run["result"]["files"] == ["docs/requirements.md", "docs/design.md", "calc.py", "test_program.py"]


def test_software_tested_repairs_a_game_which_is_then_played_in_the_preview(site, model, sandbox_on, page):
    game = Path(__file__).with_name("game")
    written = {
        name: (game / f"{name}.txt").read_text() for name in ("logic.js", "index.html", "program.test.js")
    }
    repair = calling("edit_file", path="logic.js", old_text="tile * 3", new_text="tile * 2")
    model.script = software_script("javascript", written, repair)
    site.examples()
    run = site.wait(start(site, "Create a 2048 game", "software-tested"), "succeeded")

    assert causes(site, run["id"])[-3:] == ["Failed", "Repair", "Passed"]
    assert run["result"]["problems"] == []
    play_2048(page, run["id"])
