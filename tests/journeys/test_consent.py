"""What is verified, what is read back, and what a yes covers."""

import threading

import pytest

from tests.support.chats import Chat
from tests.support.scripted import Answer
from tests.support.tabletop import Table, release
from tests.support.waiting import eventually

TOOLS = {"act": {}, "look": {"idempotent": True}}
YES_OR_NO = [{"to": "act", "when": "they confirm"}, {"to": "end", "when": "they decline"}]


def table(states, fields, *answers, others=(), **agent):
    """A started journey whose `act` gets every field. There is a model only if it has answers to give in turn."""
    arguments = {name: f"{{{{ {name} }}}}" for name in fields if name != "agreed"}
    states = states | {"act": states.get("act", {"tool": "act", "args": arguments})}
    journey = {"slug": "demo", "examples": ["start the demo"], "fields": fields, "states": states}
    queue = list(answers)
    model = (lambda prompt, values: queue.pop(0)) if answers else None
    echo = lambda name, arguments: (arguments, None)  # noqa: E731
    return Table(release([journey, *others], TOOLS, **agent), model, echo).say("start the demo")


def acts(table):
    return [arguments for name, arguments in table.calls if name == "act"]


def paying(*answers, **agent):
    states = {"start": {"ask": "amount", "reply": "How much?", "next": "act"}}
    return table(states, {"amount": {"type": "number"}}, *answers, **agent)


def confirming(*answers, question="Pay {{ amount }}?", **agent):
    states = {
        "start": {"ask": "amount", "next": "confirm"},
        "confirm": {"reply": question, "next": YES_OR_NO},
    }
    return table(states, {"amount": {"type": "number"}}, *answers, **agent)


@pytest.mark.parametrize(
    "answer", ["set amount = 20", 'set amount = 20 from "20"', '{"amount": "20", "intent": "answer"}']
)
def test_a_value_that_the_model_chose_is_read_back(answer):
    chat = paying(answer).say("20 is way too expensive")
    assert (chat.said, chat.labels, acts(chat)) == (
        "Shall I go ahead with this: act (amount 20)?",
        ["Yes", "No"],
        [],
    )
    assert chat.say("no").said == "How much?"
    assert acts(chat.say("15")) == [{"amount": 15}]


def test_code_does_not_fill_in_what_the_model_left_out():
    chat = paying('{"amount": null, "intent": "answer"}').say("20 is way too expensive")
    assert (chat.said, chat.frame.fields) == ("How much?", {})


def test_a_yes_to_a_read_back_sends_what_was_shown_and_read_back_can_be_turned_off():
    assert acts(paying('set amount = 4 from "me plus 3"').say("me plus 3", "yes")) == [{"amount": 4}]
    assert acts(paying("set amount = 4", read_back=False).say("me plus 3")) == [{"amount": 4}]


def test_if_code_and_the_model_read_the_same_words_differently_both_are_offered():
    chat = paying('set amount = 12 from "two hundred"').say("I guess two hundred is fair")
    assert chat.labels == ["200", "12"]
    assert acts(chat.press("200")) == [{"amount": 200}]


def test_an_author_s_confirmation_counts_for_the_values_that_it_showed_and_no_others():
    assert acts(confirming("set amount = 4").say("me plus 3", "yes")) == [{"amount": 4}]
    for question in ["Go ahead?", "Pay {{ amount * 11 }}?"]:
        chat = confirming("set amount = 4", question=question).say("me plus 3", "yes")
        assert ("amount 4" in chat.said, acts(chat)) == (True, [])


@pytest.mark.parametrize("answer", ["yes", "take act", "yes\nchat"])
def test_the_model_s_yes_gets_one_short_question_unless_consent_is_understood(answer):
    chat = confirming(answer).say("5", "that would make my day")
    assert acts(chat) == []
    if answer != "take act":  # which is not on offer beside yes
        assert (chat.said, acts(chat.press("Yes"))) == ("Just to be sure: is that a yes?", [{"amount": 5}])
        assert acts(confirming(answer, consent="understood").say("5", "that would make my day")) == [
            {"amount": 5}
        ]


@pytest.mark.parametrize(
    ("text", "answer"),
    [("I'm fine, thanks", "yes"), ("is that final?", "yes"), ("lovely, and the rest", "yes\nquestion")],
)
def test_a_question_a_polite_refusal_or_a_yes_with_more_is_never_understood_as_consent(text, answer):
    assert acts(confirming(answer, consent="understood").say("5", text)) == []


AFTER_THE_YES = {
    "start": {"ask": "quantity", "reply": "How many?", "next": "confirm"},
    "confirm": {
        "ask": "agreed",
        "reply": "{{ quantity }} for ${{ quantity * 15 }}. Shall I order?",
        "next": [{"to": "pay", "if": "agreed"}, {"to": "end"}],
    },
    "pay": {"ask": "payment", "reply": "Card or cash?", "next": "act"},
}
ORDER = {
    "quantity": {"type": "integer"},
    "agreed": {"type": "boolean"},
    "payment": {"choices": ["card", "cash"]},
}


def test_a_change_after_the_yes_is_confirmed_again():
    chat = table(AFTER_THE_YES, ORDER).say("1", "yes", "actually make it 20")
    assert chat.said == "20 for $300. Shall I order?"
    assert acts(chat.say("card")) == []
    assert acts(chat.say("yes")) == [{"quantity": 20, "payment": "card"}]


def test_a_yes_covers_a_field_that_it_did_not_show_even_when_a_later_state_asks_for_it_anew():
    states = AFTER_THE_YES | {
        "confirm": AFTER_THE_YES["confirm"] | {"reply": "Shall I order?"},
        "pay": {"ask": "quantity", "forget": "quantity", "reply": "How many, again?", "next": "act"},
    }
    assert acts(table(states, ORDER).say("1", "yes", "1")) == [{"quantity": 1, "payment": None}]
    chat = table(states, ORDER).say("1", "yes", "20")
    assert (chat.said, acts(chat)) == ("Shall I order?", [])


def test_a_correction_that_the_model_ignores_is_read_back():
    chat = table(AFTER_THE_YES, ORDER, "chat").say("1", "yes", "come to think of it we need 20", "card")
    assert ("quantity 1" in chat.said, acts(chat)) == (True, [])


@pytest.mark.parametrize(
    ("text", "placed"),
    [
        *((text, True) for text in ["Yes, that's all.", "yes, place the order", "Sí, por favor"]),
        *(
            (text, False)
            for text in ["I'm ok", "I am fine, thank you", "are you sure", "all good thanks, bye?"]
        ),
    ],
)
def test_at_the_shop_s_confirmation(site, text, placed):
    site.examples()
    chat = Chat(site, "shop").say("I want to place an order", "cap", "small", "1", "ada@example.com", text)
    assert (bool(chat.calls("sample_shop_order")), chat.path[-1]) == (
        placed,
        "placed" if placed else "confirm",
    )


def test_no_wrong_number_asks_for_the_number_and_keeps_the_rest(site):
    site.examples()
    chat = Chat(site, "shop").say("I want to place an order", "cap", "small", "1", "ada@example.com")
    assert chat.say("no, wrong number").message == "How many?"
    assert chat.say("make it 3").message.startswith("That's 3 × small cap for $45")


@pytest.mark.parametrize(
    "text", ["Sorry, I meant to say Joe", "oops I meant it to be Joe", "no I meant Joe obviously"]
)
def test_the_words_of_a_correction_never_become_the_value(text):
    states = {
        "start": {"ask": "name", "next": "confirm"},
        "confirm": {"reply": "Book {{ name }}?", "next": YES_OR_NO},
    }
    assert acts(table(states, {"name": {}}).say("Jo", text, "yes")) in ([], [{"name": "Joe"}])


def test_a_bare_day_follows_the_date_before_it():
    states = {"start": {"ask": "check_in", "next": "out"}, "out": {"ask": "check_out", "next": "act"}}
    chat = table(states, {"check_in": {"type": "date"}, "check_out": {"type": "date"}}).say(
        "12 June", "the 15th"
    )
    assert (
        acts(chat) == [{"check_in": "2030-06-12", "check_out": "2030-06-15"}] or "2030-06-15" in chat.labels
    )


@pytest.mark.parametrize("text", ["to Paris from Rome", "from Rome to Paris"])
def test_two_cities_are_not_swapped(text):
    states = {
        "start": {"ask": "leaving", "reply": "Where from?", "next": "to"},
        "to": {"ask": "going", "reply": "Where to?", "next": "act"},
    }
    cities = {"choices": ["Paris", "Rome", "Oslo"]}
    assert acts(table(states, {"leaving": cities, "going": cities}).say(text)) == [
        {"leaving": "Rome", "going": "Paris"}
    ]


def test_the_result_of_a_call_with_unverified_arguments_is_unverified():
    states = {
        "start": {"ask": "amount", "next": "look"},
        "look": {
            "tool": "look",
            "args": {"n": "{{ amount }}"},
            "set": {"kept": "{{ result.n }}"},
            "next": "act",
        },
        "act": {"tool": "act", "args": {"n": "{{ variables.kept }}"}},
    }
    fields = {"amount": {"type": "number"}}
    assert acts(table(states, fields, "unused").say("4")) == [{"n": 4}]
    chat = table(states, fields, "set amount = 4").say("me plus 3")
    assert (chat.calls, chat.labels) == ([("look", {"n": 4})], ["Yes", "No"])


def test_a_transition_that_the_model_chose_is_read_back_and_asked_again_after_a_no():
    ways = [{"to": "act", "when": "they want a refund"}, {"to": "end", "when": "they want advice"}]
    chat = table({"start": {"reply": "What would you like?", "next": ways}}, {}, "take act").say(
        "money back, pronto"
    )
    assert (chat.labels, acts(chat)) == (["Yes", "No"], [])
    assert chat.say("no").said == "What would you like?"


CARD = {
    "slug": "card",
    "examples": ["block my card"],
    "states": {"start": {"tool": "act", "args": {"block": 1}}},
}


def test_one_message_sets_a_value_and_starts_another_journey():
    chat = confirming("set amount = 75\nstart card", others=[CARD]).say("75, and I also lost my card")
    assert (chat.frame.journey, acts(chat)) == ("card", [])
    assert (chat.say("yes").said, acts(chat)) == ("Back to: demo. Pay 75?", [{"block": 1}])


def test_one_message_cancels_and_starts():
    for answers in [(), ("cancel\nstart card",)]:
        chat = confirming(*answers, others=[CARD]).say("forget that, block my card")
        assert [[frame.journey for frame in task] for task in chat.conversation.tasks] == [["card"]]


@pytest.mark.parametrize("mistake", ["cancel", "clear amount", "restart", "no"])
def test_what_the_model_dropped_can_be_had_back(mistake):
    chat = confirming(mistake).say("5", "lovely weather").say("undo that")
    assert (chat.said, acts(chat.say("yes"))) == (
        "All right, I've brought that back. Pay 5?",
        [{"amount": 5}],
    )


def test_commands_that_are_not_legal_are_refused_with_the_reason():
    chat = paying("yes\nclear amount\nstart nothing\nset amount = lots\nset colour = red").say(
        "lots and lots"
    )
    assert chat.understanding.commands == []
    assert {refusal.why for refusal in chat.understanding.refused} == {
        "no yes-or-no question is open",
        "the field is not set",
        "it was not on offer",
        "it is not a value of the type number",
        "there is no such field to set now",
    }


def test_a_condition_that_cannot_be_evaluated_stops_the_journey():
    states = {
        "start": {
            "tool": "look",
            "args": {"total": "lots"},
            "next": [{"to": "end", "if": "result.total > 100"}, "act"],
        }
    }
    chat = table(states, {})
    assert (chat.frame.phase, acts(chat), "result.total > 100" in chat.alerts[0]) == ("stuck", [], True)


def http_act(service, **more):
    return {"name": "act", "http": {"method": "POST", "url": service.on("/act", {})}, **more}


def test_a_doubled_yes_does_not_agree_to_the_next_question(site, agent, service):
    hold = threading.Event()
    states = {
        "start": {
            "reply": "Look?",
            "next": [{"to": "look", "when": "they agree"}, {"to": "end", "when": "no"}],
        },
        "look": {"tool": "look", "args": {}, "next": "confirm"},
        "confirm": {"reply": "Act?", "next": YES_OR_NO},
        "act": {"tool": "act", "args": {}},
    }
    look = {"name": "look", "http": {"url": service.on("/look", Answer({}, hold=hold))}}
    chat = agent(states, tools=[http_act(service), look]).say("start the demo")
    for body in [{"text": "yes"}, {"text": "yes"}, {"choice": "Confirm"}]:
        site.post(f"sessions/{chat.id}/messages?wait=0", **body)
    hold.set()
    eventually(lambda: sum("turn" in event["data"] for event in site.events(chat.id, "status")) == 4)
    assert service.calls("/act") == []
    chat.say("yes")
    assert len(service.calls("/act")) == 1


@pytest.fixture
def awaiting_approval(site, agent, service):
    def start(act, **tool):
        variables = [{"name": "account", "scope": "customer"}]
        site.api.put("customers/ada", json={})
        tools = [http_act(service, approval=True, **tool)]
        chat = agent(
            {"start": {"tool": "act", **act}}, tools=tools, variables=variables, session={"customer": "ada"}
        )
        site.api.patch("customers/ada", json={"variables": {"account": "A-1"}}).raise_for_status()
        return chat.say("start the demo"), site.question(chat.id)["id"]

    return start


def test_an_approved_call_is_sent_with_the_arguments_that_were_approved(site, service, awaiting_approval):
    chat, question = awaiting_approval({"args": {"account": "{{ variables.account }}"}})
    site.api.patch("customers/ada", json={"variables": {"account": "B-2"}})
    site.post(f"runs/{chat.id}/answer", question=question, decision="approve")
    assert eventually(lambda: service.calls("/act"))[0].body == {"account": "A-1"}


def test_approval_is_asked_again_if_a_bound_argument_has_changed(site, service, awaiting_approval):
    chat, question = awaiting_approval({"args": {}}, bind={"account": "{{ variables.account }}"})
    site.api.patch("customers/ada", json={"variables": {"account": "B-2"}})
    site.post(f"runs/{chat.id}/answer", question=question, decision="approve")
    again = site.question(chat.id)
    assert (again["data"]["arguments"], service.requests) == ({"account": "B-2"}, [])
    site.post(f"runs/{chat.id}/answer", question=again["id"], decision="approve")
    assert eventually(lambda: service.calls("/act"))[0].body == {"account": "B-2"}
    eventually(lambda: site.events(chat.id, "journey_end"))
    assert site.post(f"runs/{chat.id}/replay")["differences"] == []


def test_a_rejection_is_final_though_approval_is_switched_off(site, service, awaiting_approval):
    chat, question = awaiting_approval({"args": {}})
    site.load({"tools": [http_act(service, approval=False)]})
    site.post(f"runs/{chat.id}/answer", question=question, decision="reject")
    eventually(lambda: "did not approve" in site.events(chat.id, "message")[-1]["data"]["text"])
    assert service.requests == []


def test_the_inspector_is_told_each_command_who_gave_it_and_what_was_refused(site, bistro, provider):
    site.use_model(provider)
    provider.reply("set guests = 4\nset area = roof\nyes")
    chat = bistro().say("book a table", "me plus three, on the roof")
    understood, update = [
        event["data"] for event in chat.turn["events"] if {"commands", "sources"} & set(event["data"])
    ]
    assert understood["commands"] == [
        {"command": "set field guests to 4", "source": "model", "verified": False}
    ]
    assert [each["command"] for each in understood["refused"]] == ["agree", "set field area to “roof”"][::-1]
    assert update["sources"] == {"guests": "model"}
