import threading
import zipfile

from playwright.sync_api import expect

from agents.models import Role, Team
from agents.rules.files.extraction import as_reply
from tests.agents.teams import IDEA, action, causes, load, role, script, start
from tests.support.scripted import Answer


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
    for budget, complaint in {"0": "already spent", "-5": "whole number", "1.5": "whole number"}.items():
        page.get_by_label("Token budget").fill(budget)
        page.get_by_role("button", name="Set the budget").click()
        expect(page.get_by_role("alert")).to_contain_text(complaint)
    page.get_by_label("Token budget").fill("5000")
    page.get_by_role("button", name="Set the budget").click()
    page.get_by_role("button", name="Add rounds").click()
    expect(page.get_by_role("status")).to_contain_text("succeeded")


PAGE = """<link rel="stylesheet" href="../css/main.css"><a href="#end">Down</a><p id="end"></p><img src="%(url)s/image">
<script src="%(url)s/script"></script><script type="module" src="/main.js"></script>
<button onclick="location = '%(url)s/navigation'">Leave</button>"""
MAIN = """import { word } from "./lib/word.js";
const isRefused = async (attempt) => { try { await attempt(); return false } catch { return true } };
localStorage.setItem("word", word);
const attempts = [() => parent.document, () => document.cookie, () => fetch("%(url)s/fetch")];
const refused = await Promise.all(attempts.map(isRefused));
end.textContent = [localStorage.word, origin, ...refused].join(" ");"""


def test_a_preview_has_its_local_files_and_no_origin_or_network_and_problems_show(site, model, service, page):
    written = {
        "web/index.html": PAGE % {"url": service.url},
        "web/main.js": MAIN % {"url": service.url},
        "web/lib/word.js": 'import "../main.js"; export const word = "héllo</script>";',
        "css/main.css": '@import "colour.css";',
        "css/colour.css": "@import url(main.css); p { color: rgb(1, 2, 3) }",
        "broken.json": "{",
    }
    model.script = as_reply(written)
    load(site, role("a", IDEA, action("Code", files=True)))
    page.goto(f"/teams/runs/{start(site)}/")
    expect(page.locator("#team-notices")).to_contain_text("broken.json: Expecting")
    page.get_by_role("button", name="Preview").click()
    frame = page.frame_locator("dialog iframe")
    frame.get_by_text("Down").click()
    expect(frame.locator("p")).to_have_text("héllo</script> null true true true")
    expect(frame.locator("p")).to_have_css("color", "rgb(1, 2, 3)")

    with page.expect_console_message(lambda message: "frame-src" in message.text):
        frame.get_by_text("Leave").click()
    page.get_by_role("button", name="Restart").click()
    expect(frame.locator("p")).to_contain_text("héllo")
    assert service.requests == []


def test_a_failed_run_is_forked_from_its_page_with_the_mended_team(site, model, page):
    load(site, role("a", IDEA, action("Work", for_each="latest.Nothing")))
    run = site.wait(start(site), "failed")["id"]
    load(site, role("a", IDEA, action("Work")))
    page.goto(f"/teams/runs/{run}/")
    expect(page.locator(".team-card.failed")).to_be_visible()
    page.get_by_role("button", name="Fork with the team as it is now").click()
    expect(page.locator(".team-card .team-prose")).to_have_text(["an idea", "Work is done"])


def add_role(page, slug, watch, name, routes=(), wait_for="any", human=False):
    page.goto("/admin/agents/role/add/")
    for field, value in {"slug": slug, "watch": watch, "actions-0-name": name}.items():
        page.locator(f"#id_{field}").fill(value)
    page.locator("#id_actions-0-prompt").fill(f"<{name}> {{{{ context }}}}")
    page.locator("#id_wait_for").select_option(wait_for)
    page.locator("#id_human").set_checked(human)
    if routes:
        page.locator("summary:visible", has_text="Routing").click()
        for cause in routes:
            page.get_by_role("button", name="Add a route").click()
            page.get_by_label("Publish as").last.fill(cause)
            page.get_by_label("The model picks it when").last.fill(f"it is {cause}")
        page.get_by_placeholder("Roles, one on each line").last.fill("writer")
    page.locator("[name=_save]").click()
    expect(page.get_by_text("was added successfully")).to_be_visible()


def test_a_team_made_only_in_admin_runs_in_parallel_joins_loops_and_asks_a_person(site, model, page):
    verdicts = [{"comments": "more", "decision": "Revise"}, {"comments": "fine", "decision": "Passed"}]
    model.script = script(Review=verdicts)
    add_role(page, "left", IDEA, "Left")
    add_role(page, "right", IDEA, "Right")
    add_role(page, "writer", "Left, Right", "Write", wait_for="all")
    add_role(page, "reviewer", "Write", "Review", ("Passed", "Revise"))
    add_role(page, "boss", "Passed", "Sign", ("Signed", "Refused"), human=True)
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


def test_an_actions_output_and_arguments_are_edited_without_yaml(site, page):
    verdict = {"type": "array", "items": {"type": "string", "maxLength": 9}, "minItems": 1}
    load(site, role("a") | {"mode": "by_order", "actions": [{"name": "List", "output": verdict}]})
    page.goto(f"/admin/agents/role/{Role.objects.get().pk}/change/")

    def add_action(number, name, section):
        page.get_by_role("link", name="Add another Action").click()
        page.locator(f"#id_actions-{number}-name").fill(name)
        page.locator("summary:visible", has_text=section).last.click()

    add_action(1, "Judge", "More")
    output = page.locator("[data-field=actions-1-output]")
    output.get_by_label("The reply has a fixed form").check()
    output.get_by_role("button", name="Add a part").click()
    output.get_by_label("Name").fill("score")
    output.get_by_label("Type").last.select_option(label="Whole number")
    add_action(2, "Add", "Tools")
    page.locator("#id_actions-2-tool").select_option("calculate")
    args = page.locator("[data-field=actions-2-args]")
    args.get_by_role("button", name="Add an argument").click()
    expect(args.locator("datalist option")).to_have_attribute("value", "expression")
    args.get_by_label("Argument", exact=True).fill("expression")
    args.get_by_label("Value", exact=True).fill("{{ latst.Judge.score }}")
    page.locator("[name=_continue]").click()
    expect(args.get_by_role("alert")).to_contain_text("did you mean 'latest'")
    expect(output.get_by_label("Name")).to_have_value("score")
    args.get_by_label("Value", exact=True).fill("{{ latest.Judge.score }}")
    page.locator("[name=_continue]").click()
    expect(page.get_by_text("was changed successfully")).to_be_visible()

    score = {"type": "object", "properties": {"score": {"type": "integer"}}, "required": ["score"]}
    assert site.get("roles/a")["actions"] == [
        {"name": "List", "output": verdict},
        {"name": "Judge", "output": score},
        {"name": "Add", "tool": "calculate", "args": {"expression": "{{ latest.Judge.score }}"}},
    ]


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


def test_admin_writes_the_routes_of_an_approver_and_a_command_and_warns_of_an_approver_in_no_team(site):
    owner = site.visitor()
    approver = role_form(human="on", **{"actions-0-decides": "on", "actions-0-send_back_to": "writer"})
    assert (
        "is not asked until"
        in owner.post("/admin/agents/role/add/", data=approver, follow_redirects=True).text
    )
    assert site.get("roles/a")["actions"][0]["routes"] == [
        {"cause_by": "Approved"},
        {"cause_by": "Rejected", "send_to": ["writer"]},
    ]

    typed = {"actions-0-decides": "on", "actions-0-run": "sh -c 'make && ./test'", "actions-0-seconds": 5}
    owner.post("/admin/agents/role/add/", data=role_form(slug="b", **typed))
    assert site.get("roles/b")["actions"] == [
        {
            "name": "A",
            "run": ["sh", "-c", "make && ./test"],
            "seconds": 5,
            "routes": [{"cause_by": "Passed", "if": "output.exit_code == 0"}, {"cause_by": "Failed"}],
        }
    ]
    shown = owner.get(f"/admin/agents/role/{Role.objects.get(slug='b').pk}/change/").text
    assert "sh -c &#x27;make &amp;&amp; ./test&#x27;" in shown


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
