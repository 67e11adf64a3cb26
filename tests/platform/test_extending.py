"""A fifth kind of run, built from the files and commands that docs/extending.md prints."""

import ast
import re
import shlex

import pytest
from bs4 import BeautifulSoup
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command

from config import environment
from core.runs import kinds
from tests.support.deployments import ROOT, Deployment
from tests.support.waiting import eventually

PAGE = (ROOT / "docs" / "extending.md").read_text()


def write_the_app(folder):
    files = dict(re.findall(r"^`(poems/\S+)`[^\n]*\n\n```\w+\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
    for name, text in {"poems/__init__.py": "", **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.slow
def test_the_manuals_app_runs_on_its_own_queue_and_has_its_own_sidebar_group(tmp_path, provider, monkeypatch):
    write_the_app(tmp_path)
    monkeypatch.chdir(tmp_path)
    export, serve, worker, _ = (
        shlex.split(line, comments=True)
        for line in re.search(r"```sh\n(.*?)\n```", PAGE, re.DOTALL)[1].splitlines()
    )
    variable, value = export[1].split("=")
    provider.reply("Rain on the roof")

    with Deployment(tmp_path, **{variable: value}) as site, site.client() as browser:
        site.web = site.spawn(*serve[1:], "--port", str(site.port))
        site.spawn(*worker[1:])
        link = eventually(lambda: re.search(r"Sign in: (\S+)", site.log.read_text()), 120, site.log.read_text)
        browser.base_url = site.url
        browser.get(link[1])
        browser.headers["Accept"] = "text/html"
        assert "need one: Team, Task, Poem." in browser.get("/setup/").text
        site.use_model(provider)

        home = BeautifulSoup(browser.get("/").raise_for_status().text, "lxml")
        sidebar = " ".join(home.select_one("#nav-sidebar-apps").stripped_strings)
        assert re.search(r"Village .* Poetry .*New poem Activity", sidebar), sidebar
        assert "Write a poem" in home.select_one("a.d-way[href='/poems/']").text

        form = BeautifulSoup(browser.get("/poems/").text, "lxml").select_one("form.r-form")
        token = {"csrfmiddlewaretoken": form.select_one("[name=csrfmiddlewaretoken]")["value"]}
        assert browser.post("/poems/", data={"topic": " ", **token}).status_code == 400
        run_page = browser.post("/poems/", data={"topic": "rain", **token}).headers["location"]

        assert site.wait(run_page.split("/")[-2])["result"] == "Rain on the roof"
        assert "Write a haiku about rain." in str(provider.requests[0])
        assert "Poem · haiku" in browser.get(run_page).text
        workers = site.get("dashboard")["workers"]
        assert [each["queues"] for each in workers["living"]] == [["poems"]]
        assert workers["unserved_queues"] == ["chat", "ticks", "work"]


def test_a_name_that_could_never_work_is_refused():
    with pytest.raises(ImproperlyConfigured, match="cannot be a kind's name"):
        kinds.register(kinds.Kind("poem/short", "Poem", print))
    with pytest.raises(ImproperlyConfigured, match="cannot be a queue's name"):
        kinds.register(kinds.Kind("poem", "Poem", print, queue="poems,songs"))


def test_an_app_that_cannot_be_found_is_named(monkeypatch):
    monkeypatch.setenv("REPERTORY_APPS", "json, no_such_app.extra")
    with pytest.raises(ImproperlyConfigured, match=r"REPERTORY_APPS names 'no_such_app\.extra'"):
        environment.packages("REPERTORY_APPS")


def test_no_string_in_core_is_the_name_of_an_apps_kind():
    names = {name for name, kind in kinds.KINDS.items() if not kind.step.__module__.startswith("core.")}
    found = {
        (str(path.relative_to(ROOT)), node.value)
        for path in (ROOT / "core").rglob("*.py")
        if "migrations" not in path.parts
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and node.value in names
    }
    assert found == {
        ("core/sandbox/usage.py", "task"),  # a folder in /proc
        ("core/mcp/offers.py", "session"),  # a key of any conversational kind's MCP tool
        ("core/mcp/server.py", "session"),
    }


def test_an_apps_flag_for_serve_can_be_held_to_loopback():
    with pytest.raises(CommandError, match="--open-world works on a loopback address only"):
        call_command("serve", "--open-world", "--host", "not-loopback.invalid")
