"""A model that talks freely and calls tools, behind the gate."""

import threading

import pytest

from tests.journeys.store import AGENT, cancelled, open_store
from tests.support.chats import Chat, understands
from tests.support.scripted import Answer, Use, calling
from tests.support.waiting import eventually

A1 = {"order_id": "A1", "user_id": "ada"}


@pytest.fixture
def orders(site, service, provider):
    site.use_model(provider)
    return open_store(site, service)


@pytest.fixture
def store(site, orders):
    def start(variables={"user_id": "ada"}, **agent):  # noqa: B006
        site.load({"agents": [AGENT | agent]})
        return Chat(site, "store", variables=variables)

    return start


def test_the_model_identifies_looks_up_and_cancels_after_a_yes_with_no_model_in_between(
    site, store, provider, service
):
    chat = store(variables={})
    provider.reply(
        calling("find_customer", email="ada@x.example"), calling("cancel_order", order_id="A1", user_id="bob")
    )
    chat.say("I'm ada@x.example, drop order A1")
    assert (chat.message, chat.labels, cancelled(service)) == ("Cancel A1 and refund $30?", ["Yes", "No"], [])
    first = provider.requests[0]
    assert "Never promise a date." in first.prompt and "user_id" not in str(first.tools["cancel_order"])
    provider.reply(lambda request: f"Done: {len(service.calls('/cancel'))}.")
    assert (chat.say("yes").message, cancelled(service), chat.spent("llm_calls")) == ("Done: 1.", [A1], 3)
    assert site.post(f"runs/{chat.id}/replay")["differences"] == []


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (calling("get_order", order_id="B1"), "not this customer's"),
        (calling("cancel_order", order_id="B1"), "not this customer's"),
        (calling("cancel_order", order_id="A2"), "Only a pending order"),
        (calling("find_customer", email="bob@x.example"), "cannot be changed"),
        (calling("cancel_order"), "'order_id' is a required property"),
        (calling("refund_everything"), "no tool named"),
    ],
)
def test_a_call_that_breaks_a_rule_goes_back_to_the_model_and_shows_it_nothing(
    site, store, provider, service, call, error
):
    provider.reply(call, "Sorry.")
    chat = store().say("Do it")
    told = provider.requests[-1].results[-1]
    assert error in told and "bob" not in told and "99" not in told
    assert (chat.message, cancelled(service), site.get(f"sessions/{chat.id}")["variables"]) == (
        "Sorry.",
        [],
        {"user_id": "ada"},
    )


def test_nothing_is_read_or_changed_before_the_customer_is_known(store, provider, service):
    provider.reply(
        Answer(calls=[Use("get_order", {"order_id": "A1"}), Use("cancel_order", {"order_id": "A1"})]), "Who?"
    )
    store(variables={}).say("Do it")
    assert ["error" in result and "pending" not in result for result in provider.requests[-1].results] == [
        True,
        True,
    ]


def test_a_no_or_a_change_drops_the_call_and_goes_to_the_model(store, provider, service):
    provider.reply(calling("cancel_order", order_id="A1"), "Kept.", calling("cancel_order", order_id="A1"))
    provider.reply(calling("note", text="A1 stays"))
    chat = store().say("Drop A1").press("No")
    assert (chat.message, "said no" in provider.requests[-1].results[-1]) == ("Kept.", True)
    chat.say("Drop A1 after all", "hmm, just leave a note instead")
    assert (chat.message, cancelled(service)) == (
        "Shall I go ahead with this: Leave a note (text A1 stays)?",
        [],
    )


@pytest.mark.parametrize("consent", ["plain", "understood"])
def test_a_yes_that_only_the_model_understands(store, provider, service, consent):
    provider.reply(calling("cancel_order", order_id="A1"), calling("cancel_order", order_id="A1"), "Done.")
    chat = store(consent=consent).say("Drop A1", "that would make my day")
    if consent == "plain":
        assert (chat.message, cancelled(service)) == ("Just to be sure: is that a yes?", [])
        chat.press("Yes")
    assert (chat.message, cancelled(service)) == ("Done.", [A1])


def test_several_writes_are_confirmed_together(store, provider, service):
    provider.reply(
        Answer(calls=[Use("cancel_order", {"order_id": "A1"}), Use("note", {"text": "hi"})]), "Done."
    )
    chat = store().say("Drop A1 and leave a note")
    assert "- Cancel A1 and refund $30?\n- Leave a note (text hi)" in chat.message
    chat.say("Yes, please go ahead with both.")
    assert (chat.message, len(service.calls("/note")), cancelled(service)) == ("Done.", 1, [A1])


def test_if_the_model_fails_after_a_write_the_customer_hears_that_it_went_through(store, provider, service):
    provider.reply(calling("cancel_order", order_id="A1"), Answer({"error": {"message": "No key"}}, 401))
    assert (store().say("Drop A1", "yes").message, cancelled(service)) == ("That has gone through.", [A1])


def test_after_the_wait_everything_is_worked_out_again(store, provider, service, orders):
    provider.reply(calling("cancel_order", order_id="A1"), "Too late.")
    chat = store().say("Drop A1")
    orders["A1"]["total"] = 20
    assert chat.say("yes").message == "Cancel A1 and refund $20?"
    orders["A1"]["status"] = "shipped"
    assert (chat.say("yes").message, cancelled(service)) == ("Too late.", [])


def test_an_approval_that_depends_on_the_call_follows_the_customer_s_yes(site, store, provider, service):
    provider.reply(calling("cancel_order", order_id="A3"), "Done.")
    chat = store().say("Drop A3", "yes")
    assert "colleague" in chat.say("hello there").message
    site.post(f"runs/{chat.id}/answer", question=site.question(chat.id)["id"], decision="approve")
    eventually(lambda: site.events(chat.id, "message")[-1]["data"]["text"] == "Done.")
    assert cancelled(service) == [{"order_id": "A3", "user_id": "ada"}]
    assert site.post(f"runs/{chat.id}/replay")["differences"] == []


def test_look_ups_of_one_step_are_made_side_by_side(store, provider, service, orders):
    both = threading.Barrier(2)
    service.on("/orders/", lambda request: (both.wait(20), orders["A1"])[1])
    provider.reply(Answer(calls=[Use("get_order", {"order_id": id}) for id in ("A1", "A2")]), "Both.")
    assert (store().say("Show both").message, len(service.requests), both.broken) == ("Both.", 2, False)


def test_a_loop_that_never_ends_is_cut_off(store, provider, service):
    provider.script = calling("get_order", order_id="A1")
    chat = store(max_steps=3).say("Show A1")
    assert (len(provider.requests), chat.labels, "max_steps" in chat.errors()[0]) == (
        3,
        ["Talk to a person"],
        True,
    )


def test_earlier_results_stay_in_reach_and_a_fork_goes_on(site, store, provider):
    provider.reply(calling("get_order", order_id="A2"), "Delivered.", "Twelve.", "Forked.")
    chat = store().say("Where is A2?", "What did it cost?")
    assert '"total":12' in provider.requests[-1].results[0]
    asked = [event for event in site.events(chat.id, "message") if event["source"] == "customer"][-1]
    fork = site.post(f"runs/{chat.id}/fork", offset=asked["offset"])["id"]
    eventually(lambda: site.events(fork, "message")[-1]["data"]["text"] in ("Forked.", "Twelve."))


def test_the_model_can_hand_off_and_without_one_a_person_is_offered(site, store, provider):
    provider.reply(calling("hand_off", reason="They are upset"))
    chat = store().say("This is hopeless")
    assert site.question(chat.id)["prompt"] == "They are upset"
    assert store().say("Hello there").labels == ["Talk to a person"]  # the provider's script has run out


EXCHANGE = {
    "slug": "exchange",
    "examples": ["exchange something"],
    "fields": {"item": {"description": "the new item's id"}, "count": {"type": "integer", "max": 5}},
    "states": {
        "start": {
            "goal": "Find the variant that they want",
            "instructions": "Offer only what is in stock.",
            "reply": "Which variant?",
            "tools": ["get_order"],
            "fills": ["item", "count"],
            "next": [{"to": "end", "when": "they give up"}, {"to": "send"}],
        },
        "send": {"tool": "note", "args": {"text": "{{ count }} of {{ item }}"}},
    },
}


def test_an_open_state_talks_until_its_fields_are_settled_and_they_are_unverified(store, provider, service):
    turns = [calling("get_order", order_id="A1"), "Red or blue?", calling("settle", item="V7", count=9)]
    turns += [calling("settle", item="V7", count=2)]
    provider.script = lambda request: "chat" if understands(request) else turns.pop(0)
    chat = store(tools=[], journeys=[EXCHANGE]).say("exchange something")
    assert (chat.message, "Offer only what is in stock." in provider.requests[0].prompt) == (
        "Red or blue?",
        True,
    )
    chat.say("blue, two of them")
    assert "too_high" in provider.requests[-1].results[-1]
    assert (chat.fields, "2 of V7" in chat.message, service.calls("/note")) == (
        {"item": "V7", "count": 2},
        True,
        [],
    )
    assert chat.say("yes").statuses == {"exchange": "completed"}


def test_an_open_state_is_left_when_a_when_holds(store, provider):
    provider.reply(calling("move_on", way="end"))
    assert store(tools=[], journeys=[EXCHANGE]).say("exchange something").statuses == {
        "exchange": "completed"
    }


def test_with_no_model_an_open_state_says_its_reply(site, service):
    open_store(site, service)
    site.load({"agents": [AGENT | {"journeys": [EXCHANGE]}]})
    assert Chat(site, "store").say("exchange something").message == "Which variant?"


def test_the_agent_s_tools_answer_beside_a_journey_which_then_goes_on(store, provider):
    asking = {"slug": "ask", "examples": ["begin"], "fields": {"n": {"type": "integer"}}}
    asking["states"] = {"start": {"ask": "n", "reply": "How many?"}}
    provider.reply("question", calling("get_order", order_id="A2"), "It was delivered.")
    assert store(journeys=[asking]).say("begin", "Where is A2?").message == "It was delivered. How many?"


def test_a_rehearsal_passes_the_gate_with_stubs(site, store, provider, service):
    store()
    provider.reply(calling("cancel_order", order_id="A1"), "Done.")
    turns = [{"say": "Drop A1", "contains": ["refund $30"], "tools": []}]
    turns += [
        {"press": "Yes", "tools": [{"name": "cancel_order", "args": A1, "result": {}}], "contains": ["Done."]}
    ]
    site.load(
        {"rehearsals": [{"slug": "drop", "agent": "store", "variables": {"user_id": "ada"}, "turns": turns}]}
    )
    assert (site.post("agents/store/rehearse")["results"][0]["problems"], cancelled(service)) == ([], [])
