"""The whole job, in a browser."""

import re

from playwright.sync_api import expect

from tests.studio.editor import Editor


def order(request):
    return {"shipped": request.path.endswith("/17"), "day": "Friday"}


def make_tool(page, address):
    page.goto("/admin/tools/tool/add/")
    page.locator("#id_name").fill("find_order")
    page.locator("#id_description").fill("Finds an order")
    page.locator("#id_kind").select_option("http")
    page.locator("#id_url").fill(address + "/{number}")
    save(page)


def save(page):
    with page.expect_navigation():
        page.locator("[name=_save]").click()
    expect(page.locator(".errorlist")).to_have_count(0)


def begin_journey(page):
    page.goto("/admin/journeys/agent/add/")
    page.locator("#id_name").fill("Parcels")
    save(page)
    page.get_by_role("region", name="Journeys").get_by_role("link", name="Add").click()
    page.locator("#id_title").fill("Track an order")
    page.locator("#id_when").fill("the customer wants to track an order")
    page.locator("#id_examples").fill("Where is my order?")
    save(page)


def draw(editor):
    editor.button("Add the first state").click()
    editor.name_it("start", "Ask", "What is your order number?")
    editor.input("Field").fill("number")
    editor.add_after("start", "look_up", "Tool")
    editor.input("Tool to call").select_option("find_order")
    expect(editor.input("number", editor.panel.locator("[data-path=args]"))).to_have_value("{{ number }}")
    editor.add_after("look_up", "on_its_way", "Say", "Order {{ number }} arrives on {{ result.day }}.")
    editor.add_after("look_up", "packing", "Say", "We are still packing it.")
    editor.select("look_up")
    editor.input("Condition", editor.transition(1)).select_option("if")
    editor.input("Which value").fill("result.shipped")
    expect(editor.page.get_by_text("No problems")).to_be_visible()


def test_a_journey_with_an_http_tool_is_written_in_admin_and_works_with_no_restart(page, site, service):
    make_tool(page, service.on("/orders", order))
    begin_journey(page)
    editor = Editor(page)
    draw(editor)
    editor.publish()

    page.goto("/chat/parcels/")
    for text, reply in [("Where is my order?", "order number"), ("17", "Order 17 arrives on Friday.")]:
        page.get_by_label("Message", exact=True).fill(text)
        page.keyboard.press("Enter")
        expect(page.get_by_role("log")).to_contain_text(reply)
    assert [call.path for call in service.calls("/orders")] == ["/orders/17"]


def test_an_author_draws_tries_rehearses_publishes_breaks_and_rolls_back(page, site, service):
    make_tool(page, service.on("/orders", order))
    begin_journey(page)
    editor = Editor(page)
    draw(editor)

    editor.tab("Try")
    editor.say("Where is my order?", "order number")
    editor.say("17", "Order 17 arrives on Friday.")
    expect(editor.state("on_its_way")).to_have_class(re.compile("lit"))
    expect(editor.state("packing")).not_to_have_class(re.compile("lit"))
    expect(page.get_by_role("region", name="Why")).to_contain_text("look_up → on_its_way")
    expect(page.get_by_role("region", name="Why")).to_contain_text('"day": "Friday"')
    editor.button("Save as a rehearsal").click()
    editor.input("Name", editor.dialog).fill("A shipped order")
    editor.confirm("Save")

    def rehearse(verdict):
        editor.tab("Rehearse")
        editor.button("Run rehearsals").click()
        expect(editor.panel).to_contain_text(verdict)

    rehearse("1 of 1 rehearsals passed")
    expect(editor.panel).to_contain_text("2 of 3 transitions covered")
    expect(page.locator(".studio-line.uncovered")).to_have_count(1)
    editor.publish()

    editor.select("look_up")
    editor.input("Test").select_option("not")
    editor.publish()
    rehearse("0 of 1 rehearsals passed")

    editor.tab("Versions")
    page.get_by_role("listitem", name="Version 1").get_by_role("button", name="Roll back").click()
    expect(editor.dialog.locator("del")).to_have_text("not result.shipped")
    editor.confirm("Roll back")
    expect(page.locator("#studio").get_by_text("Version 3 is live")).to_be_visible()
    rehearse("1 of 1 rehearsals passed")
