import threading
import zipfile

from playwright.sync_api import expect

from agents.models import Role, Team
from tests.agents.teams import IDEA, action, causes, load, role, script, start
from tests.support.scripted import Answer

ROUTES = "- {cause_by: %s, when: it is fine}\n- {cause_by: %s, when: it is not, send_to: [writer]}"


def test_a_run_is_watched_through_a_reload_and_nothing_is_missed(site, model, page):
    hold = threading.Event()
    model.script = script(
        Plan="The plan <img src=x onerror=alert(1)>",
        Slow=lambda request: watching.wait(30) and Answer("Streamed words arrive", hold=hold),
        Code=["File: game.js\n```js\nold\n```", "File: game.js\n```js\nnew\n```"],
    )
    watching = threading.Event()
    coder = role("code", "Slow", action("Code", files=True))
    load(site, role("plan"), role("slow", "Plan"), role("fast", "Plan"), coder)
    page.goto("/teams/")
    page.get_by_label("Idea", exact=True).fill("Make a game")
    page.get_by_role("button", name="Start").click()
    cards = page.locator(".team-card .team-prose")
    expect(page.locator("[data-role=fast]")).to_contain_text("done")
    watching.set()
    expect(cards.nth(2)).to_have_text("Streamed")

    page.reload()
    expect(page.locator("[data-role=slow]")).to_contain_text("acting")
    expect(cards.nth(3)).to_have_text("Fast is done")
    hold.set()
    expect(page.get_by_role("status")).to_contain_text("succeeded")
    expect(cards).to_have_text(
        [
            "Make a game",
            "The plan <img src=x onerror=alert(1)>",
            "Streamed words arrive",
            "Fast is done",
            "File: game.jsold",
        ]
    )

    page.get_by_label("Send to").select_option("code")
    page.get_by_label("Message to the team").fill("Renew it")
    page.keyboard.press("Enter")
    expect(page.locator("#team-artifacts")).to_contain_text("v2")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download zip").click()
    assert zipfile.ZipFile(download.value.path()).read("game.js") == b"new\n"
    page.locator("#team-artifacts").get_by_role("button", name="game.js").click()
    page.get_by_label("Compare").select_option("1")
    expect(page.locator("dialog del, dialog ins")).to_have_text(["-old", "+new"])


def test_a_stopped_run_is_given_budget_and_rounds_from_its_page(site, model, page):
    load(site, role("a"), role("b", "A"))
    page.goto(f"/teams/runs/{start(site, rounds=1, budget={'tokens': 0})}/")
    page.get_by_label("Token budget").fill("5000")
    page.get_by_role("button", name="Set the budget").click()
    page.get_by_role("button", name="Add rounds").click()
    expect(page.get_by_role("status")).to_contain_text("succeeded")


def add_role(page, slug, watch, name, routes="", wait_for="any", human=False):
    page.goto("/admin/agents/role/add/")
    for field, value in {"slug": slug, "watch": watch, "actions-0-name": name}.items():
        page.locator(f"#id_{field}").fill(value)
    page.locator("#id_actions-0-prompt").fill(f"<{name}> {{{{ context }}}}")
    page.locator("#id_wait_for").select_option(wait_for)
    page.locator("#id_human").set_checked(human)
    if routes:
        page.locator("summary:visible", has_text="Routing").click()
        page.locator("#id_actions-0-routes").fill(routes)
    page.locator("[name=_save]").click()
    expect(page.get_by_text("was added successfully")).to_be_visible()


def test_a_team_made_only_in_admin_runs_in_parallel_joins_loops_and_asks_a_person(site, model, page):
    verdicts = [{"comments": "more", "decision": "Revise"}, {"comments": "fine", "decision": "Passed"}]
    model.script = script(Review=verdicts)
    add_role(page, "left", IDEA, "Left")
    add_role(page, "right", IDEA, "Right")
    add_role(page, "writer", "Left, Right", "Write", wait_for="all")
    add_role(page, "reviewer", "Write", "Review", ROUTES % ("Passed", "Revise"))
    add_role(page, "boss", "Passed", "Sign", ROUTES % ("Signed", "Refused"), human=True)
    page.goto("/admin/agents/team/add/")
    page.locator("#id_slug").fill("team")
    page.locator("#id_rounds").fill("10")
    for index, slug in enumerate(["right", "left", "writer", "reviewer", "boss"]):
        if index >= 3:
            page.get_by_role("link", name="Add another Role").click()
        page.locator(f"#id_members-{index}-role").select_option(label=slug)
    page.locator("[name=_continue]").click()
    expect(page.get_by_role("img", name="writer hears Revise from reviewer")).to_be_visible()

    run = start(site)
    page.goto(f"/teams/runs/{run}/")
    expect(page.get_by_role("button", name="Approve")).to_be_in_viewport()
    page.get_by_role("button", name="Approve").click()
    site.wait(run, "succeeded")
    assert causes(site, run) == [IDEA, "Right", "Left", "Write", "Revise", "Write", "Passed", "Signed"]


def role_form(**fields):
    usual = {"slug": "a", "wait_for": "any", "mode": "first", "max_steps": 5}
    rows = {
        "actions-TOTAL_FORMS": 1,
        "actions-INITIAL_FORMS": 0,
        "actions-0-position": 0,
        "actions-0-name": "A",
    }
    return usual | rows | fields


def test_admin_refuses_what_a_bundle_would_and_warns_when_a_team_is_saved(site):
    owner = site.visitor()
    refused = owner.post("/admin/agents/role/add/", data=role_form(**{"actions-0-prompt": "{{ contxt }}"}))
    assert "did you mean &#x27;context&#x27;" in refused.text
    assert (
        "at least one action"
        in owner.post("/admin/agents/role/add/", data=role_form(**{"actions-0-name": ""})).text
    )

    owner.post("/admin/agents/role/add/", data=role_form(watch="Nothing"))
    team = {"slug": "t", "rounds": 5, "members-TOTAL_FORMS": 1, "members-INITIAL_FORMS": 0}
    team |= {"members-0-position": 0, "members-0-role": Role.objects.get().pk}
    assert "Nothing can wake" in owner.post("/admin/agents/team/add/", data=team, follow_redirects=True).text


def test_a_viewer_sees_every_page_and_no_way_to_start_a_run(site):
    viewer = site.visitor("Viewers")
    assert "There are no teams yet" in viewer.get("/teams/").text
    load(site, role("a"))
    shown = viewer.get("/teams/").text
    assert 'name="idea"' not in shown
    assert "This team needs a model" in shown and 'href="/setup/"' in shown
    for path in (
        f"role/{Role.objects.get().pk}/change",
        f"team/{Team.objects.get().pk}/change",
        "role",
        "team",
        "artifact",
    ):
        assert viewer.get(f"/admin/agents/{path}/").status_code == 200
    assert viewer.get("/teams/?team=nope").status_code == 404
