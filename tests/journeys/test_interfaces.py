import threading

import pytest
from django.db import connections
from django.db.backends.utils import CursorWrapper
from playwright.sync_api import expect

from core.access import signin
from tests.support import browsers
from tests.support.chats import Chat
from tests.support.scripted import Answer


def test_the_sign_in_link_leads_to_a_chat_that_streams_and_survives_a_reload(site, browser, provider):
    site.examples()
    site.use_model(provider)
    provider.script = Answer("<b>Sunny</b> all day.", hold=(rest := threading.Event()))

    with browsers.open_page(browser, site.url) as page:
        page.goto(signin.link_for(signin.owner(), site.url))
        page.get_by_label("Message", exact=True).fill("What's the weather in Beijing?")
        page.keyboard.press("Enter")
        expect(page.get_by_text("<b>Sunny</b>")).to_be_visible()
        rest.set()
        page.get_by_role("button", name="No", exact=True).click()
        expect(page.locator("#insight")).to_contain_text("completed")
        page.reload()
        expect(page.get_by_role("log")).to_contain_text("<b>Sunny</b> all day. Another city?")
        provider.script = Answer(status=401)
        page.get_by_label("Message", exact=True).fill("What's the weather in Tokyo?")
        page.keyboard.press("Enter")
        expect(page.locator("#insight")).to_contain_text("The model gave no answer")


def test_the_terminal_holds_a_conversation(embedded):
    said = embedded.command("chat", "weather", input="weather please\nLondon\nNo\n")

    assert said.returncode == 0, said.stderr
    assert "Which city?\nLondon: 11°C, rainy, humidity 82%. Another city?\n[Yes]  [No]" in said.stdout


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "either 'text' or 'choice'"),
        ({"text": " "}, "empty"),
        ({"text": "x" * 32_001}, "32,000"),
        ({"txt": "a"}, "'text'"),
    ],
    ids=range(4),
)
def test_a_bad_message_is_refused_by_its_cause(site, bistro, body, cause):
    response = site.api.post(f"sessions/{bistro().id}/messages", json=body)

    assert (response.status_code, cause in response.text) == (400, True)


def test_the_longest_message_is_answered(bistro):
    chat = bistro().say("book a table")

    for text in ["1 " * 16_000, "天" * 32_000, "a@" * 16_000]:
        assert chat.say(text).message
    assert chat.errors() == []


def test_a_message_can_be_sent_without_waiting_and_a_repeat_is_taken_once(site, bistro):
    chat = bistro()

    def send(wait):
        url = f"sessions/{chat.id}/messages?wait={wait}"
        return site.api.post(url, json={"text": "book a table"}, headers={"Idempotency-Key": "k"})

    assert send(0).status_code == 202
    assert send(30).json()["message"] == "How many?"
    assert len(site.events(chat.id, "message")) == 2


def test_a_chat_key_reaches_only_its_own_sessions(site, bistro):
    client = site.scoped("chat")
    own = client.post("sessions", json={"agent": "bistro"}).json()["id"]

    assert client.post(f"sessions/{own}/messages", json={"text": "hi"}).status_code == 200
    assert client.post(f"sessions/{bistro().id}/messages", json={"text": "hi"}).status_code == 404
    assert "did you mean 'bistro'" in client.post("sessions", json={"agent": "bistor"}).text


def test_a_turn_takes_a_fixed_number_of_queries(site, provider, monkeypatch):
    site.examples()
    site.use_model(provider)
    provider.script = "Mild."
    chat = Chat(site, "weather").say("What's the weather in Beijing?")
    counts = [0]

    def counting(execute):
        def counted(*arguments):
            counts[-1] += 1
            return execute(*arguments)

        return counted

    database = type(connections["default"])
    monkeypatch.setattr(CursorWrapper, "_execute", counting(CursorWrapper._execute))
    monkeypatch.setattr(database, "statement", counting(database.statement))
    for _ in range(24):
        counts.append(0)
        chat.say("Tokyo")

    # The least of several turns, since background work makes queries too.
    assert 0 < min(counts[-8:]) <= min(counts[1:9]) + 1 < 50
