"""Options, tick lists and open states in the editor, and the editor and the inbox on a phone."""

from playwright.sync_api import expect

from journeys.models import Journey
from tests.studio.conftest import JOURNEY
from tests.studio.editor import Editor
from tests.studio.fitting import sticking_out
from tests.support.chats import Chat

TOOLS = [
    {"name": "sign_in", "function": "sample_library_member"},
    {"name": "renew", "function": "sample_library_renew", "confirm": "Renew {{ args.loan }}?"},
]


def test_lists_and_an_open_state_are_drawn_tried_and_renamed(page, site):
    first = {"start": {"tool": "sign_in", "args": {"card": "1001"}}}
    journey = {"slug": "returns", "examples": ["Renew my books"], "states": first}
    site.load({"tools": TOOLS, "agents": [{"slug": "help", "journeys": [journey]}]})
    editor = Editor(page).open(Journey.objects.get())
    editor.add_after("start", "pick", "Ask", "Which?")
    editor.input("Field").fill("books")
    editor.input("Field").press("Enter")
    editor.input("The customer may give several").check()
    page.get_by_text("Choose from a tool's result").click()
    editor.input("List to choose from").fill("results.start.loans")
    editor.input("Value to keep").fill("item.id")
    editor.input("Label of each").fill("{{ item.title }}")
    editor.add_after("pick", "each", "Tool")
    editor.input("Tool to call").select_option("renew")
    editor.input("Repeat for each item of").fill("books")
    editor.input("Repeat for each item of").press("Enter")
    editor.add_after("each", "chat", "Open")
    expect(editor.button("Publish")).to_be_disabled()
    editor.input("Goal").fill("Get a number to call about {{ books }}")
    editor.input("Tools it may call").select_option("sign_in")
    editor.input("Most steps in a turn").fill("3")
    editor.input("Words with no model").fill("Renewed.")
    editor.input("Fields it must settle").fill("call me")
    editor.input("Fields it must settle").press("Enter")
    editor.panel.locator("summary", has_text="call_me").click()
    editor.input("Type").select_option("phone")

    editor.tab("Try")
    editor.say("Renew my books", "Which?")
    expect(editor.button("Done")).to_be_disabled()
    for title in ("Dracula", "Moby-Dick"):
        editor.input(title).check()
    editor.button("Done").click()
    editor.button("Yes").click()
    expect(page.get_by_role("log")).to_contain_text("Renewed.")
    expect(page.get_by_role("region", name="Why")).to_contain_text(
        "set field books to L3 from a button verified"
    )

    editor.select("start")
    editor.input("State name").fill("member")
    editor.input("State name").press("Enter")
    editor.button("Journey settings").click()
    for number, name in enumerate(["loans", "phone"]):
        editor.panel.locator("details.studio-box > summary").nth(number).click()
        editor.input("Field name").nth(number).fill(name)
        editor.input("Field name").nth(number).press("Enter")
    editor.button("Publish").click()
    expect(editor.dialog).to_contain_text("The agent has no region, so 'phone'")
    editor.confirm("Publish")
    published = site.get("agents/help")["journeys"][0]
    assert published["fields"] == {
        "loans": {
            "many": True,
            "options": "results.member.loans",
            "value": "item.id",
            "label": "{{ item.title }}",
        },
        "phone": {"type": "phone"},
    }
    assert published["states"]["each"] == {
        "tool": "renew",
        "args": {"loan": "{{ item }}"},
        "for_each": "loans",
        "next": [{"to": "chat"}],
    }
    assert published["states"]["chat"] == {
        "reply": "Renewed.",
        "goal": "Get a number to call about {{ loans }}",
        "tools": ["sign_in"],
        "fills": ["phone"],
        "max_steps": 3,
    }


def test_the_editor_sends_back_keys_that_it_does_not_know(page, site, journey):
    draft = site.get(f"{JOURNEY}/draft")
    document = draft["document"]
    for part in (
        document,
        document["fields"]["item"],
        document["states"]["offer"],
        document["states"]["offer"]["next"][0],
    ):
        part["later"] = {"kept": [1]}
    page.route("**/draft", lambda route: route.fulfill(json=draft))
    editor = Editor(page).open(journey)
    editor.select("offer")
    editor.input("Condition", editor.transition(1)).select_option("if")
    editor.button("Open").click()
    with page.expect_request(lambda request: '"goal"' in (request.post_data or "")) as saved:
        editor.input("Goal").fill("Settle it")
    assert saved.value.post_data.count('"later":{"kept":[1]}') == 4


def test_the_editor_and_the_inbox_fit_a_phone(page, site, journey):
    long = "a_very_long_name_that_an_author_might_well_choose"
    tool = {"name": long, "function": "sample_library_renew", "approval": True}
    states = {"start": {"tool": long, "args": {"loan": "L1"}}}
    site.load(
        {
            "tools": [tool],
            "agents": [{"slug": long, "journeys": [{"slug": "j", "examples": ["go on"], "states": states}]}],
        }
    )
    chat = Chat(site, long, customer=f"{long}@example.com").say("go on")
    page.set_viewport_size({"width": 320, "height": 568})
    editor = Editor(page).open(journey)
    editor.select("offer")
    expect(editor.input("State name")).to_be_in_viewport()
    heights = editor.panel.locator(".studio-kinds button").evaluate_all(
        "all => all.map((each) => each.offsetHeight)"
    )
    assert max(heights) < 60  # no label is broken over two lines
    for control in (page.get_by_label("Find a state"), page.get_by_role("link", name="Delete")):
        expect(control).to_be_visible()
    for tab in ("Edit", "Try", "Rehearse", "Insights", "Versions"):
        editor.tab(tab)
        assert sticking_out(page) == [], tab

    page.goto(f"/inbox/?session={chat.id}")
    card = page.locator(".r-question")
    card.scroll_into_view_if_needed()
    assert card.evaluate("card => card.parentElement.scrollHeight <= card.parentElement.clientHeight")
    assert sticking_out(page) == []
