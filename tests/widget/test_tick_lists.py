from playwright.sync_api import expect

from tests.studio.test_lists import TOOLS

BOOKS = {"options": "results.start.loans", "value": "item.id", "label": "{{ item.title }}", "many": True}
STATES = {
    "start": {"tool": "sign_in", "args": {"card": "1001"}, "next": "pick"},
    "pick": {"ask": "books", "reply": "Which?", "next": "done"},
    "done": {"reply": "You chose {{ books | join(' and ') }}."},
}


def test_a_visitor_ticks_several_options_and_the_inbox_shows_the_list(site, page):
    journey = {"slug": "renew", "examples": ["Renew my books"], "fields": {"books": BOOKS}, "states": STATES}
    agent = {"slug": "desk", "widget": {"origins": [site.url]}, "journeys": [journey]}
    site.load({"tools": TOOLS, "agents": [agent]})
    page.goto("/widgets/")
    page.get_by_role("button", name="Chat with us").click()
    page.get_by_role("button", name="Renew my books").click()
    ticks = page.get_by_role("group", name="Choose one or more")
    expect(ticks.get_by_role("button", name="Done")).to_be_disabled()
    for title in ("Dracula", "Moby-Dick"):
        ticks.get_by_label(title).check()
    ticks.get_by_role("button", name="Done").click()
    expect(page.get_by_role("log")).to_contain_text("You chose L1 and L3.")

    page.goto(f"/inbox/?view=all&session={site.get('sessions')['results'][0]['id']}")
    expect(page.get_by_role("log")).to_contain_text("☐ Middlemarch")
    expect(page.get_by_role("log")).to_contain_text("Moby-Dick, Dracula")
