import pytest

from tests.agents.teams import IDEA, action, load, role, start


def test_without_a_model_starting_a_team_says_so_and_links_to_the_set_up(site):
    load(site, role("a"))
    response = site.api.post("teams/team/runs", json={"idea": "x"})
    assert response.status_code == 409
    assert response.json()["error"]["details"] == {"setup": "/setup/"}


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ({}, "'idea' is required"),
        ({"idea": " "}, "it is empty"),
        ({"idea": "x" * 32_001}, "32,000"),
        ({"idea": "x", "rounds": 0}, "rounds"),
        ({"idea": "x", "budget": {"token": 5}}, "did you mean 'tokens'"),
        (["x"], "expected keys and values"),
    ],
)
def test_a_bad_request_to_start_is_refused_with_its_cause(site, body, complaint):
    load(site, role("a"))
    response = site.api.post("teams/team/runs", json=body)
    assert response.status_code == 400
    assert complaint in response.json()["error"]["message"]


def test_a_repeated_request_starts_one_run(site, model):
    load(site, role("a"))
    sent = [
        site.api.post("teams/team/runs", json={"idea": "x"}, headers={"Idempotency-Key": "k"}) for _ in "ab"
    ]
    assert [response.status_code for response in sent] == [202, 202]
    assert site.get("runs")["count"] == 1


def test_a_key_reaches_only_the_runs_that_its_scopes_allow(site, model):
    load(site, role("a"))
    run, runner, reader = start(site), site.scoped("run"), site.scoped("read")
    own = runner.post("teams/team/runs", json={"idea": "mine"}).json()["id"]

    assert reader.post("teams/team/runs", json={"idea": "x"}).status_code == 403
    assert reader.post(f"runs/{run}/messages", json={"text": "x"}).status_code == 403
    assert runner.get(f"runs/{run}/artifacts.zip").status_code == 404
    assert runner.post(f"runs/{own}/messages", json={"text": "x"}).status_code == 202
    assert "no role 'bob'" in runner.post(f"runs/{own}/messages", json={"text": "x", "send_to": "bob"}).text


def test_the_examples_have_no_warnings_and_survive_a_dump_and_load(site):
    site.examples()
    bundle = site.get("bundles", only=["roles", "teams"])
    changes = site.load(bundle)

    assert {"teams/software", "teams/software-tested", "teams/newsroom"} <= set(changes["unchanged"])
    assert not (changes["created"] or changes["updated"] or changes.get("warnings"))


def test_saving_a_team_warns_of_what_cannot_work_but_saves_it(site):
    changes = load(site, role("plan"), role("build", "Plann"))
    assert changes["warnings"] == [
        "teams/team: Nothing can wake the role 'build'.",
        "teams/team: Nothing produces 'Plann', which 'build' watches; did you mean 'Plan'?",
    ]
    assert len(site.api.patch("teams/team", json={"rounds": 2}).json()["warnings"]) == 2
    assert site.get("teams/team/diagram")["links"] == [{"from": None, "to": "plan", "causes": [IDEA]}]


def test_names_that_lead_nowhere_are_errors_and_nothing_is_loaded(site):
    bundle = {
        "format": 1,
        "tools": [{"name": "ask", "team": "crow"}],
        "roles": [role("writer", IDEA, action("Write", tools=["aks"]))],
        "teams": [{"slug": "crew", "roles": ["writer"]}, {"slug": "other", "roles": ["writter"]}],
    }
    details = site.api.post("bundles", json=bundle).json()["error"]["details"]
    assert {problem["path"]: problem["message"] for problem in details} == {
        "tools[0].team": "there is no team 'crow'; did you mean 'crew'?",
        "roles[0].actions[0].tools": "there is no tool 'aks'; did you mean 'ask'?",
        "teams[1].roles[0]": "there is no role 'writter'; did you mean 'writer'?",
    }
    assert site.get("roles")["count"] == 0


def test_a_role_cannot_be_deleted_while_a_team_has_it(site):
    load(site, role("a"))
    assert site.api.delete("roles/a").status_code == 409
    assert [site.api.delete(path).status_code for path in ("teams/team", "roles/a")] == [204, 204]
