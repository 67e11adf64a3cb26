"""Admin warns before a slip does harm: a name that is in use, a lock-out, a double-click."""

import re
from html import unescape

import pytest
from django.apps import apps
from django.contrib.auth.models import Group, User
from playwright.sync_api import expect

from core.access.models import ApiKey, Secret
from core.access.signin import ensure_groups, owner
from core.runs.models import Run
from tests.agents import teams

HEADERS = {"Authorization": "Bearer {{ secrets.shop }}"}
BUNDLE = {
    "tools": [
        {"name": "find", "http": {"url": "https://shop.example/find", "headers": HEADERS}},
        {"name": "drop", "http": {"url": "https://shop.example/drop"}, "lookups": {"it": {"tool": "find"}}},
        {"name": "ask_crew", "team": "crew"},
    ],
    "roles": [teams.role("clerk", teams.IDEA, teams.action("Look", tool="find"), model="scripted")],
    "teams": [{"slug": "crew", "roles": ["clerk"]}],
    "workflows": [{"slug": "nightly", "steps": [{"id": "a", "tool": "find"}]}],
    "agents": [{"slug": "desk", "name": "<i>Desk", "tools": ["find"], "models": {"writing": "scripted"}}],
}


@pytest.fixture
def admin(site):
    with site.visitor() as client:
        yield client


def address(model, **key):
    row = apps.get_model(model).objects.get(**key)
    return f"/admin/{model.replace('.', '/')}/{row.pk}"


def words(reply):
    assert "<i>Desk" not in reply.text
    return unescape(re.sub("<[^>]*>", "", reply.text))


def test_what_uses_a_record_is_listed_before_it_is_deleted(site, admin, provider):
    site.use_model(provider)
    site.post("secrets", name="shop", value="s3cret-value")
    site.load(BUNDLE)
    for page, listed in [
        (address("tools.tool", name="find"), "tool drop, role clerk, workflow nightly, agent <i>Desk."),
        (address("access.secret", name="shop"), "without it: tool find."),
        (address("llm.model", name="scripted"), "without it: role clerk, agent <i>Desk."),
        (address("llm.provider", name="scripted"), "scripted is the default for everything"),
        (address("agents.role", slug="clerk"), "without it: team crew."),
        (address("agents.team", slug="crew"), "without it: tool ask_crew."),
    ]:
        assert listed in words(admin.get(f"{page}/delete/"))
    assert "These use it" not in admin.get(address("tools.tool", name="drop") + "/delete/").text

    several = {"action": "delete_selected", "_selected_action": [Secret.objects.get().pk]}
    assert "without it: tool find." in words(admin.post("/admin/access/secret/", data=several))
    admin.post("/admin/access/secret/", data=several | {"post": "yes"})
    assert not Secret.objects.exists()


def test_a_team_is_exported_with_its_roles_and_their_tools(site):
    site.load(BUNDLE)
    bundle = site.get("bundles", only="teams/crew")
    assert (bundle["roles"][0]["slug"], [tool["name"] for tool in bundle["tools"]]) == ("clerk", ["find"])


def test_a_record_in_use_is_renamed_only_once_its_users_were_listed(site, page):
    site.load(BUNDLE)
    page.goto(address("tools.tool", name="find") + "/change/")
    page.locator("#id_name").fill("search")
    page.locator("[name=_save]").click()
    page.get_by_role("link", name="nightly").wait_for()
    assert site.get("tools/find")
    page.get_by_label("Rename it anyway").check()
    with page.expect_navigation():
        page.locator("[name=_save]").click()
    assert site.get("tools/search")["http"]["headers"] == HEADERS


def test_the_last_owner_and_the_built_in_groups_stay(admin):
    me = owner()
    page = f"/admin/auth/user/{me.pk}"
    for kept in ("is_active", "is_superuser"):
        form = {"username": me.username, kept: "on"}
        assert "leave no owner" in admin.post(f"{page}/change/", data=form).text
    assert "leave no owner" in admin.post(f"{page}/delete/", data={"post": "yes"}).text
    assert owner() == me

    ensure_groups()
    authors = address("auth.group", name="Authors")
    admin.post(f"{authors}/change/", data={"name": "Writers"})
    assert "is built in" in admin.post(f"{authors}/delete/", data={"post": "yes"}).text
    assert Group.objects.filter(name="Authors").exists()

    other = User.objects.create_superuser("other")
    everyone = {"action": "delete_selected", "_selected_action": [me.pk, other.pk], "post": "yes"}
    assert "leave no owner" in admin.post("/admin/auth/user/", data=everyone).text
    admin.post(f"{page}/change/", data={"username": me.username, "is_active": "on"})
    assert owner() == other


def test_a_second_press_saves_or_starts_nothing_more(site, page):
    page.goto("/admin/access/apikey/add/")
    page.locator("#id_name").fill("twice")
    page.get_by_label("read:").check()
    press_twice = """(form) => {
      const sent = [];
      addEventListener("submit", (event) => sent.push(!event.defaultPrevented));
      form.requestSubmit();
      form.requestSubmit();
      return sent;
    }"""
    with page.expect_navigation():
        assert page.locator("#apikey_form").evaluate(press_twice) == [True, False]
    assert ApiKey.objects.filter(name="twice").count() == 1

    teams.load(site, {"slug": "person", "human": True})
    page.goto("/teams/?team=team")
    page.route("**/teams/runs/*/", lambda route: route.fulfill(status=204))  # the page stays, as if slow
    page.locator("[name=idea]").fill("an idea")
    start = page.locator("#team-start .primary")
    with page.expect_response("**/teams/runs/*/"):
        start.dblclick()
    assert start.is_disabled() and Run.objects.count() == 1


def test_the_sidebar_and_a_forms_tabs_work_by_keyboard(site, page):
    page.goto("/admin/journeys/agent/add/")
    page.get_by_role("button", name="Models and budget").press("Space")
    expect(page.locator(".fieldset-models-and-budget")).to_be_visible()

    live_map = page.get_by_role("link", name="Live map", exact=True)  # without its icon's name
    expect(live_map).to_be_hidden()
    page.get_by_role("button", name="Village", exact=True).press("Enter")
    expect(live_map).to_be_visible()

    page.set_viewport_size({"width": 390, "height": 800})
    expect(live_map).to_be_hidden()
    page.get_by_role("button", name="Sidebar").press("Enter")
    expect(live_map).to_be_visible()
