import json
import re

import pytest
from playwright.sync_api import expect

from journeys.models import Journey
from tests.studio.conftest import JOURNEY, RETURNS
from tests.studio.editor import Editor
from tests.studio.test_analytics import OPENING, talk
from tests.support.browsers import open_page

MARKUP = "<img src=x onerror=window.hit=1>"


@pytest.fixture
def editor(page, journey):
    return Editor(page).open(journey)


def stored(site, editor):
    editor.saved()
    return site.get(f"{JOURNEY}/draft")["document"]


def loaded(site, page, states, **bundle):
    site.load({"agents": [{"slug": "help", "journeys": [RETURNS | {"states": states}]}], **bundle})
    return Editor(page).open(Journey.objects.get())


def test_a_mistake_shows_as_it_is_typed_and_blocks_publishing_until_undone(editor):
    editor.select("offer")
    editor.input("Exact words").fill("A new {{ itme }}?")
    expect(editor.state("offer")).to_have_class(re.compile("error"))
    expect(editor.panel.locator("[data-path=reply]")).to_contain_text("did you mean 'item'?")
    expect(editor.input("Exact words")).to_be_focused()
    expect(editor.button("Publish")).to_be_disabled()
    editor.button("Undo").click()
    expect(editor.page.get_by_text("No problems")).to_be_visible()
    expect(editor.input("Exact words")).to_have_value("Money back or a new {{ item }}?")


def test_the_keyboard_moves_adds_deletes_and_undoes(site, editor):
    press = editor.page.keyboard.press
    editor.state("start").locator(".studio-card").focus()
    press("ArrowDown")
    expect(editor.state("offer").locator(".studio-card")).to_be_focused()
    press("n")
    editor.page.keyboard.type("1")
    press("Escape")
    expect(editor.state("1").locator(".studio-card")).to_be_focused()
    assert list(stored(site, editor)["states"]) == [*RETURNS["states"], "1"]
    press("Delete")
    expect(editor.state("1")).to_have_count(0)
    assert stored(site, editor)["states"] == RETURNS["states"]
    press("Control+z")
    expect(editor.state("1")).to_be_visible()


def test_dragging_connects_and_renaming_follows_through(site, editor):
    editor.select("refund")
    editor.button("Add a state after refund").drag_to(editor.state("swap"))
    editor.select("swap")
    editor.input("State name").fill("replace")
    editor.button("Journey settings").click()
    editor.panel.locator("summary", has_text="item").click()
    editor.input("Field name").fill("product")
    editor.input("Field name").press("Enter")
    states = stored(site, editor)["states"]
    assert states["refund"]["next"] == [{"to": "replace"}]
    assert (states["start"]["ask"], states["offer"]["reply"]) == (
        "product",
        "Money back or a new {{ product }}?",
    )


@pytest.mark.parametrize(
    ("choice", "kept"), [("Load their version", "Theirs"), ("Replace it with mine", "Mine")]
)
def test_two_people_editing_get_a_conflict_and_a_choice(site, journey, editor, choice, kept):
    site.api.put(
        f"{JOURNEY}/draft", json={"document": RETURNS | {"title": "Theirs"}, "revision": journey.revision}
    )
    editor.input("Title").fill("Mine")
    expect(editor.page.get_by_role("alert")).to_contain_text("Someone else changed this journey")
    assert Journey.objects.get().title == "Theirs"
    editor.button(choice).click()
    assert stored(site, editor)["title"] == kept
    expect(editor.input("Title")).to_have_value(kept)


def test_one_click_makes_a_missed_message_an_example(site, editor):
    talk(site, *OPENING, "Cash would suit me")
    editor.tab("Insights")
    expect(editor.state("offer")).to_contain_text("1 reached")
    editor.panel.get_by_role("listitem").filter(has_text="Cash would").get_by_role(
        "button", name="Refund"
    ).click()
    assert stored(site, editor)["states"]["offer"]["next"][0]["examples"] == ["Cash would suit me"]


def test_a_timer_is_drawn_and_tried_without_waiting(site, editor):
    editor.select("offer")
    editor.input("Condition", editor.transition(2)).select_option(label="After a silence…")
    editor.input("After a silence of").fill("2h")
    assert stored(site, editor)["states"]["offer"]["next"][1] == {"to": "swap", "after": "2h"}
    editor.tab("Try")
    editor.say("I want to return something", "Which item?")
    editor.say("lamp", "Money back")
    editor.button("Skip the wait of 2h").click()
    expect(editor.page.get_by_role("log")).to_contain_text("A new one is on its way.")


def test_describing_fills_the_graph_and_can_be_undone(site, page, journey, provider):
    site.use_model(provider)
    provider.reply(json.dumps({"when": "they sign up", "questions": [{"name": "email", "type": "email"}]}))
    editor = Editor(page).open(journey)
    editor.button("Describe it").click()
    editor.input("What should happen?", editor.dialog).fill("Take their email address.")
    editor.confirm("Draft it")
    expect(editor.state("ask_email")).to_be_visible()
    editor.button("Undo").click()
    assert stored(site, editor)["states"] == RETURNS["states"]


def test_two_hundred_states_can_be_searched_and_typing_redraws_only_one(site, page):
    states = {f"s{n}": {"reply": f"Step {n}", "next": [{"to": f"s{n + 1}"}]} for n in range(199)} | {
        "s199": {}
    }
    for n in range(0, 190, 5):
        states[f"s{n}"]["next"].append({"to": f"s{n + 7}", "when": "they skip"})
    states["s151"]["next"].append({"to": "s1", "when": "they start again"})
    editor = loaded(site, page, states)
    expect(page.locator("[data-state]")).to_have_count(200)
    editor.input("Find a state", page).fill("s151")
    page.keyboard.press("Enter")
    expect(editor.state("s151")).to_be_in_viewport()
    page.evaluate("""() => {
        window.redrawn = new Set();
        const note = ({target}) => redrawn.add(target.closest('[data-state]')?.dataset.state);
        const all = {subtree: true, childList: true, attributes: true};
        new MutationObserver((seen) => seen.forEach(note)).observe(document.querySelector('.studio-sheet'), all);
    }""")
    editor.input("Exact words").press_sequentially("Hello ")
    assert "Hello" in stored(site, editor)["states"]["s151"]["reply"]
    assert page.evaluate("[...redrawn]") == ["s151"]
    editor.button("→ s1").click()
    expect(editor.state("s1")).to_be_in_viewport()


def test_markup_shows_as_text_in_every_panel(site, page, provider, service):
    provider.script = MARKUP
    site.use_model(provider)
    states = {
        "start": {"tool": "peek", "next": MARKUP},
        MARKUP: {
            "say": MARKUP,
            "next": [{"to": "end", "when": MARKUP + " it"}, {"to": "end", "when": "other"}],
        },
    }
    tool = {"name": "peek", "description": MARKUP, "http": {"url": service.on("/peek", {"note": MARKUP})}}
    editor = loaded(site, page, states, tools=[tool])
    editor.select("start")
    expect(editor.panel).to_contain_text(MARKUP)
    editor.select(MARKUP)
    editor.input("Exact words").fill(MARKUP)
    editor.tab("Try")
    editor.say(OPENING[0], MARKUP)
    editor.say("<script>window.hit=1</script>", "")
    expect(page.locator(".studio-why")).to_have_count(2)
    expect(page.locator(".studio-why pre", has_text='"note"').last).to_contain_text(MARKUP)
    talk(site, "<script>alert(1)</script>")
    editor.tab("Insights")
    expect(editor.panel).to_contain_text("<script>")
    editor.tab("Versions")
    expect(editor.panel.locator("ins")).to_have_text(MARKUP)
    expect(page.locator("#studio :is(img, script)")).to_have_count(0)
    assert page.evaluate("window.hit") is None


def test_a_viewer_can_look_and_not_change(site, journey, browser):
    with open_page(browser, site.url, site.cookies("Viewers")) as page:
        editor = Editor(page).open(journey)
        editor.select("offer")
        page.keyboard.press("Delete")
        expect(editor.input("Exact words")).to_be_disabled()
        expect(editor.state("offer")).to_be_visible()
        expect(page.get_by_role("tab")).to_have_text(["Edit", "Insights", "Versions"])


def test_what_is_typed_while_the_server_is_away_is_saved_when_it_is_back(site, editor):
    editor.page.route("**/draft", lambda route: route.abort(), times=1)
    editor.input("Title").fill("Typed offline")
    expect(editor.page.get_by_role("alert")).to_contain_text("not saved")
    assert stored(site, editor)["title"] == "Typed offline"
