import io

import pytest
from django.core.management import CommandError, call_command

from tests.agents.teams import IDEA, action, load, role, script


@pytest.fixture
def team(site, model, settings):
    settings.REPERTORY_EMBEDDED = False  # leaves the work to the site's worker, as in a fleet
    return lambda *arguments: call_command("team", *arguments)


def test_the_command_shows_the_work_asks_its_questions_and_writes_the_files(
    site, model, team, tmp_path, capsys, monkeypatch
):
    model.script = script(Write=["first draft", "second draft"])
    routes = [{"cause_by": "Good"}, {"cause_by": "Again", "send_to": ["writer"]}]
    writer = role("writer", IDEA, action("Write", file="docs/text.md"))
    load(site, writer, role("other"), role("you", "Write", action("Judge", routes=routes), human=True))
    monkeypatch.setattr("sys.stdin", io.StringIO("reject make it shorter\napprove\n"))
    team("team", "write", "a", "note", "--out", str(tmp_path))

    shown = capsys.readouterr().out
    assert "--- other: Other ---\nOther is done" in shown
    assert "docs/text.md (version 2)" in shown
    assert "make it shorter" in model.requests[-1].prompt
    assert (tmp_path / "docs/text.md").read_text() == "second draft"


def test_the_command_fails_when_the_run_does_not_finish(site, team, capsys):
    load(site, role("a"), role("b", "A"))
    with pytest.raises(CommandError, match="The run is paused"):
        team("team", "x", "--rounds", "1")
    assert "work left for b" in capsys.readouterr().out
    with pytest.raises(CommandError, match="did you mean 'team'"):
        team("teem", "x")
