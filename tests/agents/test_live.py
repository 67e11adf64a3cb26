import pytest

from tests.agents.teams import start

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
