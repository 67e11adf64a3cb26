import pytest

from tests.agents.teams import causes, play_2048, start

pytestmark = [pytest.mark.live, pytest.mark.timeout(1800)]


def test_the_software_team_leaves_a_prd_a_design_and_code(site, live_model):
    site.examples()
    run = site.wait(start(site, "Create a 2048 game", "software"), "succeeded", seconds=1700)

    prd, design, *code = run["result"]["files"]
    assert (run["result"]["rounds"], prd, design) == (3, "docs/prd.md", "docs/design.md")
    assert any(path.endswith((".html", ".js", ".py")) for path in code)


def test_the_newsroom_brings_an_article_to_its_editor(site, live_model):
    site.examples()
    run = start(site, "Should cities ban cars from their centres?", "newsroom")
    [question] = site.wait(run, "waiting", seconds=1700)["waiting_for"]
    site.post(f"runs/{run}/answer", question=question["id"], decision="approve")
    assert "car" in site.wait(run, "succeeded")["result"]["text"].lower()


def software_tested(site, idea):
    site.examples()
    run = site.wait(start(site, idea, "software-tested"), "succeeded", seconds=1700)
    print(causes(site, run["id"]), run["result"]["files"], run["usage"], run["result"]["text"], sep="\n")
    assert causes(site, run["id"])[-1] == "Passed"
    assert run["result"]["problems"] == []
    return run["id"]


def test_software_tested_makes_a_game_that_can_be_played(site, live_model, sandbox_on, page):
    play_2048(page, software_tested(site, "Create a 2048 game"))


def test_software_tested_makes_a_to_do_list_whose_tests_pass(site, live_model, sandbox_on):
    software_tested(site, "A command-line to-do list in Python")
