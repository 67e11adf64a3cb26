"""Messages that hold a value, but must not be taken at face value."""

import pytest

from tests.support.chats import Chat
from tests.support.tabletop import Table, release
from tests.support.waiting import eventually

FIELDS = {
    "size": {"choices": ["small", "large"]},
    "count": {"type": "integer", "max": 20},
    "address": {"suggestions": ["Alice", "Bob"]},
}
ARGS = {name: f"{{{{ {name} }}}}" for name in FIELDS}
PIZZA = {
    "start": {"ask": "size", "next": "many"},
    "many": {"ask": "count", "next": "where"},
    "where": {"ask": "address", "next": "confirm"},
    "confirm": {
        "reply": "Order?",
        "next": [{"to": "act", "when": "they confirm"}, {"to": "end", "when": "they decline"}],
    },
    "act": {"tool": "act", "args": ARGS, "next": "done"},
    "done": {"reply": "Sent. Anything else?", "next": [{"to": "end", "when": "they are finished"}]},
}
TOP_UP = {"start": {"ask": "count", "next": "act"}, "act": {"tool": "act", "args": {"count": "{{ count }}"}}}
AT_CONFIRM = ["order a pizza", "large", "2", "Elm Road"]


def talk(*texts):
    journeys = [
        {"slug": "pizza", "examples": ["order a pizza"], "fields": FIELDS, "states": PIZZA},
        {
            "slug": "top-up",
            "examples": ["top up my phone"],
            "fields": {"count": {"type": "number"}},
            "states": TOP_UP,
        },
    ]
    return Table(release(journeys, {"act": {}})).say(*texts)


@pytest.mark.parametrize(
    "texts",
    [
        *(
            [text]
            for text in ["cancel my top up of 20", "how do I top up 20?", "thanks for the top up of 20"]
        ),
        *(
            ["top up my phone", text]
            for text in ["I can't afford 50", "hold on 2 minutes", "is 20 enough?", "maybe 20"]
        ),
        ["top up my iPhone 15"],
        *([*AT_CONFIRM, text] for text in ["that's ok, thanks", "ok..."]),
    ],
)
def test_a_doubtful_message_does_not_run_a_tool_that_changes_things(texts):
    assert talk(*texts).calls == []


@pytest.mark.parametrize(
    "texts",
    [
        ["top up my phone", "20 dollars please"],
        ["Can you top up my phone with 20?"],
        ["top up my phone", "maybe 20", "yes"],
    ],
)
def test_a_plain_request_needs_no_extra_confirmation(texts):
    assert talk(*texts).calls == [("act", {"count": 20})]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("order a large pizza to 12 Oak Street", {"size": "large"}),
        ("order a pizza for 4 people", {}),
        ("order a pizza, anything but small", {}),
        ("order a pizza, extra large", {}),
        ("order 3 pizzas for Alice Johnson", {"count": 3, "address": "Alice Johnson"}),
    ],
)
def test_an_opening_gives_only_the_values_that_it_means(text, fields):
    assert talk(text).frame.fields == fields


@pytest.mark.parametrize(
    ("text", "state", "changes"),
    [
        ("change the address to 5 Oak Road", "confirm", {"address": "5 Oak Road"}),
        ("sorry I meant Dave", "confirm", {"address": "Dave"}),
        ("order 4 for Bob", "confirm", {"address": "Bob"}),
        ("4 pizzas for Bob", "confirm", {"address": "Bob", "count": 4}),
        ("wrong address", "where", {"address": None}),
        ("not large", "start", {"size": None}),
        ("don't cancel", "confirm", {}),
    ],
)
def test_a_confirmation_can_be_amended_by_naming_a_field(text, state, changes):
    frame = talk(*AT_CONFIRM, text).frame

    assert frame.state == state
    assert {name: frame.fields.get(name) for name in changes} == changes


@pytest.mark.parametrize("text", ["hold on", "I don't know", "do you take cards"])
def test_stalling_is_not_a_free_answer(text):
    assert talk(*AT_CONFIRM[:3], text).frame.state == "where"


def test_after_the_deed_the_agent_says_what_is_done_and_starts_afresh():
    done = [*AT_CONFIRM, "yes"]

    assert "already gone through" in talk(*done, "cancel that").said
    assert "already gone through" in talk(*done, "actually make it 3").said
    assert talk(*done, "order a small pizza").frame.fields == {"size": "small"}
    assert talk(*done, "thanks, say hi to Bob").frame.state == "done"


@pytest.mark.parametrize(("text", "state"), [("cancel", None), ("sorry, make that 3", "confirm")])
def test_a_customer_can_take_back_a_call_that_waits_for_approval(site, at_confirm, service, text, state):
    site.api.patch("tools/book", json={"approval": True})
    chat = at_confirm().say("yes")
    question = site.question(chat.id)["id"]

    chat.say(text)

    assert chat.path[-1] == state if state else chat.statuses == {"book": "cancelled"}
    assert (
        site.api.post(
            f"runs/{chat.id}/answer", json={"question": question, "decision": "approve"}
        ).status_code
        == 409
    )
    assert service.requests == []


def test_a_sub_journey_gets_values_from_the_opening(agent):
    inner = {"slug": "who", "fields": {"email": {"type": "email"}}, "states": {"start": {"ask": "email"}}}
    states = {"start": {"journey": "who", "next": "done"}, "done": {"reply": "{{ result.email }}"}}

    assert agent(states, others=[inner]).say("start the demo, Ada@x.org").message == "Ada@x.org"


def test_a_follow_up_names_a_value_that_no_list_has(site):
    site.examples()

    assert Chat(site, "weather").say("weather in Tokyo", "And Oslo?").calls()[-1] == {"location": "Oslo"}


def test_a_rejected_call_is_not_called_a_fault(site, at_confirm, service):
    site.api.patch("tools/book", json={"approval": True})
    chat = at_confirm().say("yes")

    site.post(f"runs/{chat.id}/answer", question=site.question(chat.id)["id"], decision="reject")

    eventually(lambda: "did not approve" in site.api.get(f"runs/{chat.id}/events").text)
    assert service.requests == []
