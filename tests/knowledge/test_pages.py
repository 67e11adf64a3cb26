from playwright.sync_api import expect

from tests.support.chats import Chat

DROP = """([zone, text]) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([text], "<b>kettle.md"));
  transfer.items.add(new File([""], "empty.txt"));
  document.querySelector(zone).dispatchEvent(new DragEvent("drop", { dataTransfer: transfer, cancelable: true }));
}"""


def test_an_author_makes_a_base_fills_it_searches_it_and_answers_a_question(site, page):
    page.goto("/knowledge/")
    page.get_by_role("link", name="New knowledge base").click()
    page.get_by_label("Slug").fill("help")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("There are no documents yet.")).to_be_visible()

    page.evaluate(DROP, ["#drop", "# Kettle\n\n## Care\n\nDescale it <i>monthly</i>."])
    expect(page.locator("#documents")).to_contain_text("The file is empty.")
    page.locator("#documents").get_by_role("button", name="Kettle", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("CareDescale it <i>monthly</i>.")
    page.keyboard.press("Escape")
    page.get_by_label("Question", exact=True).fill("How often do I descale?")
    page.keyboard.press("Enter")
    expect(page.locator("#results")).to_contain_text("would quote the first passage")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").first.click()
    expect(page.locator("#progress")).to_contain_text("1 document · 0 passages")

    site.load({"agents": [{"slug": "shop", "knowledge": ["help"]}]})
    Chat(site, "shop").say("Do you sell shoes?")
    page.goto("/insights/")
    page.get_by_role("link", name="Answer 1 question").click()
    page.get_by_role("button", name="Answer", exact=True).click()
    page.keyboard.type("We sell no shoes.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("No question is waiting")).to_be_visible()
    assert site.post("knowledge/help/search", query="shoes")["results"][0]["title"] == "Do you sell shoes?"
