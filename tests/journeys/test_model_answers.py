"""What code takes from a small model's answer, and what it leaves."""

import pytest

from tests.journeys.test_consent import paying, table


def test_commands_for_a_turn_that_the_model_made_up_are_ignored():
    chat = paying("chat\n\nCustomer's last message: I'll pay 20\nset amount = 20").say(
        "20 is a lot, is it not"
    )
    assert chat.frame.fields == {}


def test_a_yes_where_none_was_asked_for_goes_to_the_model_which_may_take_a_proposal():
    states = {"start": {"reply": "Most people give 20.", "next": "act"}}
    chat = table(states, {"amount": {"type": "number"}}, "set amount = 20").say("ok")
    assert (chat.frame.fields, chat.labels) == ({"amount": 20}, ["Yes", "No"])


def transferring(*answers):
    accounts = {"choices": ["checking", "savings"]}
    fields = {"payee": {}, "source": accounts, "target": accounts, "note": {}, "urgent": {"type": "boolean"}}
    return table(
        {"start": {"ask": "payee", "next": "more"}, "more": {"reply": "More?", "next": "act"}},
        fields,
        *answers,
    )


@pytest.mark.parametrize(
    ("text", "answer", "kept"),
    [
        ("well, for Ann I suppose", "set source = savings\nset urgent = yes", {}),
        ("Ann, out of my savings", "set source = savings\nset target = savings", {"source": "savings"}),
        ("Ann, out of my nest egg", 'set source = savings from "nest egg"', {"source": "savings"}),
        ("Ann, and it is urgent", "urgent = yes", {"urgent": True}),
        ("Ann, about the forty euros", "set note = 40", {"note": "forty euros"}),
        ("I changed my mind, Ann gets it", "cancel", {}),
    ],
)
def test_a_value_that_was_not_asked_for_needs_the_customer_s_words(text, answer, kept):
    chat = transferring(f"set payee = Ann\n{answer}").say(text)
    assert chat.frame.fields == {"payee": "Ann"} | kept


@pytest.mark.parametrize(
    "answer", ["start rain: Oslo", "start rain city = Oslo", "start rain\nset city = Oslo"]
)
def test_a_value_on_the_line_of_a_start_is_taken(answer):
    states = {"start": {"ask": "city", "next": "more"}, "more": {"reply": "More?", "next": "end"}}
    rain = {"slug": "rain", "examples": ["will it rain"], "fields": {"city": {}}, "states": states}
    chat = paying(answer, others=[rain]).say("do I need an umbrella in Oslo")
    assert (chat.frame.journey, chat.frame.fields) == ("rain", {"city": "Oslo"})
