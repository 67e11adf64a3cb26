"""A customer who waits for a person."""

import pytest

from tests.support.chats import Chat
from tests.support.waiting import eventually

DESK = """
format: 1
agents:
  - slug: desk
    handoff_wait: WAIT
    journeys:
      - slug: refund
        title: Refund
        examples: [refund please]
        fields: {amount: {type: integer}}
        states:
          start: {ask: amount, reply: "How much?", next: [{to: check}, {to: end, after: 1d}]}
          check: {handoff: Check who they are., next: paid}
          paid: {reply: Refunded.}
"""


def desk(site, wait="1h", **session):
    site.load(DESK.replace("WAIT", wait))
    return Chat(site, "desk", **session)


@pytest.mark.parametrize("words", ["never mind", "stop waiting", None])
def test_they_take_the_request_back_and_the_journey_goes_on(site, words):
    chat = desk(site).say("refund please", "I want to talk to a person")
    assert chat.say("cancel my order 1042").message == ""
    chat.say(words) if words else chat.press("Stop waiting")
    assert chat.message == "All right, I won't fetch anyone. How much?"
    assert (site.get("inbox")["count"], site.run(chat.id)["waiting_for"]) == (0, [])
    assert site.post(f"runs/{chat.id}/replay")["same"]


def test_taking_it_back_is_no_way_past_an_authors_handoff_nor_away_from_an_operator(site):
    chat = desk(site).say("refund please", "5").press("Stop waiting")
    assert (chat.statuses, "Refunded" in chat.message) == ({"refund": "cancelled"}, False)
    chat.say("refund please", "5")
    site.post(f"sessions/{chat.id}/takeover")
    assert (chat.say("never mind").message, chat.labels) == ("", [])
    assert site.get(f"sessions/{chat.id}")["mode"] == "operator"


def test_after_a_while_they_are_asked_for_an_address_once(site):
    chat = desk(site, "0.2s", customer="ada").say("I want to talk to a person")
    eventually(lambda: "nobody is free" in site.events(chat.id, "message")[-1]["data"]["text"])
    assert chat.say("it is about order 12345678").message == ""
    assert chat.say("ok, ada@example.com thanks").message.endswith("at ada@example.com.")
    assert chat.say("020 7946 0958").message.endswith("at 020 7946 0958.")
    entry = site.get(f"inbox/{chat.id}")
    assert (entry["address"], entry["mode"]) == ("020 7946 0958", "waiting")
    assert sum("nobody is free" in each["data"]["text"] for each in site.events(chat.id, "message")) == 1
    assert "won't fetch" not in chat.press("Stop waiting").message
    assert [each["id"] for each in site.get("inbox")["results"]] == [chat.id]
    assert site.get("insights")["agents"][0]["handed_off"] == 1
    assert site.post(f"runs/{chat.id}/replay")["same"]
