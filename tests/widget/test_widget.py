import json
import threading

import pytest
from playwright.sync_api import expect

from journeys.rules.definition.origins import is_listed, origin_of
from tests.inbox.support import MARKUP, install, states
from tests.support import browsers
from tests.support.openapi import reply_checker
from tests.support.scripted import Answer
from tests.support.waiting import eventually

SHOP = "https://shop.example"


@pytest.fixture
def publish(site, service, settings):
    bank = install(site, service, settings)
    states(bank)["ask"]["say"] = "Ask how much"

    def publish(origins=SHOP, **limits):
        bank["agents"][0]["widget"] = {"origins": origins, **limits}
        site.load(bank)

    return publish


def visitor(site, origin=SHOP, begin=True):
    client = site.client()
    client.base_url, client.headers["Origin"] = f"{site.url}/widget/bank", origin
    if begin:
        client.headers["Authorization"] = "Bearer " + client.post("sessions").json()["token"]
    return client


def frames(client, turns):
    found = []
    with client.stream("GET", "events") as response:
        for line in response.iter_lines():
            if line.startswith("data: "):
                found.append(json.loads(line[6:]))
                reply_checker().check(response, found[-1])
            if [frame["type"] for frame in found].count("ready") == turns:
                return found


def ask(client, text, turn=1):
    assert client.post("messages", json={"text": text}).status_code == 202
    return [frame["text"] for frame in frames(client, turn) if frame["type"] == "message"]


@pytest.mark.parametrize(
    ("listed", "allowed", "refused"),
    [
        ("Shop.Example/contact", SHOP, "http://shop.example"),
        ("https://shop.example:443/", SHOP, "https://shop.example.other.example"),
        ("http://localhost:3000", "http://localhost:3000", "http://localhost:30000"),
        ("https://*.shop.example", "https://eu.shop.example", "https://notshop.example"),
        ("https://bücher.example", "https://xn--bcher-kva.example", "https://bucher.example"),
    ],
)
def test_a_site_is_listed_the_way_people_type_it(listed, allowed, refused):
    assert is_listed(allowed, [origin_of(listed)]) and not is_listed(refused, [origin_of(listed)])


def test_only_a_published_widget_answers_and_only_to_its_sites(site, publish):
    assert visitor(site, begin=False).post("sessions").status_code == 404
    publish()
    for origin in ("https://other.example", "null", "", site.url):
        refused = visitor(site, origin, begin=False).post("sessions")
        assert refused.status_code == 403 and "Access-Control-Allow-Origin" not in refused.headers
    client = visitor(site)
    assert client.options("messages").headers["Access-Control-Allow-Origin"] == SHOP
    site.visitor().post("/widgets/", data={"withdraw": ""})
    assert client.post("messages", json={"text": "hi"}).status_code == 404
    with pytest.raises(AssertionError, match="is not a site's address"):
        publish("ftp://shop.example")


def test_a_withdrawn_widget_keeps_its_sites_and_limits(site, publish):
    publish(messages_per_minute=7)
    for _ in range(2):
        page = site.visitor().post("/widgets/", data={"withdraw": ""}, follow_redirects=True).text
    assert "not published" in page and f"{SHOP}</textarea>" in page and 'value="7"' in page


def test_a_visitor_reads_the_words_of_their_own_session_and_nothing_else(site, publish, service):
    publish()
    service.on("/balance", {"owed": 90, "note": "INTERNAL"})
    one, two = visitor(site), visitor(site)
    assert ask(one, "pay my bill") == ["pay my bill", "You owe 90. How much?"]
    assert "pay my bill" not in ask(two, "hello")
    second, first = (each["id"] for each in site.get("sessions")["results"])
    site.post(f"sessions/{first}/replies", text="Hello from Ann")
    one.post("messages", json={"text": "thanks"})
    seen = json.dumps(frames(one, 2))
    assert "Hello from Ann" in seen
    assert not [word for word in ("INTERNAL", "balance", "payment", "tests", "rung") if word in seen]

    token = one.headers["Authorization"]
    assert site.client(token[7:]).get(f"runs/{first}/events").status_code == 401
    one.headers["Authorization"] = token.replace(first.replace("-", ""), second.replace("-", ""))
    assert one.get("events").status_code == 401
    site.post(f"sessions/{second}/erase")
    assert two.post("messages", json={"text": "hi"}).status_code == 401


@pytest.mark.parametrize("loss", ["withdrawn", "another site", "expired"])
def test_a_visitors_feed_ends_with_their_access(site, publish, monkeypatch, loss):
    monkeypatch.setattr("core.access.watch.SECONDS", 0.2)
    publish()
    with visitor(site).stream("GET", "events") as feed:
        if loss == "expired":
            monkeypatch.setattr("journeys.widget.auth.TOKEN_LIFE", 0)
        elif loss == "withdrawn":
            site.api.patch("agents/bank", json={"widget": None})
        else:
            publish("https://other.example")
        assert b"event: error" in feed.read()


def test_bad_messages_are_refused_and_a_repeated_one_is_taken_once(site, publish):
    publish()
    client = visitor(site)
    for body in (
        {},
        [],
        {"text": " "},
        {"text": "x" * 4001},
        {"choice": "x"},
        {"choice": []},
        {"choice": ["x", ["y"]]},
        {"text": "a", "customer": "b"},
    ):
        assert client.post("messages", json=body).status_code == 400, body
    assert client.post("messages", content=b"\xff{").status_code == 400
    for _ in range(2):
        client.post("messages", json={"text": "hello", "id": "1"})
    assert ask(client, "again", 2)[::2] == ["hello", "again"]


def test_messages_and_new_sessions_are_rate_limited(site, publish):
    publish(messages_per_minute=2)
    client = visitor(site)
    for route in ("messages", "sessions"):  # five, in case the minute turns
        answers = [client.post(route, json={"text": "hi"}) for _ in range(5)]
        assert answers[0].is_success and any(
            each.status_code == 429 and each.headers["Retry-After"] for each in answers
        )


@pytest.mark.parametrize("budget", ["session_tokens", "daily_tokens"])
def test_past_a_budget_visitors_get_authored_replies(site, publish, provider, budget):
    publish(**{budget: 1000})
    site.use_model(provider)
    provider.script = lambda request: {} if request.schema else Answer("Written.", usage=(990, 10))
    first = visitor(site)
    assert ask(first, "pay my bill")[-1] == "Written."
    calls = len(provider.requests)
    assert "Written." not in ask(first, "blorp", 2)[-1] and len(provider.requests) == calls
    wanted = "Written." if budget == "session_tokens" else "You owe 90. How much?"
    assert ask(visitor(site), "pay my bill")[-1] == wanted


def test_a_visitor_on_another_origin_gets_a_person_and_then_the_journey_goes_on(
    site, publish, service, provider, browser, page
):
    publish()
    page.goto("/widgets/")
    page.get_by_label("Sites").fill(service.url)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The widget is published.")).to_be_visible()
    html = f"<!doctype html><html lang=en><h1>Shop</h1>{page.locator('#snippet').text_content()}"
    service.on("/shop", Answer(html, headers={"Content-Type": "text/html"}))
    page.goto("/inbox/")
    expect(page.get_by_text("Nobody is waiting.")).to_be_visible()
    site.use_model(provider)
    finish = threading.Event()
    provider.script = lambda request: {} if request.schema else Answer(f"Streamed {MARKUP}", hold=finish)

    with browsers.open_page(browser, service.url) as shop:

        def say(text):
            shop.get_by_label("Write a message").fill(text)
            shop.keyboard.press("Enter")

        shop.goto("/shop")
        shop.get_by_role("button", name="Chat with us").click()
        expect(shop.get_by_role("log")).to_contain_text("Hello!")
        shop.get_by_role("button", name="pay my bill").click()
        expect(shop.get_by_text("Streamed", exact=True)).to_be_visible()
        finish.set()
        expect(shop.get_by_role("log")).to_contain_text(f"Streamed {MARKUP}")
        say("I want to talk to a person")
        expect(shop.get_by_text("Waiting for a person…")).to_be_visible()

        page.locator(".inbox-row", has_text="waiting for a person").click()
        page.get_by_label("Your reply").fill(f"Ann here {MARKUP}")
        page.keyboard.press("Enter")
        expect(shop.get_by_role("log")).to_contain_text(f"Ann here {MARKUP}")
        shop.reload()
        expect(shop.get_by_text("You are talking to a person")).to_be_visible()
        say(f"Thanks {MARKUP}")
        expect(page.get_by_role("log")).to_contain_text(f"Thanks {MARKUP}")
        page.get_by_role("button", name="Hand back").click()

        expect(shop.get_by_text("You are back with the assistant")).to_be_visible()
        say("40")
        shop.get_by_role("button", name="Yes").click()
        expect(shop.get_by_role("log")).to_contain_text("Paid, receipt R1.")
        expect(page.get_by_text("Nobody is waiting.")).to_be_visible()
        assert shop.locator("img").count() == page.locator("img[src=x]").count() == 0
    assert eventually(lambda: [call.body for call in service.calls("/pay")]) == [{"amount": 40}]


def test_the_widget_has_its_pages_colour_scheme(page, publish):
    publish()
    page.goto("/widgets/?agent=bank")
    page.get_by_role("button", name="Chat with us").click()
    panel = page.locator("repertory-chat .panel")
    expect(panel).to_have_css("background-color", "rgb(255, 255, 255)")
    page.evaluate("document.documentElement.style.colorScheme = 'dark'")
    expect(panel).to_have_css("background-color", "rgb(24, 33, 48)")
